// The commands that memhub writes into hosts' files. They must never change: Codex ties its trust in a hook to the
// text.
import { valueAt } from '../system/config-files/format.ts';
import { quoteForPowerShell, quoteForSh } from '../system/shell-quote.ts';
import { LAUNCHER_PATH } from './edits/edit.ts';
import type { Machine } from './host.ts';

export type Command = { command: string; args: string[] };

/** For files that are committed to a repository, and so cannot hold one user's launcher path. */
export const PORTABLE_MCP_COMMAND: Command = { command: 'memhub', args: ['mcp'] };

export function hookCommand({ launcher, platform }: Machine, host: string): string {
  const args = `hook handle ${host}`;
  // If the launcher is missing or damaged the shell may exit 2, which hosts read as "block this action".
  if (platform !== 'win32') return `${quoteForSh(launcher)} ${args} || true`;
  // An unquoted path with forward slashes runs in PowerShell and Git Bash alike.
  return needsPowerShell({ launcher, platform }) ? `& ${quoteForPowerShell(launcher)} ${args}` : `${launcher} ${args}`;
}

export function needsPowerShell({ launcher, platform }: Pick<Machine, 'launcher' | 'platform'>): boolean {
  return platform === 'win32' && !/^[\w./:-]+$/.test(launcher);
}

/** Also recognises a handler that was installed from another MEMHUB_HOME. */
export function isOurHandler(handler: unknown): boolean {
  const words = [valueAt(handler, ['command']), valueAt(handler, ['args'])].flat().join(' ');
  return LAUNCHER_PATH.test(words) && words.includes(' hook handle ');
}

/** For a host that starts programs without a shell. On Windows the launcher is a .cmd file, which needs cmd.exe. */
export function directCommand({ launcher, platform }: Machine, ...args: string[]): Command {
  if (platform !== 'win32') return { command: launcher, args };
  return { command: 'cmd', args: ['/d', '/c', 'call', launcher.replaceAll('/', '\\'), ...args] };
}

export function mcpCommand(machine: Machine): Command {
  return directCommand(machine, 'mcp');
}
