import type { Rank } from '../filters/filter.ts';
import type { Line } from './line.ts';

/** A line on its way into the digest, or out of it. */
export interface Entry extends Line {
  rank: Rank;
  /** Why it is left out, for the mark that takes its place. */
  label?: string;
  file?: string;
  /** The last line that it stands for, if it sums up several. */
  through?: number;
  /** A filter has ranked it, and knows better than its form. */
  isSettled: boolean;
}

export function isShown({ rank }: Entry): boolean {
  return rank !== 'noise';
}

export function isImportant({ rank }: Entry): boolean {
  return rank === 'headline' || rank === 'detail';
}

export function bytesOf(entries: { text: string }[]): number {
  return entries.reduce((sum, { text }) => sum + Buffer.byteLength(text) + 1, 0);
}

export function leaveOut(entry: Entry, label?: string): void {
  Object.assign(entry, { rank: 'noise', label });
}
