// Copies a live database without holding up its hub. While checkpoints are off, commits go only to the log, so the main
// file stands still and can be read piece by piece.
import { readSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { sql } from 'kysely';
import { MemhubError } from '../../../protocol/errors.ts';
import type { Db } from '../tables.ts';
import type { SqliteFile } from './file.ts';
import { CHECKPOINT_PAGES } from './drivers.ts';

const CHUNK_BYTES = 1024 * 1024;
/** The file system may make the hub's own commits wait for whatever is unwritten. */
const SYNC_EVERY_BYTES = 8 * CHUNK_BYTES;
const ATTEMPTS = 3;

export async function copyLive(db: Db, source: SqliteFile, to: string): Promise<void> {
  try {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      await sql`pragma wal_autocheckpoint = 0`.execute(db);
      await sql`pragma wal_checkpoint(truncate)`.execute(db);
      const before = statSync(source.file);
      await copyBytes(source, to);
      // Reopening the file, after its log was lost, makes a checkpoint.
      if (statSync(source.file).mtimeMs === before.mtimeMs) return;
    }
  } finally {
    await sql`pragma wal_autocheckpoint = ${sql.lit(CHECKPOINT_PAGES)}`.execute(db);
  }
  throw new MemhubError('conflict', 'The database was rewritten while it was being copied.', 'Try again.');
}

async function copyBytes(source: SqliteFile, to: string): Promise<void> {
  const [target, buffer] = [await open(to, 'w'), Buffer.alloc(CHUNK_BYTES)];
  try {
    for (let position = 0; ;) {
      const bytesRead = readSync(source.descriptor, buffer, 0, buffer.length, position);
      await target.appendFile(buffer.subarray(0, bytesRead));
      position += bytesRead;
      if (position % SYNC_EVERY_BYTES === 0 || bytesRead === 0) await target.sync();
      if (bytesRead === 0) return;
    }
  } finally {
    await target.close();
  }
}
