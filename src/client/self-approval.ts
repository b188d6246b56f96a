// An agent is told the command that approves its change, so that it can pass it on. It must not run it.
import { commandsIn } from '../protocol/shell-commands.ts';

const PROGRAM = /^(?:(?:node|deno run) )?(?:\S*[\\/])?memhub(?:\.cmd|\.js)? /i;
const APPROVES =
  /^(?:(?:proposals?|observation) accept|kb allow|kb default \S+|request post \S*(?:proposals\/|default-kb)\S*)(?: |$)/i;
const OPTIONS = /(?<=^| )(?:--(?:store|base-url|api-key|api-token) \S+|-\S+)(?: |$)/g;

export const SELF_APPROVAL_REASON =
  'Blocked by memhub: only the user approves a proposal or chooses a knowledge base. Ask them to run this themselves.';

export function isSelfApproval(commandLine: string): boolean {
  if (!/memhub/i.test(commandLine)) return false;
  return commandsIn(commandLine)
    .map(({ text }) => text.replace(OPTIONS, ''))
    .some((text) => PROGRAM.test(text) && APPROVES.test(text.replace(PROGRAM, '')));
}
