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

function varint(bytes: Buffer, at: number): { value: number; end: number } {
  let value = 0;
  for (const last = at + 8; at < last;) {
    const byte = bytes.readUInt8(at++);
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return { value, end: at };
  }
  return { value: value * 256 + bytes.readUInt8(at), end: at + 1 };
}

function decode(record: Buffer): Value[] {
  const values: Value[] = [];
  const { value: headerEnd, end: first } = varint(record, 0);
  for (let at = first, start = headerEnd; at < headerEnd;) {
    const { value: type, end } = varint(record, at);
    const length = type >= 12 ? Math.floor((type - 12) / 2) : type === 7 ? 8 : (INTEGER_BYTES[type] ?? 0);
    if (type >= 12)
      values.push(type % 2 ? record.toString('utf8', start, start + length) : record.subarray(start, start + length));
    else if (type >= 8) values.push(type - 8);
    else if (type === 7) values.push(record.readDoubleBE(start));
    else if (type === 6) values.push(Number(record.readBigInt64BE(start)));
    else values.push(type ? record.readIntBE(start, length) : null);
    at = end;
    start += length;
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

/** One page of a tree. */
class Node {
  readonly count: number;
  readonly isTable: boolean;
  readonly isLeaf: boolean;
  private readonly page: Buffer;
  private readonly header: number;

  /** `visited` keeps a damaged tree from leading in a circle. */
  constructor(
    private readonly pages: Pages,
    number: number,
    visited: Set<number>,
  ) {
    if (visited.has(number)) throw new Error(`page ${number} is used twice`);
    visited.add(number);
    this.page = pages.at(number);
    this.header = number === 1 ? 100 : 0;
    const type = this.page[this.header];
    this.count = this.page.readUInt16BE(this.header + 3);
    this.isTable = type === TABLE_INTERIOR || type === TABLE_LEAF;
    this.isLeaf = type === INDEX_LEAF || type === TABLE_LEAF;
    if (!this.isTable && !this.isLeaf && type !== INDEX_INTERIOR) throw new Error(`page ${number} is damaged`);
  }

  /** A table's interior cells have only a rowid. */
  get hasRecords(): boolean {
    return this.isLeaf || !this.isTable;
  }

  cell(index: number): Cell {
    const { pages, page, isTable } = this;
    const start = this.startOf(index) + (this.isLeaf ? 0 : 4);
    const size = this.hasRecords ? varint(page, start) : { value: 0, end: start };
    const rowid = isTable ? varint(page, size.end) : { value: 0, end: size.end };
    const values = (): Value[] | undefined =>
      size.value > MAX_RECORD_BYTES ? undefined : decode(recordAt(pages, page, rowid.end, size.value, isTable));
    return { rowid: rowid.value, bytes: size.value, values };
  }

  /** The page with what comes before this cell, or after the last. */
  child(index: number): number {
    return this.page.readUInt32BE(index < this.count ? this.startOf(index) : this.header + 8);
  }

  countBefore(isBefore: (cell: Cell) => boolean): number {
    let first = 0;
    for (let end = this.count; first < end;) {
      const middle = (first + end) >> 1;
      if (isBefore(this.cell(middle))) first = middle + 1;
      else end = middle;
    }
    return first;
  }

  private startOf(index: number): number {
    return this.page.readUInt16BE(this.header + (this.isLeaf ? 8 : 12) + 2 * index);
  }
}

/** The cells of a table or an index, in order, from the first that is not `isBefore`. */
export function* cellsOf(
  pages: Pages,
  root: number,
  isBefore?: (cell: Cell) => boolean,
  visited = new Set<number>(),
): Generator<Cell> {
  const node = new Node(pages, root, visited);
  const first = isBefore ? node.countBefore(isBefore) : 0;
  for (let index = first; index <= node.count; index++) {
    if (!node.isLeaf) yield* cellsOf(pages, node.child(index), index === first ? isBefore : undefined, visited);
    if (index < node.count && node.hasRecords) yield node.cell(index);
  }
}

export function cellWithRowid(
  pages: Pages,
  root: number,
  rowid: number,
  visited = new Set<number>(),
): Cell | undefined {
  const node = new Node(pages, root, visited);
  const index = node.countBefore((cell) => cell.rowid < rowid);
  if (!node.isLeaf) return cellWithRowid(pages, node.child(index), rowid, visited);
  const cell = index < node.count ? node.cell(index) : undefined;
  return cell?.rowid === rowid ? cell : undefined;
}
