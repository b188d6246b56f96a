// A filter ranks the lines that it recognises, and leaves the rest unmarked. It never writes the digest.

/** From the first to be shown to the last: a failure, what explains one, anything unknown, a warning, and known noise. */
export type Rank = 'headline' | 'detail' | 'plain' | 'minor' | 'noise';

export interface Mark {
  rank: Rank;
  /** What the noise is. */
  label?: string;
  /** The file that it is about, which the mark for the gap names. */
  file?: string;
  /** It may still be left out as one of many alike. */
  mayFold?: boolean;
  /** One line to stand for this and the following ones. */
  summary?: { text: string; lines: number };
}

/** By the index of the line. */
export type Marks = (Mark | undefined)[];

export interface Filter {
  /** It applies if the command line matches this, or any line of the output matches `content`. */
  command?: RegExp;
  content: RegExp;
  classify(lines: string[]): Marks;
}

export const HEADLINE: Mark = { rank: 'headline' };
export const DETAIL: Mark = { rank: 'detail' };
export const MINOR: Mark = { rank: 'minor' };
/** Not a failure, even if it holds an error word. */
export const ROUTINE: Mark = { rank: 'plain', mayFold: true };
/** A logged error, which may repeat thousands of times and be folded. A failed test is a HEADLINE, which never is. */
export const LOGGED_ERROR: Mark = { rank: 'headline', mayFold: true };

export function noise(label?: string): Mark {
  return { rank: 'noise', label };
}

export const PASSED = noise('passed');

export type Rule = [pattern: RegExp, mark: Mark];

/** Each line gets the mark of the first rule that it matches. */
export function byRules(rules: Rule[]): (lines: string[]) => Marks {
  return (lines) => lines.map((line) => rules.find(([pattern]) => pattern.test(line))?.[1]);
}

/** The index after the lines from `start` on that pass the test. */
export function endOfRun(lines: string[], start: number, belongs: (line: string, index: number) => boolean): number {
  let end = start;
  while (end < lines.length && belongs(lines[end]!, end)) end++;
  return end;
}

export function blankMarks(lines: string[]): Marks {
  return lines.map(() => undefined);
}
