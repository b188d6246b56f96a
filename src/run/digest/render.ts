// Prints the lines that stay, and a mark with the log's line numbers for all that do not.
import { bytesOf, type Entry, isShown } from './entry.ts';
import { isBlank } from './line.ts';

const MAX_LABELS = 3;
/** Less is easier to read than its mark. */
const MIN_GAP_BYTES = 50;

export function render(entries: Entry[]): string {
  const output: string[] = [];
  let gap: Entry[] = [];
  let nextNumber = 1;

  function closeGap(before: number): void {
    if (before === nextNumber) return;
    const labels = [...new Set(gap.flatMap(({ label }) => label ?? []))];
    const reasons = labels.length > MAX_LABELS ? [...labels.slice(0, MAX_LABELS), '…'] : labels;
    const mark = `[… ${rangeOf(nextNumber, before - 1)}${reasons.length > 0 ? `: ${reasons.join(', ')}` : ''}]`;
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
