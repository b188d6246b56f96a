// The lines that a digest is made from: all of an ordinary log, and a bounded choice from a huge one.
import { linesIn, readBlocks } from './read-log.ts';
import { looksLikeError } from '../digest/error-words.ts';
import { type Line, toLine } from '../digest/line.ts';

const SLOTS = 2 ** 24;
const FNV_PRIME = 0x01000193;

/** Counts lines that differ only in their words with digits. It sees gigabytes, so it hashes in place and keeps no text. */
class ShapeCounter {
  private counts?: Uint8ClampedArray;

  /** `text[end]` is the line feed. Returns how many such lines there have been, up to 255. */
  add(text: string, start: number, end: number): number {
    let hash = 0;
    let word = 0;
    let wordStart = start;
    let hasDigit = false;
    for (let index = start; index <= end; index++) {
      const code = text.charCodeAt(index);
      const letter = code | 0x20;
      if (code >= 48 && code <= 57) hasDigit = true;
      else if (letter >= 97 && letter <= 122) word = Math.imul(word ^ code, FNV_PRIME);
      else {
        // The first of three digits tells a status 500 from a 200.
        if (hasDigit) word = index - wordStart === 3 ? text.charCodeAt(wordStart) : 0;
        hash = Math.imul(hash ^ word ^ code, FNV_PRIME);
        word = 0;
        wordStart = index + 1;
        hasDigit = false;
      }
    }
    const counts = (this.counts ??= new Uint8ClampedArray(SLOTS));
    const slot = (hash ^ (hash >>> 24)) & (SLOTS - 1);
    return ++counts[slot]!;
  }
}

const LINE_CHARS = 32_000;
const TAIL_BLOCKS = 10;
const TAIL_LINES = 3000;
const EXAMPLES_OF_A_SHAPE = 3;
const LINES_AFTER_ERROR = 15;

export interface Sample {
  lines: Line[];
  bytes: number;
  chars: number;
  /** Some bytes were no text in the encoding that they were read in. */
  isGarbled: boolean;
}

/** A budget of lines and characters. */
class Quota {
  constructor(
    private lines: number,
    private chars: number,
  ) {}

  get isOpen(): boolean {
    return this.lines > 0 && this.chars > 0;
  }

  spend(line: Line): Line {
    this.lines--;
    this.chars -= line.text.length;
    return line;
  }
}

export function readSample(fd: number): Sample {
  const [head, rare, errors] = [new Quota(10_000, 1e6), new Quota(3000, 4e5), new Quota(3000, 4e5)];
  const lines = new Map<number, Line>();
  const shapes = new ShapeCounter();
  let [count, contextLeft] = [0, 0];
  let lastBlocks: string[] = [];

  const blocks = readBlocks(fd, { lineChars: LINE_CHARS });
  let next = blocks.next();
  for (; !next.done; next = blocks.next()) {
    const block = next.value;
    lastBlocks = [...lastBlocks.slice(-TAIL_BLOCKS + 1), block];
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf('\n', start);
      count++;
      let quota = head.isOpen ? head : undefined;
      if (!quota) {
        const isRare = shapes.add(block, start, end) <= EXAMPLES_OF_A_SHAPE;
        // Colours would hide where a word starts.
        if (isRare && errors.isOpen && looksLikeError(block.slice(start, end).replace(/\[[\d;]*m/g, '')))
          contextLeft = LINES_AFTER_ERROR;
        quota = contextLeft > 0 ? (contextLeft--, errors) : isRare ? rare : undefined;
      }
      if (quota?.isOpen) lines.set(count, quota.spend(toLine(block.slice(start, end), count)));
    }
  }

  const tail = lastBlocks.flatMap(linesIn).slice(-TAIL_LINES);
  for (const [index, raw] of tail.entries()) {
    const number = count - tail.length + index + 1;
    if (!lines.has(number)) lines.set(number, toLine(raw, number));
  }
  const sorted = [...lines.values()].toSorted((a, b) => a.number - b.number);
  return { lines: sorted, ...next.value, isGarbled: sorted.some(({ text }) => text.includes('\uFFFD')) };
}
