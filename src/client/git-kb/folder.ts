// Finds a working tree's memory files. Anyone who can commit chooses what is there, so no link is followed.
import { closeSync, constants, fstatSync, lstatSync, opendirSync, openSync, readFileSync, type Stats } from 'node:fs';
import { attempt } from 'es-toolkit';
import { errnoOf, MemhubError, messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { realPath } from '../../system/files.ts';
import { homePath, userHome } from '../paths.ts';

export const MEMORY_FOLDER = '.memhub/memories';
export const TOO_LARGE = `it is over the limit of ${LIMITS.gitFileBytes / 1024} KB`;
const IS_LINK = 'it is a link, and memhub follows none';
const MAX_ENTRIES = 3 * LIMITS.gitFiles;
const MARKDOWN = /\.(?:md|markdown)$/i;
/** A README describes the folder. Editors keep their own files under a dot. */
const NO_MEMORY = /^(?:\.|readme\.(?:md|markdown)$)/i;

/** Paths are from the top of the working tree. */
export interface Entry {
  path: string;
  stats: Stats;
}

export interface Problem {
  path: string;
  cause: string;
}

export interface Listing {
  entries: Entry[];
  problems: Problem[];
}

/** Undefined where there is no such folder, which costs one failed `lstat`. */
export function listMemoryFolder(root: string): Listing | undefined {
  const outer = statsOf(`${root}/.memhub`);
  if (!outer || isOwnHome(root)) return undefined;
  if (outer.isSymbolicLink()) return { entries: [], problems: [{ path: '.memhub', cause: IS_LINK }] };
  const inner = statsOf(`${root}/${MEMORY_FOLDER}`);
  if (!inner) return undefined;
  if (inner.isDirectory()) return listTree(root);
  const cause = inner.isSymbolicLink() ? IS_LINK : 'it is not a folder';
  return { entries: [], problems: [{ path: MEMORY_FOLDER, cause }] };
}

/** There, `.memhub` holds the user's stores and keys, which must never be committed. */
export function isOwnHome(root: string): boolean {
  return root === userHome() || `${root}/.memhub` === realPath(homePath('home'));
}

export function statsOf(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }))[1] ?? undefined;
}

function listTree(root: string): Listing {
  const { entries, problems }: Listing = { entries: [], problems: [] };
  const folders = [MEMORY_FOLDER];
  let room = MAX_ENTRIES;
  for (const folder of folders) {
    if (room <= 0) break;
    const [error, names] = attempt(() => namesIn(`${root}/${folder}`, room));
    if (!names) problems.push({ path: folder, cause: causeOf(error) });
    room -= names?.length ?? 0;
    for (const name of names?.filter((each) => !NO_MEMORY.test(each)) ?? []) {
      if (entries.length > LIMITS.gitFiles) break;
      const path = `${folder}/${name}`;
      const stats = statsOf(`${root}/${path}`);
      if (stats?.isDirectory()) folders.push(path);
      else if (stats && (stats.isSymbolicLink() || MARKDOWN.test(name))) {
        const cause = obstacleIn(stats);
        if (cause) problems.push({ path, cause });
        else entries.push({ path, stats });
      }
    }
  }
  if (room <= 0 || entries.length > LIMITS.gitFiles)
    problems.push({
      path: MEMORY_FOLDER,
      cause: `it has too many files, and only ${LIMITS.gitFiles} at most are read`,
    });
  return { entries: entries.slice(0, LIMITS.gitFiles), problems };
}

/** It stops early, so that a huge folder takes no longer than a full one. */
function namesIn(folder: string, max: number): string[] {
  const names: string[] = [];
  const handle = opendirSync(folder, { bufferSize: 256 });
  try {
    for (let entry; names.length < max && (entry = handle.readSync());) names.push(entry.name);
  } finally {
    handle.closeSync();
  }
  return names.sort();
}

function obstacleIn(stats: Stats): string | undefined {
  if (stats.isSymbolicLink()) return IS_LINK;
  if (!stats.isFile()) return 'it is not a plain file';
  return stats.size > LIMITS.gitFileBytes ? TOO_LARGE : undefined;
}

/** Checked again once it is open, since git may have replaced it meanwhile. */
export function readMemoryFile(root: string, path: string): Buffer {
  const descriptor = openSync(`${root}/${path}`, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const cause = obstacleIn(fstatSync(descriptor));
    if (cause) throw new MemhubError('invalid_file', cause);
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function causeOf(error: unknown): string {
  return errnoOf(error) === 'EACCES' ? 'you may not read it' : messageOf(error).replace(/\.$/, '');
}
