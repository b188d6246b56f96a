// What Codex's hook payloads leave out, and its transcript has by the time the hook runs.
import { valueAt } from '../../../system/config-files/format.ts';
import { findInTail, readHead, textIn } from '../../hooks/transcript.ts';

/** A session's own fields come before its instructions, on the first line. */
const HEADER_BYTES = 4096;

/** The record of a finished command. It has the exit code, and more of a long output than the payload has. */
export function findCommand(file: unknown, callId: unknown): unknown {
  if (typeof callId !== 'string') return undefined;
  return findInTail(file, '"item_completed"', (record) => {
    const item = valueAt(record, ['payload', 'item']);
    return valueAt(item, ['id']) === callId && item;
  });
}

export function readLastMessage(file: unknown): string | undefined {
  return findInTail(
    file,
    '"assistant"',
    (record) => valueAt(record, ['payload', 'role']) === 'assistant' && textIn(valueAt(record, ['payload', 'content'])),
  );
}

/** A subagent's task is encrypted. Only the name that the model gave it can be read, such as `fix_refund_webhooks`. */
export function readTaskName(file: unknown): string | undefined {
  return /"agent_path":"[^"]*\/([^"/]+)"/.exec(readHead(file, HEADER_BYTES).toString())?.[1]?.replaceAll('_', ' ');
}
