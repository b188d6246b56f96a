// Turns the fields of a host's records, which may hold anything, into events.
import { attempt } from 'es-toolkit';
import { isTable, type Table } from '../../system/config-files/format.ts';
import { readText } from '../../system/files.ts';
import { parseJson } from '../../system/json.ts';
import { asText, type ToolTable } from '../hooks/payload.ts';
import { touchedFiles } from '../hooks/touched-files.ts';
import { textIn } from '../hooks/transcript.ts';
import type { RawOutcome } from '../host.ts';
import type { TranscriptEvent } from './transcript.ts';

const HEAD_BYTES = 256;

export const SKIPPED: TranscriptEvent[] = [{ kind: 'skipped' }];

export const tableOf = (value: unknown): Table => (isTable(value) ? value : {});
export const tablesIn = (value: unknown): Table[] => (Array.isArray(value) ? value.filter(isTable) : []);
export const wordsIn = (text: string): Set<unknown> => new Set(text.split(/\s+/));

/** For a field or a column that may hold JSON as text. */
export const decoded = (value: unknown): unknown =>
  typeof value === 'string' || Buffer.isBuffer(value) ? parseJson(value.toString()) : value;

/** Enough of a line to tell its type without decoding it. */
export const headOf = (line: Buffer): string => line.toString('latin1', 0, HEAD_BYTES);

/** For a small file beside a transcript, which the session can do without. */
export const textOfFile = (file: string): string => attempt(() => readText(file))[1]?.trim() ?? '';

/** From milliseconds or a date's text. */
export function timeOf(value: unknown): string | undefined {
  const date = typeof value === 'string' || typeof value === 'number' ? new Date(value) : undefined;
  return date && date.getTime() > 0 ? date.toISOString() : undefined;
}

export function said(kind: 'plan' | 'message', content: unknown, at?: string): TranscriptEvent[] {
  const text = textIn(content);
  return text ? [{ kind, text, at }] : [];
}

export function asked(content: unknown, at?: string, offset?: number): TranscriptEvent[] {
  const text = textIn(content);
  return text ? [{ kind: 'prompt', text, at, offset }] : [];
}

/** A to-do list, whose items have their text under `field`. */
export function planned(items: unknown, field: string, at?: string): TranscriptEvent[] {
  const steps = tablesIn(items).flatMap((item) => asText(item[field]) ?? []);
  return said('plan', steps.map((step) => `- ${step}`).join('\n'), at);
}

export function ran(command: unknown, { exit_code, output }: RawOutcome, at?: string): TranscriptEvent[] {
  if (typeof command !== 'string' || !command) return [];
  const code = Number.isSafeInteger(exit_code) ? Number(exit_code) : undefined;
  return [{ kind: 'command', command, exit_code: code, output: asText(asText(output)?.trimEnd()), at }];
}

export const touched = (paths: unknown[], access: 'read' | 'edit', at?: string): TranscriptEvent[] =>
  paths.flatMap((path) => asText(path) ?? []).map((path) => ({ kind: 'file', path, access, at }));

/** A tool call that has ended. A file tool that `failed` touched nothing. */
export function used(
  use: ToolTable[string] | undefined,
  input: unknown,
  outcome: RawOutcome & { failed?: boolean },
  at?: string,
): TranscriptEvent[] {
  if (use === 'shell') return ran(tableOf(input).command, outcome, at);
  return use && !outcome.failed ? touched(touchedFiles(input), use, at) : [];
}

/** Without the elements of these names that it starts with. Later ones may be the user's own words. */
export function withoutLeading(text: string, names: Set<unknown>): string {
  for (;;) {
    text = text.trimStart();
    const name = /^<([\w-]+)[\s>]/.exec(text)?.[1];
    const end = names.has(name) ? text.indexOf(`</${name}>`) : -1;
    if (end < 0) return text;
    text = text.slice(end + `</${name}>`.length);
  }
}
