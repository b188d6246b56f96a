// A user who meets memhub through an installer.
import { rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import which from 'which';
import { PROGRAMS } from './programs.ts';
import { eventually, filesIn, newUser } from './user.ts';

const BASICS = ['sh', 'cat', 'rm', 'mktemp', 'env'];
const PWSH_ENV = {
  POWERSHELL_TELEMETRY_OPTOUT: '1',
  POWERSHELL_UPDATECHECK: 'Off',
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  NO_COLOR: '1',
};

const piped = (...shell) => ({
  script: 'install.sh',
  argv: (url) => ['/bin/sh', '-c', 'url=$1; shift; "$0" -fsSL "$url" | "$@"', PROGRAMS.curl, url, ...shell],
});

export const SHELLS = {
  dash: piped(PROGRAMS.dash),
  bash: piped(PROGRAMS.bash),
  busybox: piped(PROGRAMS.busybox, 'sh'),
  pwsh: {
    script: 'install.ps1',
    // Uncaught, an error is wrapped and decorated. The last line shows that the user's terminal would still be open.
    argv: (url) => [
      PROGRAMS.pwsh,
      '-NoProfile',
      '-Command',
      `$status = 0; try { irm ${url} | iex } catch { "$_"; $status = 1 }; 'still open'; exit $status`,
    ],
  },
};

/** Has only `programs` on PATH, beside what every system has. Its `command` is the one that an install makes. */
export function newcomer({ programs = ['node', 'npm', 'curl'], name, env } = {}) {
  const user = newUser({ name, env: { ...PWSH_ENV, ...env } });
  user.env.PATH = user.bin;
  if (!programs.includes('node')) rmSync(join(user.bin, 'node'));
  for (const program of [...BASICS, ...programs].filter((other) => other !== 'node'))
    symlinkSync(PROGRAMS[program] ?? which.sync(program), join(user.bin, program));
  user.command = [user.path('.local/bin/memhub')];

  /** Returns all that the installer printed; it must exit with `code`. */
  user.install = async (site, { shell = 'dash', code = 0, env: variables } = {}) => {
    const { script, argv } = SHELLS[shell];
    const result = await user.exec(argv(`${site.url}/cli/${script}`), {
      env: { MEMHUB_SITE_URL: site.url, MEMHUB_CHANNEL: 'file', ...variables },
    });
    const output = result.stderr + result.stdout;
    expect(result.code, output).toBe(code);
    if (shell === 'pwsh') expect(output).toContain('still open');
    return output;
  };
  user.version = async () => (await user.json(['--version'])).version;
  user.receipt = () => user.readJson('.memhub/state/installation.json');
  return user;
}

export async function expectSaveAndRecall(user) {
  await user.json(['memorize', 'staging DB is on port 6543']);
  expect((await user.json(['recall', 'which port is staging DB on?'])).injected).toHaveLength(1);
}

/** When each file in the home was last written, but for the caches of PowerShell, Deno and V8. */
export function writeTimes(user) {
  const paths = Object.keys(filesIn(user.home)).filter(
    (path) => !/^\.cache\/|powershell\/|\.js(\.lean)?\.cache(\.\d+)?$/.test(path),
  );
  return Object.fromEntries(paths.map((path) => [path, statSync(user.path(path)).mtimeMs]));
}

/** One agent's MCP server saves, and the other's hook recalls, once `afterSetup` has taken the source away. */
export async function expectMainJob(user, afterSetup = () => {}) {
  await user.json(['setup', '--yes', '--agent', 'codex,claude']);
  await afterSetup();
  const { command, args } = user.readJson('.claude.json').mcpServers.memhub;
  const params = { name: 'memorize', arguments: { text: 'staging DB is on port 6543' } };
  const server = user.start([command, ...args], { input: null });
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`);
  await eventually(() => expect(server.output.stdout).toContain('created'));
  server.stdin.end();
  expect(await user.recalled('which port is staging DB on?', { host: 'codex' })).toContain('6543');
}
