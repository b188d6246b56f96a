// The folders in which this machine runs tasks. Only a command on this machine changes them, never the hub.
import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { stateFile } from '../../client/paths.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { readState, writeState } from '../../system/files.ts';
import { quoteForSh } from '../../system/shell-quote.ts';

const allowedFile = (): string => stateFile('allowed-folders');

/** Stored as real paths, so replacing an allowed folder with a symlink does not allow the link's target. */
export function allowedFolders(): string[] {
  return readState<string[]>(allowedFile()) ?? [];
}

export function allowFolder(path: string): string {
  const folder = realFolder(path);
  writeState(allowedFile(), [...new Set([...allowedFolders(), folder])]);
  return folder;
}

export function disallowFolder(path: string): string {
  const allowed = allowedFolders();
  const folder = allowed.find((known) => relative(known, path) === '') ?? realFolder(path);
  if (!allowed.includes(folder))
    throw new MemhubError('not_found', `${path} is not in the list.`, '`memhub runtime allow` shows it.');
  writeState(
    allowedFile(),
    allowed.filter((known) => known !== folder),
  );
  return folder;
}

/** Returns the real path in which the task must run. Throws if that folder is not allowed. */
export function requireAllowed(cwd: string): string {
  const folder = realFolder(cwd);
  if (allowedFolders().some((allowed) => isWithin(allowed, folder))) return folder;
  const place = relative(cwd, folder) === '' ? folder : `${cwd}, which is ${folder},`;
  const hint = `To allow it, run this on that machine: memhub runtime allow ${quoteForSh(folder)}`;
  throw new MemhubError('forbidden', `${place} is not a folder in which the node may run tasks.`, hint);
}

function realFolder(path: string): string {
  if (!isAbsolute(path)) throw new MemhubError('invalid_input', `${path} is not an absolute path.`);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new MemhubError('not_found', `There is no folder ${path}.`);
  return realpathSync.native(path);
}

function isWithin(parent: string, folder: string): boolean {
  const way = relative(parent, folder);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}
