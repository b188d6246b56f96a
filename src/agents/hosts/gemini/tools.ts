// Gemini's tools, as both its hooks and its transcripts name them.
import { asText, type ToolTable } from '../../hooks/payload.ts';
import type { Payload, RawOutcome } from '../../host.ts';

export const SHELL_TOOL = 'run_shell_command';
export const TOOLS: ToolTable = { [SHELL_TOOL]: 'shell', read_file: 'read', write_file: 'edit', replace: 'edit' };

/** Parses what Gemini tells the model about a finished command. There is no "Exit Code" line for code 0. */
const COMMAND_RESULT =
  /^(?:<untrusted_context[^>]*>\n)?Output: (.*?)(\nExit Code: (-?\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?(?:\nProcess Group PGID: \d+)?(?:\n<\/untrusted_context>)?$/s;

export function outcomeOf({ llmContent, returnDisplay, error }: Payload): RawOutcome {
  const [report, output, codeLine = '', code = 0, signal] = COMMAND_RESULT.exec(asText(llmContent) ?? '') ?? [];
  if (!report || signal || error) return { output };
  // `returnDisplay` is the bare output. If it has the "Exit Code" line too, the command printed that line itself.
  if (returnDisplay === output + codeLine) return { exit_code: 0, output: returnDisplay };
  return { exit_code: Number(code), output: output === '(empty)' ? undefined : output };
}
