// Leaves no trace of deleted rows in a database file. `vacuum` would, but holds the hub for seconds and needs as much
// room again. `secure_delete` has already zeroed the rows themselves; this clears the places that it misses.
import { fstatSync, fsyncSync, readSync, writeSync } from 'node:fs';
import type { SqliteFile } from './file.ts';
import type { SharedConnection } from './shared-connection.ts';

const MERGED_PAGES = 150;
const SLICE_BYTES = 2 * 1024 * 1024;
/** By a b-tree page's first byte. Any other page starts with a page number, whose first byte is 0 or 1 below 128 GB. */
const HEADER_BYTES: Record<number, number> = { 2: 12, 5: 12, 10: 8, 13: 8 };
const MAX_PAGES = 2 ** 25;
const FILE_HEADER_BYTES = 100;
/** SQLite stores nothing in the page here, and Windows refuses to read the bytes that it locks there. */
const LOCK_PAGE_AT = 2 ** 30;

export async function scrub(connection: SharedConnection): Promise<void> {
  const indexes = await connection.alone((file) =>
    file.run("select name from sqlite_schema where sql like '%using fts5%'"),
  );
  // FTS5 keeps deleted terms until its segments merge. A negative count starts a merge of all of them.
  for (const { name } of indexes as { name: string }[]) {
    let pages = -MERGED_PAGES;
    while (await connection.alone((file) => merge(file, name, pages))) pages = MERGED_PAGES;
  }
  for (let start = 0; await connection.alone((file) => wipeSlice(file, start));) start += SLICE_BYTES;
}

/** Returns whether there was work to do. */
function merge(file: SqliteFile, index: string, pages: number): boolean {
  const changes = (): number => (file.run('select total_changes() as count') as [{ count: number }])[0].count;
  const before = changes();
  file.run(`insert into "${index}" ("${index}", rank) values ('merge', ${pages})`);
  return changes() - before > 1;
}

/** Returns whether the file goes on. Only bytes that SQLite never reads change, so a crash in the middle harms nothing. */
function wipeSlice(file: SqliteFile, start: number): boolean {
  // The log keeps old pages, and its newer ones would be written over the wiped ones.
  file.run('pragma wal_checkpoint(truncate)');
  const [{ page_size }] = file.run('pragma page_size') as [{ page_size: number }];
  const { descriptor } = file;
  const { size } = fstatSync(descriptor);
  if (size / page_size >= MAX_PAGES) throw new Error('The database is too large to be scrubbed.');
  const from = start === LOCK_PAGE_AT ? start + page_size : start;
  const slice = Buffer.alloc(start + SLICE_BYTES - from);
  const length = readSync(descriptor, slice, 0, slice.length, from);
  let hasWritten = false;
  for (let at = 0; at + page_size <= length; at += page_size) {
    const page = slice.subarray(at, at + page_size);
    const gap = gapOf(page, from + at === 0 ? FILE_HEADER_BYTES : 0);
    if (!gap?.some(Boolean)) continue;
    writeSync(descriptor, gap.fill(0), 0, gap.length, from + gap.byteOffset - slice.byteOffset);
    hasWritten = true;
  }
  if (hasWritten) {
    fsyncSync(descriptor);
    // So would the pages in SQLite's cache.
    file.run('pragma shrink_memory');
  }
  return start + SLICE_BYTES < size;
}

/**
 * The unallocated bytes between a b-tree page's cell pointers and its cells, where a page that was rebalanced keeps stale
 * copies of rows. See sqlite.org/fileformat.html#b_tree_pages. A page that makes no sense has none.
 */
function gapOf(page: Buffer, header: number): Buffer | undefined {
  const headerBytes = HEADER_BYTES[page[header]!];
  if (!headerBytes) return undefined;
  const pointers = header + headerBytes;
  const [start, end] = [pointers + 2 * page.readUInt16BE(header + 3), page.readUInt16BE(header + 5) || 65_536];
  if (start > end || end > page.length) return undefined;
  for (let at = pointers; at < start; at += 2) if (page.readUInt16BE(at) < end) return undefined;
  return page.subarray(start, end);
}
