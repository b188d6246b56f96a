// What the built-in agents have in common: a prompt on stdin, and a JSON event on each line of stdout.
import { LIMITS } from '../../protocol/limits.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipMiddle } from '../../protocol/text.ts';
import { isTable } from '../../system/config-files/format.ts';
import { parseJson } from '../../system/json.ts';
import type { AdapterTask } from './adapter.ts';

const TOOL_TEXT_CHARS = 4000;

export type Verdict = { answer: string | undefined } | { failure: string };

/** `onEvent` returns a verdict for an event that gives one; the last counts. */
export async function runForEvents<Event>(
  task: AdapterTask,
  [program = '', ...args]: string[],
  onEvent: (event: Event) => Verdict | void,
): Promise<string | undefined> {
  let verdict = undefined as Verdict | undefined;
  function onLine(line: string): void {
    const event = parseJson(line);
    try {
      if (isTable(event)) verdict = onEvent(event as Event) ?? verdict;
      else task.output(line);
    } catch {
      // An event whose shape a later version has changed must not cost the task.
      task.output(excerpt(line));
    }
  }
  const crash = await task.exec(program, args, { input: task.prompt, onLine }).catch((error: Error) => error);
  if (verdict && 'failure' in verdict) throw new Error(verdict.failure);
  if (crash) throw crash;
  if (!verdict) throw new Error(`${program} ended without a result.`);
  return verdict.answer;
}

export function toolCall(name: string, input: unknown): string {
  const { command } = isTable(input) ? input : {};
  return excerpt(typeof command === 'string' ? `$ ${command}` : `> ${name} ${JSON.stringify(input ?? {})}`);
}

export function toolResult(text: string): string {
  return excerpt(text.trimEnd()).replace(/^(?=.)/gm, '  ');
}

/** Masked first: half a secret would no longer be known as one. */
function excerpt(text: string): string {
  const masked = maskSecrets(clipMiddle(text, LIMITS.eventChars));
  const half = TOOL_TEXT_CHARS / 2;
  return masked.length > TOOL_TEXT_CHARS ? `${masked.slice(0, half)}\n…\n${masked.slice(-half)}` : masked;
}
