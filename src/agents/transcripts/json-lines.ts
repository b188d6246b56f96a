// Streams the records of a JSON Lines file of any size, which its writer may still be adding to.
import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { parseJson } from '../../system/json.ts';

/** A caller often wants only the first record. */
const FIRST_CHUNK_BYTES = 32 * 1024;
const CHUNK_BYTES = 256 * 1024;
/** Only an image or a runaway output is longer. */
const MAX_LINE_BYTES = 16 * 1024 * 1024;
const LINE_FEED = 0x0a;

export interface Line {
  /** Undefined if the line is not JSON, or too long. */
  record: unknown;
  /** Of its first byte. */
  offset: number;
}

/** These see a line's bytes, so that most of a transcript is never decoded. */
interface Shortcuts {
  isWanted?(line: Buffer): boolean;
  /** A record with all that is needed of the line, if that can be told without parsing it. */
  skim?(line: Buffer): object | undefined;
}

export async function* jsonLines(
  source: string | AsyncIterable<Buffer>,
  { offset = 0, isWanted, skim }: Shortcuts & { offset?: number } = {},
): AsyncGenerator<Line> {
  const chunks = typeof source === 'string' ? chunksOf(source, offset) : source;
  let [parts, length] = [[] as Buffer[], 0];
  function add(part: Buffer): void {
    length += part.length;
    if (length > MAX_LINE_BYTES) parts = [];
    else parts.push(part);
  }
  function take(): Line | undefined {
    const [bytes, start, isTooLong] = [
      parts.length === 1 ? parts[0]! : Buffer.concat(parts),
      offset,
      length > MAX_LINE_BYTES,
    ];
    [parts, offset, length] = [[], offset + length + 1, 0];
    if (isTooLong) return { record: undefined, offset: start };
    if (isWanted?.(bytes) === false) return undefined;
    const skimmed = skim?.(bytes);
    if (skimmed) return { record: skimmed, offset: start };
    const text = bytes.toString().trim();
    return text ? { record: parseJson(text), offset: start } : undefined;
  }

  for await (const chunk of chunks) {
    let from = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; from = end + 1, end = chunk.indexOf(LINE_FEED, from)) {
      add(chunk.subarray(from, end));
      const line = take();
      if (line) yield line;
    }
    if (from < chunk.length) add(Buffer.from(chunk.subarray(from)));
  }
  const last = take();
  if (last) yield last;
}

/** Each chunk overwrites the one before: new ones would pile up faster than they are collected. */
async function* chunksOf(file: string, start: number): AsyncGenerator<Buffer> {
  const [buffer, descriptor] = [Buffer.allocUnsafe(CHUNK_BYTES), openSync(file, 'r')];
  try {
    for (let position = start; ; await setImmediate()) {
      const length = readSync(descriptor, buffer, 0, position === start ? FIRST_CHUNK_BYTES : CHUNK_BYTES, position);
      if (length === 0) return;
      position += length;
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}
