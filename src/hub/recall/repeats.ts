// Nothing is injected twice into one context.
import type { Corrected, Verdict } from '../../protocol/recall.ts';
import { type Actor, transactOwn } from '../accounts/actor.ts';
import type { Candidate } from './candidates.ts';
import { injectedOf } from './log.ts';
import { markShown, shownAmong } from './shown.ts';

export interface Hit {
  verdict: Verdict;
  corrected?: Corrected;
  shownKey: string;
  /** The shown keys of its near-duplicates. */
  twinKeys?: string[];
}

/** Changes the verdict on each text that the session has seen, in these words or others, or that a better hit has too. */
export async function markRepeats(
  actor: Actor,
  hits: Hit[],
  sessionId?: string,
  justShown: string[] = [],
): Promise<void> {
  const passed = injectedOf(hits);
  const keys = passed.map(({ shownKey }) => shownKey);
  const wanted = [...keys, ...passed.flatMap(({ twinKeys = [] }) => twinKeys)];
  const before = new Set([...justShown, ...(await shownAmong(actor, sessionId, wanted))]);
  const shown = new Set(before);
  for (const [index, key] of keys.entries()) {
    const hit = passed[index]!;
    if (shown.has(key) || hit.twinKeys?.some((twin) => before.has(twin))) hit.verdict = 'already_shown';
    shown.add(key);
  }
}

/** An agent runs tools in parallel, so their hooks take each text at once. If the store cannot be written, all get it. */
export async function claim(actor: Actor, hits: Hit[], context?: string): Promise<void> {
  const passed = injectedOf(hits);
  if (passed.length === 0) return;
  const keys = passed.map(({ shownKey }) => shownKey);
  const claimed = await transactOwn(actor, (tx) => markShown(tx, context, keys)).catch(() => keys);
  for (const [index, key] of keys.entries()) if (!claimed.includes(key)) passed[index]!.verdict = 'already_shown';
}

/** A note counts as shown whole, a document passage by passage. */
export function shownKeyOf({ memory, passage }: Candidate): string {
  return memory.document_format && passage.start > 0 ? `${memory.text_hash} ${passage.start}` : memory.text_hash;
}
