import { delimiter, win32 } from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';

type Env = Record<string, string | undefined>;

/** Whether `openBrowser` would try. */
export function hasBrowser(env: Env = process.env): boolean {
  return openerOf(env) !== undefined;
}

/** Returns whether it tried. Nothing tells whether a page was shown, so always print the address too. */
export function openBrowser(url: string, env: Env = process.env): boolean {
  const page = URL.parse(url);
  const [program, ...words] = openerOf(env) ?? [];
  // The system's opener would also open a file or start a program, so only web addresses pass.
  if (!program || !page || !/^https?:$/.test(page.protocol)) return false;
  const template = words.some((word) => word.includes('%s')) ? words : [...words, '%s'];
  const args = template.map((word) => word.replaceAll('%s', () => page.href));
  try {
    spawn(program, args, { env, stdio: 'ignore', detached: true })
      .on('error', () => {})
      .unref();
    return true;
  } catch {
    return false;
  }
}

function openerOf(env: Env): string[] | undefined {
  const installed = ([name, ...args]: string[]): string[] | undefined => {
    const program = name && which.sync(name, { nothrow: true, path: env.PATH });
    return program ? [program, ...args] : undefined;
  };
  // By convention a list of commands, with %s for the address. One that is not installed, such as `none`, opens nothing.
  if (env.BROWSER?.trim()) {
    const commands = env.BROWSER.split(delimiter).map((command) => command.trim());
    return commands.map((command) => installed([command]) ?? installed(wordsOf(command))).find(Boolean);
  }
  if (env.SSH_CONNECTION || env.SSH_CLIENT || env.SSH_TTY) return undefined;
  if (process.platform === 'win32')
    return [win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32', 'rundll32.exe'), 'url.dll,FileProtocolHandler'];
  if (process.platform === 'darwin') return ['/usr/bin/open'];
  const onWindows = env.WSL_DISTRO_NAME ? installed(['wslview']) : undefined;
  return onWindows ?? (env.DISPLAY || env.WAYLAND_DISPLAY ? installed(['xdg-open']) : undefined);
}

function wordsOf(command: string): string[] {
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);
}
