// Fits the digest into its size limit: errors outrank everything else, and the two ends outrank the middle.
import { countsOf, tally } from './counting.ts';
import { isWarning } from './error-words.ts';
import { bytesOf, type Entry, isBlank, isImportant, isShown, leaveOut, shapeOf, shortenToBytes } from './line.ts';

/** For lines of no known importance. */
const PLAIN_BYTES = 6000;
const ALL_BYTES = 16_000;
const STALE_BYTES = 2000;
const LINE_CHARS = { plain: 400, important: 1500 };
const MARK_BYTES = 30;
const EDGE_LINES = 8;
const FIRST_FAILURE_LINES = 40;
const DETAIL_LINES = 30;
const MAX_UNUSUAL_LINES = 30;

export function fitBudget(entries: Entry[]): void {
  const open = entries.filter(isShown);
  const fairBytes = PLAIN_BYTES / Math.max(1, open.filter(({ text }) => text.length > LINE_CHARS.plain).length);
  for (const entry of open) cut(entry, fairBytes);

  const chosen = new Set<number>();
  /** Takes what fits, in this order. Returns the bytes that it took. */
  function take(wanted: Entry[], room: number, { mayCut = false } = {}): number {
    let used = 0;
    for (const entry of wanted) {
      const { number } = entry;
      if (chosen.has(number)) continue;
      const overhead = 1 + (chosen.has(number - 1) || chosen.has(number + 1) ? 0 : MARK_BYTES);
      if (mayCut) cut(entry, Math.max(0, room - used - overhead));
      const cost = Buffer.byteLength(entry.text) + overhead;
      if (used + cost > room) break;
      used += cost;
      chosen.add(number);
    }
    return used;
  }

  const ranked = (rank: Entry['rank']): Entry[] => open.filter((entry) => entry.rank === rank);
  const written = open.filter(({ text }) => !isBlank(text));
  const headlines = variedFirst(endsFirst(ranked('headline')));
  let left = ALL_BYTES - take(written.slice(-EDGE_LINES).toReversed(), ALL_BYTES / 4);
  left -= take(written.slice(0, EDGE_LINES), ALL_BYTES / 8);
  left -= take(open.filter(isImportant).slice(0, FIRST_FAILURE_LINES), left / 3);
  left -= take(headlines, left * 0.7);
  const { fresh, stale } = fairDetails(open);
  left -= take(fresh, left);
  left -= take(headlines, left);
  // They cannot all be shown, so a few more copies of one trace would add nothing.
  left -= take(stale, bytesOf(stale) <= left ? left : Math.min(left, STALE_BYTES));

  const plain = ranked('plain');
  const warnings = variedFirst(plain.filter(({ text }) => isWarning(text)));
  left = Math.min(left, PLAIN_BYTES);
  left -= take(unusualLines(plain), left / 2);
  left -= take(warnings, left / 2);
  left -= take(ranked('minor'), left / 2);
  take([...endsFirst(plain), ...ranked('minor')], left, { mayCut: true });
  for (const entry of open)
    if (!chosen.has(entry.number)) leaveOut(entry, entry.rank === 'headline' ? 'more that may matter' : undefined);
}

function cut(entry: Entry, maxBytes: number): void {
  const text = shortenToBytes(entry.text, maxBytes, LINE_CHARS[isImportant(entry) ? 'important' : 'plain']);
  if (text !== entry.text) Object.assign(entry, { text, isCut: true });
}

function endsFirst(entries: Entry[]): Entry[] {
  return sortedBy(entries, (_, index) => Math.min(index, entries.length - 1 - index));
}

/** One of each form before a second of any. */
function variedFirst(entries: Entry[]): Entry[] {
  const count = tally();
  return sortedBy(entries, ({ text }) => count(shapeOf(text)));
}

/** Each headline's first lines before any one's later ones, the shortest first. `stale` are of forms seen before. */
function fairDetails(entries: Entry[]): Record<'fresh' | 'stale', Entry[]> {
  const blocks: Entry[][] = [[]];
  for (const entry of entries) {
    if (entry.rank === 'headline') blocks.push([]);
    if (entry.rank === 'detail') blocks.at(-1)!.push(entry);
  }
  const count = tally();
  const parts = blocks.flatMap((block) =>
    Array.from({ length: Math.ceil(block.length / DETAIL_LINES) }, (_, round) => {
      const lines = block.slice(round * DETAIL_LINES, (round + 1) * DETAIL_LINES);
      const news = lines.filter(({ text }) => count(shapeOf(text)) <= 2).length;
      return { lines, round, isStale: news < lines.length / 4 };
    }),
  );
  const sorted = parts.toSorted((a, b) => a.round - b.round || a.lines.length - b.lines.length);
  const linesOf = (wanted: boolean): Entry[] =>
    sorted.flatMap(({ lines, isStale }) => (isStale === wanted ? lines : []));
  return { fresh: linesOf(false), stale: linesOf(true) };
}

/** Lines that look like almost no other, in their script and punctuation. None if there are many, as in source code. */
function unusualLines(entries: Entry[]): Entry[] {
  const looks = entries.map(({ text }) => {
    const scripts = shapeOf(text)
      .replace(/[a-z]+/gi, 'a')
      .replace(/(?!a)\p{L}+/gu, '文');
    return [...new Set(scripts)].toSorted().join('');
  });
  const counts = countsOf(looks);
  const odd = entries.filter((_, index) => counts.get(looks[index]!)! <= 3);
  return odd.length <= MAX_UNUSUAL_LINES ? odd : [];
}

function sortedBy(entries: Entry[], keyOf: (entry: Entry, index: number) => number): Entry[] {
  return entries
    .map((entry, index) => ({ entry, key: keyOf(entry, index) }))
    .toSorted((a, b) => a.key - b.key)
    .map(({ entry }) => entry);
}
