// Walks SQLite's b-trees, and decodes their records.
import type { Pages } from './pages.ts';

const MAX_RECORD_BYTES = 16 * 1024 * 1024;
const [INDEX_INTERIOR, TABLE_INTERIOR, INDEX_LEAF, TABLE_LEAF] = [2, 5, 10, 13];
const INTEGER_BYTES = [0, 1, 2, 3, 4, 6, 8];

export type Value = string | number | Buffer | null;

export interface Cell {
  /** Zero in an index, whose records end with it. */
  rowid: number;
  bytes: number;
  /** Only this reads a long record's further pages. Undefined if it is too long. */
  values(): Value[] | undefined;
}

/** Returns the number, and where it ends. */
function varint(bytes: Buffer, at: number): [number, number] {
  let value = 0;
  for (const last = at + 8; at < last;) {
    const byte = bytes.readUInt8(at++);
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, at];
  }
  return [value * 256 + bytes.readUInt8(at), at + 1];
}

function decode(record: Buffer): Value[] {
  const values: Value[] = [];
  const [headerEnd, first] = varint(record, 0);
  for (let [at, start] = [first, headerEnd]; at < headerEnd;) {
    const [type, next] = varint(record, at);
    const length = type >= 12 ? Math.floor((type - 12) / 2) : type === 7 ? 8 : (INTEGER_BYTES[type] ?? 0);
    if (type >= 12)
      values.push(type % 2 ? record.toString('utf8', start, start + length) : record.subarray(start, start + length));
    else if (type >= 8) values.push(type - 8);
    else if (type === 7) values.push(record.readDoubleBE(start));
    else if (type === 6) values.push(Number(record.readBigInt64BE(start)));
    else values.push(type ? record.readIntBE(start, length) : null);
    [at, start] = [next, start + length];
  }
  return values;
}

function recordAt(pages: Pages, page: Buffer, start: number, bytes: number, isTable: boolean): Buffer {
  const { usable } = pages;
  const most = isTable ? usable - 35 : Math.floor(((usable - 12) * 64) / 255) - 23;
  if (bytes <= most) return page.subarray(start, start + bytes);
  const least = Math.floor(((usable - 12) * 32) / 255) - 23;
  const fitting = least + ((bytes - least) % (usable - 4));
  const local = fitting <= most ? fitting : least;
  const record = Buffer.allocUnsafe(bytes);
  let next = page.readUInt32BE(start + local);
  for (let filled = page.copy(record, 0, start, start + local); filled < bytes;) {
    const overflow = pages.at(next);
    filled += overflow.copy(record, filled, 4, usable);
    next = overflow.readUInt32BE(0);
  }
  return record;
}

/** The cells of a table or an index, in order, from the first that is not `isBefore`. */
export function* cellsOf(
  pages: Pages,
  root: number,
  isBefore?: (cell: Cell) => boolean,
  visited = new Set<number>(),
): Generator<Cell> {
  if (visited.has(root)) throw new Error(`page ${root} is used twice`);
  visited.add(root);
  const [page, header] = [pages.at(root), root === 1 ? 100 : 0];
  const [type, count] = [page[header]!, page.readUInt16BE(header + 3)];
  const isTable = type === TABLE_INTERIOR || type === TABLE_LEAF;
  const isLeaf = type === INDEX_LEAF || type === TABLE_LEAF;
  if (!isTable && !isLeaf && type !== INDEX_INTERIOR) throw new Error(`page ${root} is damaged`);

  const startOf = (index: number): number => page.readUInt16BE(header + (isLeaf ? 8 : 12) + 2 * index);
  function cellAt(index: number): Cell {
    const start = startOf(index) + (isLeaf ? 0 : 4);
    const [bytes, afterSize] = type === TABLE_INTERIOR ? [0, start] : varint(page, start);
    const [rowid, afterRowid] = isTable ? varint(page, afterSize) : [0, afterSize];
    const values = (): Value[] | undefined =>
      bytes > MAX_RECORD_BYTES ? undefined : decode(recordAt(pages, page, afterRowid, bytes, isTable));
    return { rowid, bytes, values };
  }

  let first = 0;
  for (let end = isBefore ? count : 0; first < end;) {
    const middle = (first + end) >> 1;
    if (isBefore!(cellAt(middle))) first = middle + 1;
    else end = middle;
  }
  for (let index = first; index <= count; index++) {
    if (!isLeaf) {
      const child = page.readUInt32BE(index < count ? startOf(index) : header + 8);
      yield* cellsOf(pages, child, index === first ? isBefore : undefined, visited);
    }
    if (index < count && type !== TABLE_INTERIOR) yield cellAt(index);
  }
}
