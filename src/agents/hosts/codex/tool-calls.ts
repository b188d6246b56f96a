// The model's tool calls in a rollout. In one without items, they are all that tells of commands and edits.
import { isTable, type Table } from '../../../system/config-files/format.ts';
import { asText } from '../../hooks/payload.ts';
import { touchedFiles } from '../../hooks/touched-files.ts';
import { textIn } from '../../hooks/transcript.ts';
import { decoded, planned, ran, said, tableOf, touched, wordsIn } from '../../transcripts/records.ts';
import type { TranscriptEvent } from '../../transcripts/transcript.ts';

const SHELL_TOOLS = wordsIn('shell shell_command exec_command container.exec');
const SCRIPT_FLAG = /^(-l?c|-command|\/c)$/i;
const OUTPUT_HEADING = '\nOutput:\n';
const SANDBOX_FAILURE = /^failed in sandbox.{0,200}?exit code: (-?\d+), stdout: /;

interface Call {
  command?: string;
  patched?: string[];
  /** The running command that this call writes to, or waits for. */
  process?: unknown;
}

/** What the model wrote, without the shell that Codex runs it in. */
export function scriptOf(command: unknown): string | undefined {
  if (!Array.isArray(command)) return asText(command);
  const words = command.filter((word) => typeof word === 'string');
  const isScript = /(sh|shell|cmd)(\.exe)?$/i.test(words[0] ?? '') && SCRIPT_FLAG.test(words.at(-2) ?? '');
  return isScript ? words.at(-1) : words.join(' ');
}

export function planOf(call: Table, at?: string): TranscriptEvent[] {
  const { explanation, plan } = tableOf(decoded(call.arguments));
  return said('plan', [{ text: explanation }, ...planned(plan, 'step')], at);
}

/** Versions have told the model of a command's end in three ways. */
function outcomeOf(text: string): { exit_code?: unknown; output: unknown; process?: string } {
  const report = text.startsWith('{') && decoded(text);
  if (isTable(report)) return { exit_code: tableOf(report.metadata).exit_code, output: report.output };
  const denial = SANDBOX_FAILURE.exec(text);
  if (denial)
    return { exit_code: Number(denial[1]), output: text.slice(denial[0].length).replace(', stderr: ', '\n').trim() };
  const end = `${text}\n`.indexOf(OUTPUT_HEADING);
  if (end < 0) return { output: text };
  const heading = text.slice(0, end);
  return {
    exit_code: Number(/^(?:Exit code:|Process exited with code) (-?\d+)$/m.exec(heading)?.[1]),
    output: text.slice(end + OUTPUT_HEADING.length),
    process: /^Process running with session ID (\d+)$/m.exec(heading)?.[1],
  };
}

export class ToolCalls {
  private readonly open = new Map<unknown, Call>();
  private readonly running = new Map<unknown, string | undefined>();

  begin({ call_id, name, arguments: args, input, action }: Table): void {
    const fields = tableOf(action ?? decoded(args));
    const command = action || SHELL_TOOLS.has(name) ? scriptOf(fields.cmd ?? fields.command) : undefined;
    const isPatch = name === 'apply_patch' || /^(cd [^\n]*&& *)?apply_?patch\b/.test(command ?? '');
    if (isPatch)
      this.open.set(call_id, { patched: touchedFiles(command?.replace(' *** ', '\n*** ') ?? input ?? fields) });
    else if (command) this.open.set(call_id, { command });
    else if (name === 'write_stdin') this.open.set(call_id, { process: JSON.stringify(fields.session_id) });
  }

  end({ call_id, output }: Table, at?: string): TranscriptEvent[] {
    const call = this.open.get(call_id);
    if (!call) return [];
    this.open.delete(call_id);
    const text = textIn(output);
    const outcome = outcomeOf(text);
    if (call.patched)
      return outcome.exit_code === 0 || text.startsWith('Success.') ? touched(call.patched, 'edit', at) : [];
    const command = call.command ?? this.running.get(call.process);
    this.running.delete(call.process);
    if (!outcome.process) return ran(command, outcome, at);
    this.running.set(outcome.process, command);
    return [];
  }
}
