import { BINARY } from './filters/binary.ts';
import type { Filter, Marks } from './filters/filter.ts';
import { FILTERS } from './filters/index.ts';
import { fitBudget } from './budget.ts';
import { looksLikeError } from './error-words.ts';
import { fold } from './fold.ts';
import { bytesOf, type Entry, isBlank, isShown, type Line, shorten } from './line.ts';
import { render } from './render.ts';

/** Up to here, output comes back whole. */
const SHORT_BYTES = 3000;
/** Filters see no more of a line, so that no pattern can take long over one. */
const FILTERED_CHARS = 900;
/** The last lines are always shown: they say how far a command got before it hung or crashed. */
const LAST_LINES = 2;

export function digestOf({ lines }: { lines: Line[] }, argv: string[], filters: Filter[] = FILTERS): string {
  if (bytesOf(lines) <= SHORT_BYTES) return render(toEntries(lines, []));
  const entries = rankLines(lines, argv.join(' '), filters);
  for (const entry of entries.filter(({ text }) => !isBlank(text)).slice(-LAST_LINES))
    if (entry.label !== BINARY.label)
      Object.assign(entry, { rank: isShown(entry) ? entry.rank : 'plain', isRankFinal: true });
  if (bytesOf(entries.filter(isShown)) > SHORT_BYTES) {
    fold(entries);
    fitBudget(entries);
  }
  return render(entries);
}

export function rankLines(lines: Line[], commandLine: string, filters = FILTERS): Entry[] {
  const texts = lines.map(({ text }) => shorten(text, FILTERED_CHARS));
  return toEntries(
    lines,
    filters.map((filter) => marksOf(filter, texts, commandLine)),
  );
}

function marksOf({ command, content, classify }: Filter, texts: string[], commandLine: string): Marks {
  try {
    return command?.test(commandLine) || texts.some((text) => content.test(text)) ? classify(texts) : [];
  } catch {
    // A filter that throws ranks nothing, so its lines are kept.
    return [];
  }
}

/** The first filter that marks a line decides its rank. */
function toEntries(lines: Line[], marksByFilter: Marks[]): Entry[] {
  const entries: Entry[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    const mark = marksByFilter.find((marks) => marks[index])?.[index];
    const {
      rank = looksLikeError(line.text) ? 'headline' : 'plain',
      label,
      file,
      mayFold = !mark,
      summary,
    } = mark ?? {};
    const entry: Entry = { ...line, rank, label, file, isRankFinal: !mayFold };
    if (summary) Object.assign(entry, { text: summary.text, through: lines[(index += summary.lines - 1)]!.number });
    entries.push(entry);
  }
  return entries;
}
