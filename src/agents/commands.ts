// The commands that are written into hosts. They must never change: Codex's trust in a hook is tied to its text.
import { quoteForPowerShell, quoteForSh } from '../system/shell-quote.ts';
import type { Machine } from './host.ts';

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
  return /bin\/memhub(\.cmd)?'? hook handle /.test(String((handler as { command?: unknown } | null)?.command));
}

export function mcpCommand({ launcher, platform }: Machine): { command: string; args: string[] } {
  // Hosts start MCP servers without a shell, which a .cmd file needs.
  if (platform === 'win32')
    return { command: 'cmd', args: ['/d', '/c', 'call', launcher.replaceAll('/', '\\'), 'mcp'] };
  return { command: launcher, args: ['mcp'] };
}
