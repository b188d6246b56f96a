// Reads a log of any size in bounded memory. Lines end at line feeds alone, so their numbers are those of grep and sed.
import { fstatSync, readSync } from 'node:fs';
import { shorten } from '../digest/line.ts';
import { encodingOf } from './encoding.ts';

const CHUNK_BYTES = 32 * 1024;

export interface Reading {
  /** A line may be shortened to this. */
  lineChars: number;
  encoding?: string;
}

/** Yields whole lines, many at a time, each with its line feed. Returns the size of the whole text. */
export function* readBlocks(
  fd: number,
  { lineChars, encoding }: Reading,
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
    decoder ??= new TextDecoder(encoding ?? encodingOf(chunk));
    const text = decoder.decode(chunk, { stream: !isLast });
    chars += text.length;
    const end = text.lastIndexOf('\n') + 1;
    if (end > 0) yield pending + text.slice(0, end);
    pending = end > 0 ? text.slice(end) : pending + text;
    if (pending.length > 2 * lineChars) pending = shorten(pending, lineChars);
  }
  if (pending !== '') yield `${pending}\n`;
  return { bytes, chars };
}

export function linesIn(block: string): string[] {
  return block.slice(0, -1).split('\n');
}
