// What Claude Code's hook payloads leave out, and its transcript has.
import { valueAt } from '../../../system/config-files/format.ts';
import { asList } from '../../edits/config-edits.ts';
import { findInTail, readTail, recordsWith, textIn } from '../../hooks/transcript.ts';

const CALLS_BYTES = 256 * 1024;

export function readLastMessage(file: unknown): string | undefined {
  return findInTail(file, '"assistant"', (record) => {
    // Claude Code records an API error as a message from this model.
    const isAnswer =
      valueAt(record, ['type']) === 'assistant' && valueAt(record, ['message', 'model']) !== '<synthetic>';
    return isAnswer && !valueAt(record, ['isSidechain']) && textIn(valueAt(record, ['message', 'content']));
  });
}

/** The arguments of the calls to these tools that have no result yet. */
export function readPendingCalls(file: unknown, tools: unknown[]): unknown[] {
  const tail = readTail(file, CALLS_BYTES);
  const blocksWith = (marker: string): unknown[] =>
    [...recordsWith(tail, marker)].flatMap((record) => asList(valueAt(record, ['message', 'content'])));
  const answered = new Set(blocksWith('"tool_result"').map((block) => valueAt(block, ['tool_use_id'])));
  return blocksWith('"tool_use"')
    .filter((block) => tools.includes(valueAt(block, ['name'])) && !answered.has(valueAt(block, ['id'])))
    .map((block) => valueAt(block, ['input']));
}
