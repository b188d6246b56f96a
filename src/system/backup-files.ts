// The backups in a store's folder, as its hub and `doctor` both see them.
import { statfsSync, statSync } from 'node:fs';
import { join } from 'pathe';
import { listFolder } from './files.ts';
import { backupsFolder, databaseFile } from './store-files.ts';

const SPARE_BYTES = 20 * 1024 * 1024;
const AUTOMATIC_NAME = /^auto-(\d{4}-\d\d-\d\dT)(\d\d)(\d\d)(\d\d)Z-(\d+)\.db$/;

export interface BackupFile {
  path: string;
  madeAt: number;
  /** How many memories an automatic backup has, forgotten ones too. Any other backup has no count. */
  count?: number;
}

/** Windows allows no colon in a name. */
export function automaticLabel(count: number): string {
  return `auto-${new Date().toISOString().replace(/:|\.\d+/g, '')}-${count}`;
}

/** Newest first. */
export function listBackups(store: string): BackupFile[] {
  return listFolder(backupsFolder(store))
    .filter((name) => name.endsWith('.db'))
    .flatMap((name) => describe(backupsFolder(store), name) ?? [])
    .sort((a, b) => b.madeAt - a.madeAt);
}

function describe(folder: string, name: string): BackupFile | undefined {
  const path = join(folder, name);
  const modified = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  if (modified === undefined) return undefined;
  const [, day, hours, minutes, seconds, count] = AUTOMATIC_NAME.exec(name) ?? [];
  if (!count) return { path, madeAt: modified };
  // Copying a home gives every file a new time, but leaves its name.
  const named = Date.parse(`${day}${hours}:${minutes}:${seconds}.999Z`);
  return { path, madeAt: Math.min(modified, named || Infinity), count: Number(count) };
}

/** After a backup there must still be room for one more copy, on which a purge works for a moment. */
export function hasRoomForBackup(store: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(store);
  return blocks === 0 || bavail * bsize >= 2 * statSync(databaseFile(store)).size + SPARE_BYTES;
}
