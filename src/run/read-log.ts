// Reads a log of any size in bounded memory. Lines end at line feeds alone, so their numbers are those of grep and sed.
import { fstatSync, readSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

const CHUNK_BYTES = 128 * 1024;

export interface Reading {
  /** Of a line that is more than twice as long, only so many characters at each end are read. */
  lineEndChars: number;
  encoding?: string;
}

/** Yields whole lines, many at a time, each with its line feed. Returns the size of the whole text. */
export function* readBlocks(
  fd: number,
  { lineEndChars, encoding }: Reading,
): Generator<string, { bytes: number; chars: number }> {
  // What a process adds from now on is not waited for.
  const { size } = fstatSync(fd);
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let [bytes, chars, pending] = [0, 0, ''];
  for (let isLast = false; !isLast;) {
    const chunk = buffer.subarray(0, readSync(fd, buffer, 0, Math.min(CHUNK_BYTES, size - bytes), bytes));
    bytes += chunk.length;
    isLast = bytes === size || chunk.length === 0;
    decoder ??= new TextDecoder(encoding ?? getBOMEncoding(chunk) ?? 'utf-8');
    const text = decoder.decode(chunk, { stream: !isLast });
    chars += text.length;
    const end = text.lastIndexOf('\n') + 1;
    if (end > 0) yield pending + text.slice(0, end);
    pending = end > 0 ? text.slice(end) : pending + text;
    if (pending.length > 2 * lineEndChars)
      pending = `${pending.slice(0, lineEndChars)} […] ${pending.slice(-lineEndChars)}`;
  }
  if (pending !== '') yield `${pending}\n`;
  return { bytes, chars };
}

export function linesIn(block: string): string[] {
  return block.slice(0, -1).split('\n');
}
