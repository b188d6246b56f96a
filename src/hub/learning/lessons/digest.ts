// The part of a past session that one call of a model reads.
import type { EntryKind, SessionText } from '../../../protocol/history.ts';
import { groupBy } from '../../../system/collections.ts';
import { fingerprint } from '../../../system/hash.ts';
import type { Actor } from '../../accounts/actor.ts';
import { readPastSession } from '../../memory/history/read.ts';
import type { SessionRow } from '../../memory/history/rows.ts';
import { element, estimateTokens } from './prompt.ts';

/** Small enough for a local model's context, and for a failure to cost little. */
export const PART_TOKENS = 10_000;
const READ_CHARS = 200_000;

/** How many entries of a kind one turn keeps, the last ones, and how many characters of each. */
const KEPT: Record<EntryKind, { tag: string; count: number; chars: number }> = {
  asked: { tag: 'user', count: 4, chars: 2500 },
  planned: { tag: 'plan', count: 1, chars: 3000 },
  said: { tag: 'agent', count: 2, chars: 2000 },
  fixed: { tag: 'fix', count: 4, chars: 1200 },
  concluded: { tag: 'agent', count: 1, chars: 3000 },
};

export interface Part extends Pick<SessionText, 'entries' | 'files'> {
  digest: string;
  to_turn: number;
  hash: string;
}

/** Whole turns from `from_turn` on, and at least one. */
export async function readPart(
  actor: Actor,
  { agent, session_id }: Pick<SessionRow, 'agent' | 'session_id'>,
  { from_turn, to_turn = Infinity, tokens = Infinity }: { from_turn: number; to_turn?: number; tokens?: number },
): Promise<Part> {
  const read = await readPastSession(actor, { agent, session_id, from_turn, max_chars: READ_CHARS });
  let end = Math.min(to_turn, read.next_turn ?? read.turns);
  const texts: string[] = [];
  for (const [turn, entries] of groupBy(read.entries, (entry) => entry.turn)) {
    const text = digestOfTurn(entries);
    tokens -= estimateTokens(text);
    if (tokens < 0 && texts.length > 0) end = Math.min(end, turn);
    if (turn >= end) break;
    texts.push(text);
  }
  const digest = texts.join('\n');
  const entries = read.entries.filter(({ turn }) => turn < end);
  return { digest, entries, files: read.files, to_turn: end, hash: fingerprint(digest) };
}

function digestOfTurn(entries: SessionText['entries']): string {
  const kept = new Set(
    [...groupBy(entries, ({ kind }) => kind)].flatMap(([kind, alike]) => alike.slice(-KEPT[kind].count)),
  );
  return entries
    .filter((entry) => kept.has(entry))
    .map(({ kind, text }) => element(KEPT[kind].tag, shortened(text, KEPT[kind].chars)))
    .join('\n');
}

/** The gap is marked, so that no quote spans it. */
export function shortened(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return `${text.slice(0, maxChars / 2)}\n[…]\n${text.slice(-maxChars / 2)}`.toWellFormed();
}
