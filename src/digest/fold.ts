// Ranks the lines that no filter recognised: error lines and their context go up, and long runs of repeats are dropped.
import { type Entry, indentOf, isBlank, isShown, leaveOut } from './line.ts';
import { findRepeats, type Folding } from './repeats.ts';

const ORDINARY: Folding = { minLines: 12, first: 2, last: 0 };
const FAILURES: Folding = { minLines: 25, first: 7, last: 3 };
const CONTEXT = { before: 2, after: 3, indentedAfter: 40 };
/** Leaving out less would only break up what is being read. */
const MIN_STRETCH = 4;

export function fold(entries: Entry[]): void {
  const repeatsOf = (rank: Entry['rank'], folding: Folding): number[] => {
    const open = [...entries.entries()].filter(
      ([, entry]) => entry.rank === rank && !entry.isRankFinal && !isBlank(entry.text),
    );
    return findRepeats(new Map(open.map(([index, { text }]) => [index, text])), folding);
  };
  const repeats = new Set([...repeatsOf('plain', ORDINARY), ...repeatsOf('headline', FAILURES)]);

  // A repeat beside a failure may be what explains it, unless the very same line has been shown.
  const seen = new Set<string>();
  const isCopy = entries.map(({ text, rank }) => rank !== 'noise' && seen.size === seen.add(text).size);
  const context = new Set(
    entries.flatMap(({ rank }, index) =>
      rank === 'headline' && !repeats.has(index) && !isCopy[index] ? contextOf(entries, index) : [],
    ),
  );
  for (const index of context) if (entries[index]?.rank === 'plain') entries[index].rank = 'detail';
  const canGo = ({ isRankFinal }: Entry, index: number): boolean =>
    !isRankFinal && !context.has(index) && (isCopy[index]! || repeats.has(index));

  let stretch: Entry[] = [];
  const endStretch = (): void => {
    const hasNoise = stretch.some((entry) => !isShown(entry));
    if (hasNoise || stretch.filter(({ text }) => !isBlank(text)).length >= MIN_STRETCH)
      for (const entry of stretch.filter(isShown)) leaveOut(entry, labelOf(entry));
    stretch = [];
  };
  for (const [index, entry] of entries.entries()) {
    if (!isShown(entry) || isBlank(entry.text) || canGo(entry, index)) stretch.push(entry);
    else endStretch();
  }
  endStretch();
}

function labelOf({ text, rank }: Entry): string | undefined {
  if (isBlank(text)) return undefined;
  return rank === 'headline' ? 'like earlier lines that say something failed' : 'like earlier lines';
}

/** The lines around a headline, with all that is indented under it or under the lines that follow. */
function contextOf(entries: Entry[], index: number): number[] {
  const indexes = Array.from({ length: CONTEXT.before }, (_, back) => index - back - 1);
  const indent = indentOf(entries[index]!.text);
  let unindented = 0;
  for (let next = index + 1; next < entries.length && next <= index + CONTEXT.indentedAfter; next++) {
    const { text, rank } = entries[next]!;
    if (rank === 'headline' || (!isBlank(text) && indentOf(text) <= indent && ++unindented > CONTEXT.after)) break;
    indexes.push(next);
  }
  return indexes;
}
