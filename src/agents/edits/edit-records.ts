// Records what memhub did to each of the user's files, so that an uninstall can restore the exact bytes.
import { basename, join } from 'pathe';
import { homePath, stateFile } from '../../client/paths.ts';
import { readState, realPath, writePrivate, writeState } from '../../system/files.ts';
import { fingerprint, sha256 } from '../../system/hash.ts';

const recordsFile = (): string => stateFile('edited-files');

export interface EditRecord {
  /** The path of the backup from before memhub's first edit; null if there was no file. */
  original: string | null;
  /** The hash of what memhub wrote last; null if something else changed the file between two of memhub's edits. */
  written: string | null;
  /** The file is in a repository, so `uninstall --purge` leaves it alone. */
  inProject?: boolean;
}

interface EditRecords {
  files: Record<string, EditRecord>;
  /** Folders that memhub made. */
  folders: string[];
}

export function readEditRecords(): EditRecords {
  return readState(recordsFile()) ?? { files: {}, folders: [] };
}

/** The path under which a file is recorded. A file that is reached through several symlinks has one record. */
export function recordedPathOf(file: string): string {
  const real = realPath(file);
  return Object.keys(readEditRecords().files).find((known) => realPath(known) === real) ?? file;
}

export function findEditRecord(file: string): EditRecord | undefined {
  return readEditRecords().files[recordedPathOf(file)];
}

export function updateEditRecords(change: (records: EditRecords) => void): void {
  const records = readEditRecords();
  change(records);
  writeState(recordsFile(), records);
}

/** Returns the copy's path. Its name holds a hash of the content, so repeated installs add no copies. */
export function backUp(file: string, bytes: Buffer): string {
  const copy = join(
    homePath('backups'),
    `${fingerprint(file).slice(0, 6)}-${sha256(bytes).slice(0, 10)}-${basename(file)}`,
  );
  writePrivate(copy, bytes);
  return copy;
}
