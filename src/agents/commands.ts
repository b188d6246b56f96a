// The commands that are written into hosts. They must never change: Codex's trust in a hook is tied to its text.
import { valueAt } from '../system/config-files/format.ts';
import { quoteForPowerShell, quoteForSh } from '../system/shell-quote.ts';
import { LAUNCHER_PATH } from './edits/edit.ts';
import type { Machine } from './host.ts';

export type Command = { command: string; args: string[] };

/** For a repository's files, which must work on every machine. */
export const PORTABLE_MCP_COMMAND: Command = { command: 'memhub', args: ['mcp'] };

export function hookCommand({ launcher, platform }: Machine, host: string): string {
  const args = `hook handle ${host}`;
  // A shell that finds the launcher gone or damaged may exit 2, which hosts read as "block this".
  if (platform !== 'win32') return `${quoteForSh(launcher)} ${args} || true`;
  // An unquoted path with forward slashes runs in PowerShell and Git Bash alike.
  return needsPowerShell({ launcher, platform }) ? `& ${quoteForPowerShell(launcher)} ${args}` : `${launcher} ${args}`;
}

export function needsPowerShell({ launcher, platform }: Pick<Machine, 'launcher' | 'platform'>): boolean {
  return platform === 'win32' && !/^[\w./:-]+$/.test(launcher);
}

/** Also knows a handler that an install in another MEMHUB_HOME wrote. */
export function isOurHandler(handler: unknown): boolean {
  const words = [valueAt(handler, ['command']), valueAt(handler, ['args'])].flat().join(' ');
  return LAUNCHER_PATH.test(words) && words.includes(' hook handle ');
}

/** For a host that starts a program without a shell, which a .cmd file needs. */
export function directCommand({ launcher, platform }: Machine, ...args: string[]): Command {
  if (platform !== 'win32') return { command: launcher, args };
  return { command: 'cmd', args: ['/d', '/c', 'call', launcher.replaceAll('/', '\\'), ...args] };
}

export function mcpCommand(machine: Machine): Command {
  return directCommand(machine, 'mcp');
}
