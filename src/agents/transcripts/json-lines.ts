// Streams the records of a JSON Lines file of any size, which its writer may still be adding to.
import { createReadStream } from 'node:fs';
import { parseJson } from '../../system/json.ts';

const CHUNK_BYTES = 1024 * 1024;
/** Only an image or a runaway output is longer. */
const MAX_LINE_BYTES = 16 * 1024 * 1024;
const LINE_FEED = 0x0a;

export interface Line {
  /** Undefined if the line is not JSON, or too long. */
  record: unknown;
  /** Of its first byte. */
  offset: number;
}

/** `isWanted` sees a line's bytes, so that most of a transcript is never decoded. */
export async function* jsonLines(
  source: string | AsyncIterable<Buffer>,
  { offset = 0, isWanted }: { offset?: number; isWanted?(line: Buffer): boolean } = {},
): AsyncGenerator<Line> {
  const chunks: AsyncIterable<Buffer> =
    typeof source === 'string' ? createReadStream(source, { start: offset, highWaterMark: CHUNK_BYTES }) : source;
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
    const text = isWanted?.(bytes) === false ? '' : bytes.toString().trim();
    return text ? { record: parseJson(text), offset: start } : undefined;
  }

  for await (const chunk of chunks) {
    let from = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; from = end + 1, end = chunk.indexOf(LINE_FEED, from)) {
      add(chunk.subarray(from, end));
      const line = take();
      if (line) yield line;
    }
    if (from < chunk.length) add(chunk.subarray(from));
  }
  const last = take();
  if (last) yield last;
}
