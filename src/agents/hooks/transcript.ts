// Reads a host's own files, for what its hook payloads leave out: its transcript, and outputs that it has saved.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { LIMITS } from '../../protocol/limits.ts';
import { valueAt } from '../../system/config-files/format.ts';
import { parseJson } from '../../system/json.ts';

/** A record is nearly always in the first. One line can hold 80 KB of output, and those of parallel calls may follow. */
const TAIL_BYTES = [32 * 1024, 1024 * 1024];
/** Where a command that exited 0 would tell of a failure, as in `npm test | cat`. */
const PASSED_OUTPUT_BYTES = 20_000;

/** Empty if there is no such file. */
function readPart(file: unknown, maxBytes: number, part: 'start' | 'end'): Buffer {
  try {
    const stats = typeof file === 'string' ? statSync(file) : undefined;
    // Opening a pipe would wait for a writer.
    if (!stats?.isFile()) return Buffer.alloc(0);
    const bytes = Buffer.allocUnsafe(Math.min(stats.size, maxBytes));
    const fd = openSync(file as string, 'r');
    try {
      return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, part === 'end' ? stats.size - bytes.length : 0));
    } finally {
      closeSync(fd);
    }
  } catch {
    return Buffer.alloc(0);
  }
}

export const readHead = (file: unknown, maxBytes: number): Buffer => readPart(file, maxBytes, 'start');
export const readTail = (file: unknown, maxBytes: number): Buffer => readPart(file, maxBytes, 'end');

/** The records of JSON Lines that contain `marker`, the last first. No other line is decoded. */
export function* recordsWith(lines: Buffer, marker: string): Generator<unknown> {
  for (let found = lines.lastIndexOf(marker); found >= 0;) {
    const [start, end] = [lines.lastIndexOf('\n', found) + 1, lines.indexOf('\n', found)];
    yield parseJson(lines.toString('utf8', start, end < 0 ? lines.length : end));
    found = lines.subarray(0, start).lastIndexOf(marker);
  }
}

/** What `pick` gives for the last record that contains `marker` and that it accepts. */
export function findInTail<Found>(
  file: unknown,
  marker: string,
  pick: (record: unknown) => Found | false | undefined,
): Found | undefined {
  for (const maxBytes of TAIL_BYTES) {
    const tail = readTail(file, maxBytes);
    for (const record of recordsWith(tail, marker)) {
      const found = pick(record);
      if (found) return found;
    }
    if (tail.length < maxBytes) break;
  }
  return undefined;
}

/** The text in a message's content, without its thoughts and tool calls. */
export function textIn(content: unknown): string {
  const texts = Array.isArray(content)
    ? content.map((block) => !valueAt(block, ['thought']) && valueAt(block, ['text']))
    : [content];
  return texts
    .filter((text) => typeof text === 'string')
    .join('\n')
    .trim();
}

/** As much of a command's saved output as recall can use. */
export function readSavedOutput(file: unknown, hasPassed: boolean): string {
  if (hasPassed) return readTail(file, PASSED_OUTPUT_BYTES).toString();
  const tail = readTail(file, LIMITS.eventChars);
  if (tail.length < LIMITS.eventChars) return tail.toString();
  const half = LIMITS.eventChars / 2;
  return `${readHead(file, half)}\n${tail.subarray(half + 1)}`;
}
