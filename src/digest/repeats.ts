// Finds repetitive lines in unrecognised output by their form alone, so it works in any language. Lines of one template
// are compared word by word. If a position nearly always holds one of a few values, a line with a new value is kept.
import { countsOf, tally } from './counting.ts';
import { shapeOf } from './line.ts';

const SEPARATORS = /[\s,;=|"{}[\]()，：；、（）【】]+|(?<="):/;
const QUANTITY = /^\d+(?:\.\d+)?(?=[a-zµ%]{0,3}$)/i;

export interface Folding {
  /** Fewer lines than this are no template. */
  minLines: number;
  /** How many of a template's first and last lines stay in any case. */
  first: number;
  last: number;
}

interface Row {
  index: number;
  words: string[];
  shapes: string[];
}

/** The indexes, among those of `texts`, of the lines that can go. */
export function findRepeats(texts: Map<number, string>, folding: Folding): number[] {
  const { minLines } = folding;
  const rows = [...texts].map(([index, text]): Row => {
    const words = text.split(SEPARATORS).filter(Boolean).slice(0, 60);
    return { index, words, shapes: words.map(shapeOf) };
  });
  const frequency = countsOf(rows.flatMap(({ shapes }) => [...new Set(shapes)]));
  const templates = new Map<string, Row[]>();
  for (const row of rows) {
    const anchors = row.words.filter((word) => /^\p{L}+:?$/u.test(word) && frequency.get(word)! >= minLines);
    const key = [row.words.length, ...anchors.slice(0, 2)].join(' ');
    if (!templates.has(key)) templates.set(key, []);
    templates.get(key)!.push(row);
  }
  return [...templates.values()].flatMap((alike) => (alike.length < minLines ? [] : repeatsAmong(alike, folding)));
}

function repeatsAmong(rows: Row[], { first, last }: Folding): number[] {
  const width = rows[0]!.words.length;
  const columns = Array.from({ length: width }, (_, column) => rowsWithNewValues(rows, column)).filter(
    (news) => news !== undefined,
  );
  // Too little in common: prose, code or a list of names.
  if (columns.length < width / 3) return [];
  const news = new Set(columns.flat());
  return rows.slice(first, rows.length - last).flatMap((row) => (news.has(row) ? [] : row.index));
}

/** The rows that first show each value of this column. Undefined if its values vary freely, as names do. */
function rowsWithNewValues(rows: Row[], column: number): Row[] | undefined {
  const [words, shapes] = [rows.map((row) => row.words[column]!), rows.map((row) => row.shapes[column]!)];
  const values = shareOfCommonest(words, 5) >= 0.9 ? words : shareOfCommonest(shapes, 12) >= 0.6 ? shapes : undefined;
  if (!values) return undefined;
  const counts = countsOf(values);
  const outlier = outlierAmong(words);
  const count = tally();
  return rows.filter((_, index) => {
    const value = values[index]!;
    const isRare = counts.get(value)! <= Math.min(5, rows.length / 50);
    return count(value) === 1 || isRare || index === outlier;
  });
}

/** The place of the largest quantity, if it dwarfs the usual ones: the one request that took a minute. */
function outlierAmong(words: string[]): number | undefined {
  const quantities = words.map((word) => Number(QUANTITY.exec(word)?.[0] ?? 0));
  const sorted = quantities.toSorted((a, b) => a - b);
  const [usual, largest] = [sorted[Math.floor(sorted.length * 0.9)]!, sorted.at(-1)!];
  return usual > 0 && largest > 10 * usual ? quantities.indexOf(largest) : undefined;
}

function shareOfCommonest(values: string[], howMany: number): number {
  const commonest = [...countsOf(values).values()]
    .filter((count) => count >= 4)
    .toSorted((a, b) => b - a)
    .slice(0, howMany);
  return commonest.reduce((sum, count) => sum + count, 0) / values.length;
}
