// Updates and rollbacks. The target version installs itself, since only it knows its launcher and which stores it can
// read. So the flags of `self install` that are used here must mean the same in every release.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'pathe';
import type { Env } from '../client/paths.ts';
import { installedFile, type Origin, readInstallation } from '../client/program.ts';
import { Changelog, type ChangelogEntry, changesBetween } from '../protocol/changelog.ts';
import { MemhubError } from '../protocol/errors.ts';
import { normaliseSite, type ReleaseFile } from '../protocol/release.ts';
import { isNewer, VERSION } from '../protocol/version.ts';
import { readBytes } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { clearUnshownChanges } from './changes.ts';
import type { SelfInstall } from './install.ts';
import { runProgram, tryProgram } from './run-program.ts';
import { fetchManifest, fetchProgram } from './site.ts';

export interface AvailableRelease {
  site: string;
  current: string;
  latest: string;
  /** The latest, or the one that MEMHUB_VERSION names. */
  version: string;
  pinned: boolean;
  /** Whether `update` would move to `version`. */
  isUpdate: boolean;
  file: ReleaseFile;
  /** What the site's manifest says has changed after `current`, up to `version`. */
  changes: ChangelogEntry[];
}

function askedVersion(env: Env): string | undefined {
  return env.MEMHUB_VERSION?.trim().replace(/^(v|latest$)/i, '') || undefined;
}

/** The site for `memhub update`. */
export function updateSite(env: Env): string {
  const site = env.MEMHUB_SITE_URL || readInstallation()?.site || BUILD_SITE_URL;
  if (site) return normaliseSite(site);
  throw new MemhubError(
    'site_unavailable',
    'This memhub knows no site to update from.',
    'Set MEMHUB_SITE_URL to a memhub site or hub, or copy a newer file here and run its `self install`.',
  );
}

/**
 * The site that `setup` may update from by itself. There is none for a pinned version or a copied file. The address
 * built into the file is not used, since whoever runs a downloaded file or npm's copy has chosen its version.
 */
export function automaticUpdateSite(env: Env): string | undefined {
  const { pinned, channel, site } = readInstallation() ?? {};
  return pinned || channel === 'copy' || askedVersion(env) ? undefined : env.MEMHUB_SITE_URL || site;
}

export async function findRelease(site: string, env: Env, timeoutMs: number): Promise<AvailableRelease> {
  const { latest, versions, changelog = [] } = await fetchManifest(site, timeoutMs);
  const asked = askedVersion(env);
  const version = asked ?? latest;
  const files = versions[version]?.files;
  if (!files) {
    const hint = `It has ${Object.keys(versions).join(', ')}.`;
    throw new MemhubError('not_found', `${site} has no memhub ${version}.`, hint);
  }
  // A hub offers only the file that it runs. If that is for another system, the file refuses to start.
  const file = files[BUILD_TARGET] ?? files.portable ?? Object.values(files)[0];
  if (!file) throw new MemhubError('not_found', `${site} lists no file for memhub ${version}.`);
  const current = readInstallation()?.version ?? VERSION;
  const isUpdate = asked ? asked !== current : isNewer(latest, current);
  const changes = changesBetween(changelog, current, version);
  return { site, current, latest, version, pinned: asked !== undefined, isUpdate, file, changes };
}

export async function installRelease({ site, file, version, pinned }: AvailableRelease): Promise<SelfInstall> {
  const program = await fetchProgram(site, file);
  const folder = mkdtempSync(join(tmpdir(), 'memhub-update-'));
  try {
    const download = join(folder, 'memhub.js');
    writeFileSync(download, program);
    await tryProgram(download, version);
    return await runSelfInstall(download, file.sha256, { channel: 'file', site, pinned });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Pins the previous version, or the next `setup` would undo this. */
export async function rollBack(): Promise<SelfInstall> {
  const { previous, channel, site } = readInstallation() ?? {};
  const program = previous && readBytes(installedFile(previous.version));
  const hint = 'To go to any released version, run `memhub update` with MEMHUB_VERSION set to it.';
  if (!program) throw new MemhubError('not_found', 'There is no previous version to go back to.', hint);
  if (sha256(program) !== previous.sha256)
    throw new MemhubError('cli_install_failed', `The saved copy of memhub ${previous.version} is damaged.`, hint);
  return runSelfInstall(installedFile(previous.version), previous.sha256, { channel, site, pinned: true });
}

async function runSelfInstall(file: string, hash: string, { channel, site, pinned }: Origin): Promise<SelfInstall> {
  const origin = [...(site ? ['--site', site, '--channel', channel ?? 'file'] : []), ...(pinned ? ['--pin'] : [])];
  const args = ['self', 'install', '--program-only', '--force', '--sha256', hash, ...origin];
  const { error, ...installed } = await runProgram<SelfInstall>(file, args);
  if (error) throw MemhubError.from(error);
  // The caller prints them, so `self refresh` need not.
  clearUnshownChanges();
  return { ...installed, changes: Changelog.parse(installed.changes) };
}
