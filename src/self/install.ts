// Puts this file and its launcher under MEMHUB_HOME.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import { LAUNCHER, PATHS } from '../client/paths.ts';
import {
  type Installation,
  INSTALLATION_FILE,
  installedFile,
  readInstallation,
  RUNNING_FILE,
} from '../client/program.ts';
import { MemhubError, messageOf } from '../protocol/errors.ts';
import { isNewer, VERSION } from '../protocol/version.ts';
import { listFolder, readBytes, writePrivate, writeState } from '../system/files.ts';
import { launcherFiles } from './launcher.ts';

export interface SelfInstall {
  version: string;
  launcher: string;
  /** `kept_newer`: a later version is installed, and an older one never replaces it. */
  status: 'installed' | 'updated' | 'unchanged' | 'kept_newer';
}

export function installSelf(): SelfInstall {
  try {
    const before = readInstallation();
    if (before && isNewer(before.version, VERSION) && existsSync(installedFile(before.version))) {
      if (!existsSync(LAUNCHER)) writeLauncher(before.version);
      return { version: before.version, launcher: LAUNCHER, status: 'kept_newer' };
    }
    const isNewProgram = writeIfDifferent(installedFile(VERSION), readFileSync(RUNNING_FILE));
    writeLauncher(VERSION);
    if (before?.version !== VERSION) record({ version: VERSION, previous: before?.version });
    return {
      version: VERSION,
      launcher: LAUNCHER,
      status: before ? (isNewProgram ? 'updated' : 'unchanged') : 'installed',
    };
  } catch (error) {
    const hint = `Check that ${PATHS.home} is writable and that the disk has room.`;
    throw new MemhubError('cli_install_failed', `Could not install memhub: ${messageOf(error)}`, hint);
  }
}

/** True after an upgrade by other means, such as `npm install -g`, has left the launcher behind. */
export function isLauncherOutdated(): boolean {
  const installed = readInstallation();
  return installed !== undefined && isNewer(VERSION, installed.version);
}

export function installedVersions(): string[] {
  return listFolder(PATHS.versions).filter((version) => existsSync(installedFile(version)));
}

function writeLauncher(version: string): void {
  for (const [file, text] of launcherFiles(version)) writeIfDifferent(file, Buffer.from(text));
}

function record(installation: Installation): void {
  writeState(INSTALLATION_FILE, installation);
  const unused = installedVersions().filter(
    (version) => version !== installation.version && version !== installation.previous,
  );
  for (const version of unused) rmSync(join(PATHS.versions, version), { recursive: true, force: true });
}

function writeIfDifferent(file: string, bytes: Buffer): boolean {
  if (readBytes(file)?.equals(bytes)) return false;
  writePrivate(file, bytes, 0o755);
  return true;
}
