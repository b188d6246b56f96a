// How a past session is cut into passages. A passage's id holds its session's number, so postings need no lookup.
import type { Entry, Turn } from '../../../protocol/history.ts';
import { withoutInjectedText } from '../../../protocol/injected.ts';
import { withoutPrivateText } from '../../../protocol/private-text.ts';
import { clipBytes, oneLine } from '../../../protocol/text.ts';
import { fingerprint } from '../../../system/hash.ts';
import type { Row } from '../../db/tables.ts';
import { withoutSecrets } from '../../text/clean.ts';
import { cutEvenly } from '../../text/documents/sections.ts';

/** About 40 MB of text. A session keeps no more. */
export const MAX_PASSAGES = 2 ** 16;
/** In bytes, since those make about as many tokens in Chinese as in English. */
const PASSAGE_BYTES = 800;
const FIX_BYTES = { command: 200, error: 600, remedy: 700 };

export type PastPassage = Row<'past_passages'>;

export const passageId = (session: number, position: number): number => session * MAX_PASSAGES + position;
export const sessionOf = (id: number): number => Math.floor(id / MAX_PASSAGES);

export function cleaned(text: string): string {
  return withoutSecrets(withoutInjectedText(withoutPrivateText(text)))
    .replaceAll('\0', '')
    .trim();
}

/** Neighbours of one turn and kind, joined, are the text again. */
export function passagesOfTurn({ at, entries }: Turn, turn: number): Omit<PastPassage, 'id'>[] {
  const runs: Pick<PastPassage, 'kind' | 'text'>[] = [];
  for (const entry of entries) {
    const [{ kind }, text, last] = [entry, textOf(entry), runs.at(-1)];
    if (!text) continue;
    if (last?.kind === kind && kind !== 'fixed') last.text += `\n\n${text}`;
    else runs.push({ kind, text });
  }
  const time = new Date(at).toISOString();
  return runs.flatMap(({ kind, text: whole }) =>
    (kind === 'fixed' ? [whole] : piecesOf(whole)).map((text) => ({
      turn,
      at: time,
      kind,
      hash: fingerprint(`${turn} ${kind} ${text}`),
      text,
    })),
  );
}

/** Of about one size, so that no short rest costs a vector. */
function piecesOf(text: string): string[] {
  const count = Math.ceil(Buffer.byteLength(text) / PASSAGE_BYTES);
  const maxChars = Math.ceil((1.2 * text.length) / count);
  return cutEvenly(text, { start: 0, end: text.length, heading: '' }, maxChars).map(({ start, end }) =>
    text.slice(start, end),
  );
}

function textOf(entry: Entry): string {
  if (entry.kind !== 'fixed') return cleaned(entry.text);
  const [command, error, remedy] = (['command', 'error', 'remedy'] as const).map((part) =>
    clipBytes(cleaned(entry[part]).replace(/\n\s+/g, '\n'), FIX_BYTES[part]),
  );
  return error && remedy ? `\`${oneLine(command!)}\` failed:\n${error}\n\n${remedy}` : '';
}

/** Of a passage of the kind `fixed`. */
export function partsOfFix(text: string): { error: string; remedy: string } {
  const gap = text.indexOf('\n\n');
  return { error: text.slice(text.indexOf('\n') + 1, gap), remedy: text.slice(gap + 2) };
}
