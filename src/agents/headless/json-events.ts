// Shared by the hosts that run headless: they take a prompt on stdin, and print a JSON event on each line of stdout.
import { LIMITS } from '../../protocol/limits.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipMiddle } from '../../protocol/text.ts';
import { isTable } from '../../system/config-files/format.ts';
import { parseJson } from '../../system/json.ts';
import type { AdapterTask } from './adapter.ts';

const TOOL_TEXT_CHARS = 4000;

export type RunResult = { answer: string | undefined } | { failure: string };

/** Runs the command. `onEvent` returns a result for an event that ends the run, and the last such result counts. */
export async function runWithJsonEvents<Event>(
  task: AdapterTask,
  [program = '', ...args]: string[],
  onEvent: (event: Event) => RunResult | void,
): Promise<string | undefined> {
  let result = undefined as RunResult | undefined;
  function onLine(line: string): void {
    const event = parseJson(line);
    try {
      if (isTable(event)) result = onEvent(event as Event) ?? result;
      else task.output(line);
    } catch {
      // A newer version of the agent may have changed this event's shape. That must not fail the task.
      task.output(excerpt(line));
    }
  }
  const crash = await task.exec(program, args, { input: task.prompt, onLine }).catch((error: Error) => error);
  if (result && 'failure' in result) throw new Error(result.failure);
  if (crash) throw crash;
  if (!result) throw new Error(`${program} ended without a result.`);
  return result.answer;
}

export function formatToolCall(name: string, input: unknown): string {
  const { command } = isTable(input) ? input : {};
  return excerpt(typeof command === 'string' ? `$ ${command}` : `> ${name} ${JSON.stringify(input ?? {})}`);
}

export function formatToolResult(text: string): string {
  return excerpt(text.trimEnd()).replace(/^(?=.)/gm, '  ');
}

/** Masks before it shortens, because half of a secret would not be recognised. */
function excerpt(text: string): string {
  const masked = maskSecrets(clipMiddle(text, LIMITS.eventChars));
  const half = TOOL_TEXT_CHARS / 2;
  return masked.length > TOOL_TEXT_CHARS ? `${masked.slice(0, half)}\n…\n${masked.slice(-half)}` : masked;
}
