// The pages of a database as of its last commit, read with no lock. See https://sqlite.org/fileformat2.html.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { errnoOf } from '../../protocol/errors.ts';

const CACHED_PAGES = 256;
const HEADER_BYTES = 100;
const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** With its last bit set, the checksums are big-endian. */
const LOG_MAGIC = 0x377f0682;
/** A rollback journal starts with this from before its writer changes the main file until the commit. */
const JOURNAL_MAGIC = 'd9d505f920a163d7';

export interface Pages {
  /** A page's size, less what extensions reserve. */
  usable: number;
  at(number: number): Buffer;
}

type Sum = [number, number];

function readAt(fd: number | undefined, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, fd === undefined ? 0 : readSync(fd, bytes, 0, length, position));
}

function openIfThere(file: string): number | undefined {
  try {
    return openSync(file, 'r');
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Where the write-ahead log has the newest committed copy of each page. */
class LogIndex {
  readonly positions = new Map<number, number>();
  readonly pageSize: number | undefined;
  private end = LOG_HEADER_BYTES;
  private sum: Sum = [0, 0];

  constructor(readonly header: Buffer) {
    if (header.length < LOG_HEADER_BYTES || (header.readUInt32BE(0) & ~1) !== LOG_MAGIC) return;
    this.sum = this.add(this.sum, header.subarray(0, 24));
    if (isSumAt(header, 24, this.sum)) this.pageSize = header.readUInt32BE(8);
  }

  /** Takes in the commits since the last call, and returns their pages. */
  catchUp(fd: number | undefined): number[] {
    if (!this.pageSize) return [];
    const [frameBytes, committed, pending] = [
      FRAME_HEADER_BYTES + this.pageSize,
      [] as number[],
      new Map<number, number>(),
    ];
    for (let [position, sum] = [this.end, this.sum]; ; position += frameBytes) {
      const frame = readAt(fd, position, frameBytes);
      // A frame with another salt is left from before the log began again.
      if (frame.length < frameBytes || frame.compare(this.header, 16, 24, 8, 16)) return committed;
      sum = this.add(this.add(sum, frame.subarray(0, 8)), frame.subarray(FRAME_HEADER_BYTES));
      if (!isSumAt(frame, 16, sum)) return committed;
      pending.set(frame.readUInt32BE(0), position + FRAME_HEADER_BYTES);
      const endsCommit = frame.readUInt32BE(4) > 0;
      if (!endsCommit) continue;
      for (const [page, start] of pending) {
        this.positions.set(page, start);
        committed.push(page);
      }
      pending.clear();
      [this.end, this.sum] = [position + frameBytes, sum];
    }
  }

  private add([first, second]: Sum, bytes: Buffer): Sum {
    const [words, isLittle] = [new DataView(bytes.buffer, bytes.byteOffset, bytes.length), !(this.header[3]! & 1)];
    for (let at = 0; at < bytes.length; at += 8) {
      first = (first + words.getInt32(at, isLittle) + second) | 0;
      second = (second + words.getInt32(at + 4, isLittle) + first) | 0;
    }
    return [first, second];
  }
}

const isSumAt = (bytes: Buffer, at: number, sum: Sum): boolean =>
  bytes.readInt32BE(at) === sum[0] && bytes.readInt32BE(at + 4) === sum[1];

function stampOf(fd: number): string {
  const { size, mtimeMs } = fstatSync(fd);
  return `${size}:${mtimeMs}`;
}

export class PageFile {
  private log = new LogIndex(Buffer.alloc(0));

  constructor(private readonly path: string) {}

  /** Undefined if the owner may have overwritten a page while `use` ran, whatever `use` returned or threw. */
  tryReading<Value>(use: (pages: Pages) => Value): { value: Value } | undefined {
    const main = openSync(this.path, 'r');
    let log: number | undefined;
    try {
      const stamp = stampOf(main);
      if (this.isBeingWritten()) return undefined;
      log = openIfThere(`${this.path}-wal`);
      const header = readAt(log, 0, LOG_HEADER_BYTES);
      if (!header.equals(this.log.header)) this.log = new LogIndex(header);
      this.log.catchUp(log);

      const fromMain = new Set<number>();
      // A checkpoint can only have brought pages of later commits into the main file.
      const isIntact = (): boolean =>
        !this.log.catchUp(log).some((page) => fromMain.has(page)) &&
        readAt(log, 0, LOG_HEADER_BYTES).equals(header) &&
        stampOf(main) === stamp &&
        !this.isBeingWritten();
      try {
        const value = use(this.pagesOf(main, log, fromMain));
        return isIntact() ? { value } : undefined;
      } catch (error) {
        if (isIntact()) throw error;
        return undefined;
      }
    } finally {
      closeSync(main);
      if (log !== undefined) closeSync(log);
    }
  }

  private pagesOf(main: number, log: number | undefined, fromMain: Set<number>): Pages {
    const read = (number: number, length: number): Buffer => {
      const position = this.log.positions.get(number);
      if (position === undefined) fromMain.add(number);
      const page = position === undefined ? readAt(main, (number - 1) * length, length) : readAt(log, position, length);
      if (number < 1 || page.length < length) throw new Error(`page ${number} is missing`);
      return page;
    };
    const header = read(1, HEADER_BYTES);
    if (header.toString('latin1', 0, 16) !== 'SQLite format 3\0') throw new Error('it is not a SQLite database');
    if (header.readUInt32BE(56) > 1) throw new Error('its text is not UTF-8');
    const size = header.readUInt16BE(16) === 1 ? 65_536 : header.readUInt16BE(16);
    if (size < 512) throw new Error('its header is damaged');
    const recent = new Map<number, Buffer>();
    function at(number: number): Buffer {
      if (recent.size >= CACHED_PAGES) recent.clear();
      if (!recent.has(number)) recent.set(number, read(number, size));
      return recent.get(number)!;
    }
    return { usable: size - header[20]!, at };
  }

  private isBeingWritten(): boolean {
    if (this.log.pageSize) return false;
    const journal = openIfThere(`${this.path}-journal`);
    if (journal === undefined) return false;
    try {
      return readAt(journal, 0, 8).toString('hex') === JOURNAL_MAGIC;
    } finally {
      closeSync(journal);
    }
  }
}
