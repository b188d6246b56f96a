// A line of output as a terminal would show it, shortened if need be, and its rank in the digest.
import { stripVTControlCharacters } from 'node:util';
import type { Rank } from './filters/filter.ts';
import { indexOfErrorWord, looksLikeError } from './error-words.ts';

const MAX_LINE_CHARS = 6000;
// oxlint-disable-next-line no-control-regex
const BACK_TO_START = /\r|\u001B\[[01]?G/;
const PROGRESS = /\d ?%|\d\/\d|[#=█━.-]{5}|\d ?[kMG]i?B|^\W*$|^[\u2800-\u28FF|/\\-] /;

export interface Line {
  /** In the log, from 1. */
  number: number;
  text: string;
  /** Part of it is only in the log. */
  isCut: boolean;
}

export function toLine(raw: string, number: number): Line {
  const states = raw.split(BACK_TO_START).map(stripVTControlCharacters).filter(Boolean);
  const lasting = states.filter((state, index) => index === states.length - 1 || !isRedrawn(state, states[index + 1]!));
  const whole = lasting.join(' ⏎ ');
  // The clone frees the block that the line was sliced from.
  const text = structuredClone(shorten(whole, MAX_LINE_CHARS).replace(/[^\P{Cc}\t]/gu, pictureOf));
  return { number, text, isCut: lasting.length < states.length || whole.length > MAX_LINE_CHARS };
}

function isRedrawn(state: string, next: string): boolean {
  return shapeOf(state) === shapeOf(next) || (PROGRESS.test(state) && !looksLikeError(state));
}

function pictureOf(control: string): string {
  return control < ' ' ? String.fromCharCode(0x2400 + control.charCodeAt(0)) : '␦';
}

/** Keeps both ends, and the first error word between them. */
export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const third = Math.floor(maxChars / 3) - 4;
  const errorAt = indexOfErrorWord(text.slice(third, -third));
  const from = third + Math.max(0, errorAt - Math.floor(third / 3));
  const to = Math.min(from + third, text.length - third);
  const [start, middle, end] = [text.slice(0, third), text.slice(from, to), text.slice(-third)];
  const joined = start + (from > third ? ' […] ' : '') + middle + (to < text.length - third ? ' […] ' : '') + end;
  // A cut may fall inside a surrogate pair.
  return joined.replace(/\p{Cs}/gu, '');
}

/** The budget counts bytes, of which a Chinese character has three. Keeps at least `minChars`. */
export function shortenToBytes(text: string, maxBytes: number, minChars: number): string {
  let short = text;
  for (let chars = text.length; Buffer.byteLength(short) > maxBytes && chars > minChars;) {
    chars = Math.max(minChars, Math.floor((chars * maxBytes) / Buffer.byteLength(short)));
    short = shorten(text, chars);
  }
  return short;
}

/** The same for texts that differ only in numbers and ids. */
export function shapeOf(text: string): string {
  return text.replace(/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?:0x)?[\da-f]{7,}\b|\d+(?:\.\d+)*/gi, '0');
}

export function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

export function isBlank(text: string): boolean {
  return text.trim() === '';
}

/** A line with its rank, which decides whether the digest shows it. */
export interface Entry extends Line {
  rank: Rank;
  /** Why it is left out, for the mark that takes its place. */
  label?: string;
  file?: string;
  /** The last line that it stands for, if it sums up several. */
  through?: number;
  /** A filter ranked it, so folding must not drop it. */
  isRankFinal: boolean;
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
