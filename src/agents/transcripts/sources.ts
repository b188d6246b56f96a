// Finds the files and databases that hold a host's sessions.
import { type Dirent, readdirSync, statSync } from 'node:fs';
import { attempt, chunk } from 'es-toolkit';
import { join } from 'pathe';
import type { ForeignDatabase, Snapshot } from '../../system/foreign-sqlite/database.ts';
import type { Transcript, TranscriptEvent } from './transcript.ts';

const ROWS_A_READ = 32;

/** A folder that cannot be read has none. */
export function entriesOf(folder: string): Dirent[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true }))[1] ?? [];
}

/** The files whose name matches, in `folder` and down to `depth` folders below it. */
export function filesIn(folder: string, name: RegExp, depth = 0): string[] {
  return entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory() && name.test(entry.name)) return path;
    return depth > 0 && !entry.isFile() ? filesIn(path, name, depth - 1) : [];
  });
}

/** None if the file is gone or empty. A database's last commits may be only in its log, so name that too. */
export function inFile(source: string, session_id: string, read: Transcript['read'], log?: string): Transcript[] {
  const stats = [source, log].flatMap((file) => (file && attempt(() => statSync(file))[1]) || []);
  const bytes = stats.reduce((sum, { size }) => sum + size, 0);
  if (!bytes) return [];
  const stamp = stats.map(({ size, mtimeMs }) => `${size}:${mtimeMs}`).join(':');
  return [{ source, session_id, stamp, modifiedMs: Math.max(...stats.map(({ mtimeMs }) => mtimeMs)), bytes, read }];
}

/** Where a session has several copies, the one that changed last. */
export function newestOfEach(transcripts: Transcript[]): Transcript[] {
  const oldestFirst = transcripts.toSorted((one, other) => one.modifiedMs - other.modifiedMs);
  return [...new Map(oldestFirst.map((transcript) => [transcript.session_id, transcript])).values()];
}

/** A database that cannot be listed stands as one transcript that cannot be read, so it is reported and stops no other. */
export async function inDatabase(
  database: ForeignDatabase,
  list: (snapshot: Snapshot) => Transcript[],
): Promise<Transcript[]> {
  try {
    return await database.read(list);
  } catch (error) {
    const read = (): AsyncIterable<TranscriptEvent> => ({
      [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }),
    });
    return inFile(database.path, database.path, read);
  }
}

/** Reads a few rows at a time, so that memory stays bounded and a checkpoint repeats little. */
export async function* readEach<Key, Item>(
  database: ForeignDatabase,
  keys: Key[],
  itemsOf: (snapshot: Snapshot, key: Key) => Item[],
): AsyncGenerator<Item> {
  for (const some of chunk(keys, ROWS_A_READ))
    yield* await database.read((snapshot) => some.flatMap((key) => itemsOf(snapshot, key)));
}
