// Exports MEMHUB_API_KEY to the user's shells and, on macOS, to apps, for a Codex that cannot run a key command.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { type Edit, markedBlock, SIGNATURE } from '../../agents/edits/edit.ts';
import { homePath } from '../../client/paths.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { isProxyKey } from '../../protocol/proxy-keys.ts';
import { type Markers, SHELL } from '../../system/config-files/marked-block.ts';
import { readText, updatePrivate } from '../../system/files.ts';
import { quoteForFish, quoteForSh } from '../../system/shell-quote.ts';
import { isFishProfile } from './shells.ts';

const VARIABLE = 'MEMHUB_API_KEY';
const MARKERS: Markers = { ...SHELL, begin: `${SHELL.begin} gateway`, end: `${SHELL.end} gateway` };

/** A profile is often shared or public, so it sources the file with the key and never holds the key itself. */
export function sourcingEdit(profile: string): Edit {
  const [forSh, forFish] = [quoteForSh(homePath('env')), quoteForFish(homePath('env'))];
  const line = isFishProfile(profile)
    ? `if test -r ${forFish}; source ${forFish}; end`
    : `if [ -r ${forSh} ]; then . ${forSh}; fi`;
  return { ...markedBlock(profile, line, MARKERS), relatedEdits: [markedBlock(profile, '', SHELL)] };
}

/** Throws if the file is the user's own, as it may be in a MEMHUB_HOME that holds other things. */
export function checkEnvFile(): void {
  if (readText(homePath('env'))?.includes(SIGNATURE) === false)
    throw new MemhubError(
      'invalid_file',
      `${homePath('env')} is not a file that memhub wrote.`,
      'Move it, and try again.',
    );
}

/** Returns a warning if apps will not get it. */
export function exportKey(key: string): string | undefined {
  // fish has an `export` too.
  updatePrivate(
    homePath('env'),
    `# ${SIGNATURE}. This key opens only the LLM gateway.\nexport ${VARIABLE}=${quoteForSh(key)}\n`,
  );
  if (process.platform !== 'darwin' || launchctl('setenv', VARIABLE, key) !== undefined) return undefined;
  return `launchctl could not set ${VARIABLE}, so only a Codex that is started from a terminal has its key.`;
}

export function unexportKey(): void {
  if (!readText(homePath('env'))?.includes(SIGNATURE)) return;
  if (process.platform === 'darwin' && isProxyKey(launchctl('getenv', VARIABLE))) launchctl('unsetenv', VARIABLE);
  rmSync(homePath('env'));
}

/** Undefined if it failed. */
function launchctl(...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('launchctl', args, { encoding: 'utf8', timeout: 5000 });
  return status === 0 ? stdout : undefined;
}
