// What a correction is about: a prompt, an error, or the file or command that notes are tied to. None is kept as text.
import { LIMITS } from '../../../protocol/limits.ts';
import type { Phase } from '../../../protocol/recall.ts';
import { clipMiddle, oneLine } from '../../../protocol/text.ts';
import { fingerprint } from '../../../system/hash.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Row } from '../../db/tables.ts';
import { errorKeysOf } from '../../text/error-keys.ts';
import { type WordPrints, wordPrintsOf } from '../../text/word-prints.ts';
import type { QueryMeaning } from '../meaning/meaning.ts';

/** A hook embeds only a prompt's start, and two long prompts may start alike. */
const EMBEDDED_BYTES = 300;

export interface Subject {
  phase: Phase;
  /** Two subjects that share one are the same. */
  keys: string[];
  /** With these, one that is merely close counts too. */
  words?: WordPrints;
  vector?: Float32Array;
}

export function isByTie(phase: string): boolean {
  return phase === 'file' || phase === 'command';
}

/** `text` is a prompt, an error, or a tie's name. An error is the same wherever its numbers have moved. */
export function keyOf({ user }: Actor, phase: Phase, text: string): string {
  const kept = oneLine(clipMiddle(text, LIMITS.loggedPromptChars)).toLowerCase();
  return fingerprint(`${user.id} ${phase === 'error' ? (errorKeysOf(text)[0] ?? kept.replace(/\d+/g, '')) : kept}`);
}

export function subjectOfPrompt(actor: Actor, text: string, meaning?: QueryMeaning): Subject {
  return {
    phase: 'prompt',
    keys: [keyOf(actor, 'prompt', text)],
    words: wordPrintsOf(clipMiddle(text, LIMITS.loggedPromptChars), actor.user.id),
    vector: Buffer.byteLength(text) <= EMBEDDED_BYTES ? meaning?.vector : undefined,
  };
}

/** `ties` are the names that its hits were tied by. None for an entry from before the log had keys. */
export function keysOfEntry(actor: Actor, { phase, prompt, subject_key }: Row<'recalls'>, ties: string[]): string[] {
  if (subject_key) return [subject_key];
  const texts = isByTie(phase) ? ties : [prompt].filter(Boolean);
  return [...new Set(texts)].map((text) => keyOf(actor, phase as Phase, text));
}

export function isSame(correction: Pick<Row<'corrections'>, 'phase' | 'keys'>, { phase, keys }: Subject): boolean {
  return correction.phase === phase && keys.some((key) => correction.keys.includes(key));
}
