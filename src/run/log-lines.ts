import { stripVTControlCharacters } from 'node:util';
import { linesIn, readBlocks } from './read-log.ts';

const LINE_CHARS = 1_000_000;

export interface Choice {
  first: number;
  last: number;
  grep?: string;
  encoding?: string;
}

/** Yields the chosen lines of a log, many at a time. */
export function* chooseLines(
  fd: number,
  { first, last, grep, encoding }: Choice,
): Generator<{ line: number; text: string }[]> {
  const matches = matcherOf(grep);
  let count = 0;
  for (const block of readBlocks(fd, { lineChars: LINE_CHARS, encoding })) {
    const chosen = linesIn(block).flatMap((text) =>
      ++count >= first && count <= last && matches(text) ? { line: count, text: text.replace(/\r$/, '') } : [],
    );
    if (chosen.length > 0) yield chosen;
    if (count >= last) return;
  }
}

/** People paste text such as `test_vat[JP-10.0]` as often as they write a pattern, so either reading matches. */
function matcherOf(grep: string | undefined): (line: string) => boolean {
  if (!grep) return () => true;
  const literal = grep.toLowerCase();
  let pattern: RegExp | undefined;
  try {
    pattern = new RegExp(grep, 'i');
  } catch {
    // It is plain text.
  }
  return (line) => {
    const text = stripVTControlCharacters(line);
    return text.toLowerCase().includes(literal) || Boolean(pattern?.test(text));
  };
}
