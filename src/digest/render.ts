// Prints the kept lines, and replaces each gap with a marker that gives its line numbers in the log.
import { bytesOf, type Entry, isBlank, isShown } from './line.ts';

const MAX_LABELS = 3;
const MAX_FILES = 60;
/** A shorter gap is printed, since it is easier to read than its marker. */
const MIN_GAP_BYTES = 50;

export function render(entries: Entry[]): string {
  const output: string[] = [];
  let gap: Entry[] = [];
  let nextNumber = 1;

  function closeGap(before: number): void {
    if (before === nextNumber) return;
    const labels = listOf(
      gap.map(({ label }) => label),
      MAX_LABELS,
    );
    const files = listOf(
      gap.map(({ file }) => file),
      MAX_FILES,
    );
    const mark = `[… ${rangeOf(nextNumber, before - 1)}${labels && `: ${labels}`}${files && `; in ${files}`}]`;
    const isWhole = gap.length === before - nextNumber && !gap.some(({ isCut }) => isCut);
    output.push(
      ...(isWhole && bytesOf(gap) <= Math.max(mark.length, MIN_GAP_BYTES) ? gap.map(({ text }) => text) : [mark]),
    );
  }

  for (const [index, entry] of entries.entries()) {
    if (!isShown(entry) || (isBlank(entry.text) && (gap.length > 0 || opensGap(entries[index + 1])))) {
      gap.push(entry);
      continue;
    }
    closeGap(entry.number);
    output.push(textOf(entry));
    [gap, nextNumber] = [[], (entry.through ?? entry.number) + 1];
  }
  const last = entries.at(-1);
  closeGap(last ? (last.through ?? last.number) + 1 : 1);
  return output.join('\n');
}

function listOf(names: (string | undefined)[], most: number): string {
  const distinct = [...new Set(names)].filter(Boolean);
  return [...distinct.slice(0, most), ...(distinct.length > most ? ['…'] : [])].join(', ');
}

function opensGap(entry: Entry | undefined): boolean {
  return entry !== undefined && !isShown(entry);
}

function textOf({ number, through, text, isCut }: Entry): string {
  if (through) return `[… ${rangeOf(number, through)}] ${text}`;
  return isCut ? `${text} [… line ${number} is cut]` : text;
}

function rangeOf(first: number, last: number): string {
  return first === last ? `line ${first}` : `lines ${first}:${last}`;
}
