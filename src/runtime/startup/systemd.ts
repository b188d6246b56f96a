import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { dirname, join } from 'pathe';
import { SIGNATURE } from '../../agents/edits/edit.ts';
import { resolveUserPath } from '../../client/paths.ts';
import { oneLine } from '../../protocol/text.ts';
import { readBytes } from '../../system/files.ts';
import { type LoginCommand, removeServiceFile, type Service, serviceName, writeServiceFile } from './service.ts';

const unitName = (): string => `${serviceName()}.service`;
const unitFile = (): string =>
  join(resolveUserPath(process.env.XDG_CONFIG_HOME || '~/.config'), 'systemd/user', unitName());
const SYSTEMCTL_MS = 10_000;

export const systemd: Service = {
  kind: 'a systemd user unit',
  place: unitFile,
  whyUnavailable: () => systemctl('show-environment') && 'no systemd user manager answers here',
  isRegistered: () => readBytes(unitFile())?.includes(SIGNATURE) ?? false,
  register(command) {
    writeServiceFile(unitFile(), unitFor(command));
    const problem = systemctl('daemon-reload') ?? systemctl('enable', unitName());
    if (problem) throw new Error(problem);
  },
  remove() {
    // The link that `enable` made must go even if the manager cannot be asked.
    if (systemctl('disable', unitName()))
      rmSync(join(dirname(unitFile()), 'default.target.wants', unitName()), { force: true });
    removeServiceFile(unitFile());
    systemctl('daemon-reload');
  },
};

/** Returns what went wrong, if anything did. */
function systemctl(...args: string[]): string | undefined {
  const { status, stderr, error } = spawnSync('systemctl', ['--user', ...args], {
    encoding: 'utf8',
    timeout: SYSTEMCTL_MS,
  });
  return status === 0 ? undefined : `systemctl --user ${args[0]}: ${error?.message ?? oneLine(stderr)}`;
}

function unitFor({ argv, env }: LoginCommand): string {
  // systemd refuses quotes in a program's own path, and reads a $ there in another way than in an argument.
  const words = /["'\\$]/.test(argv[0]!) ? ['/usr/bin/env', ...argv] : argv;
  return `# ${SIGNATURE}. \`memhub runtime start --no-startup\` removes it.
[Unit]
Description=memhub Runtime

[Service]
ExecStart=${words.map((word) => quoted(word.replaceAll('$', '$$$$'))).join(' ')}
${Object.entries(env)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join('\n')}
WorkingDirectory=/
Restart=on-failure
RestartSec=5
# The local hub, which the Runtime may start, has a life of its own.
KillMode=process

[Install]
WantedBy=default.target
`;
}

/** systemd reads the escapes that JSON has, and takes % for the start of a specifier. */
function quoted(word: string): string {
  return JSON.stringify(word.replaceAll('%', '%%'));
}
