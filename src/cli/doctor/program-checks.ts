import { existsSync } from 'node:fs';
import { homePath } from '../../client/paths.ts';
import { installedFile, readInstallation } from '../../client/program.ts';
import { isNewer, VERSION } from '../../protocol/version.ts';
import { shadowingCommand, wasPutOnPath } from '../../self/path/command.ts';
import { describeShadow } from '../../self/path/shadow.ts';
import type { Check } from './check.ts';

export function programChecks(): Check[] {
  const engine = process.versions.deno ? `Deno ${process.versions.deno}` : `Node ${process.versions.node}`;
  const installed = readInstallation();
  const check = {
    name: 'version',
    message: `memhub ${VERSION} on ${engine}`,
    detail: `${BUILD_TARGET} build; launcher: ${homePath('launcher')}; site: ${installed?.site || BUILD_SITE_URL || 'none'}`,
  };
  if (!installed)
    return [{ ...check, status: 'warn', message: `${check.message}, not installed yet`, fix: 'Run `memhub setup`.' }];
  const { version, pinned } = installed;
  if (!existsSync(homePath('launcher')) || !existsSync(installedFile(version)))
    return [
      { ...check, status: 'fail', message: 'The installed program is incomplete.', fix: 'Run `memhub self install`.' },
    ];

  const message = [check.message, version !== VERSION && `agents use ${version}`, pinned && 'pinned'];
  const checks: Check[] = [{ ...check, status: 'ok', message: message.filter(Boolean).join('; ') }];
  // For someone who uses only npm, its copy is the command, and is wrong only once it has fallen behind.
  const shadow = wasPutOnPath() || isNewer(version, VERSION) ? shadowingCommand() : undefined;
  return shadow ? [...checks, { name: 'command', status: 'warn', message: describeShadow(shadow) }] : checks;
}
