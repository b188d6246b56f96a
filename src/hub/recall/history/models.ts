// Two small linear models, as for notes: one orders past sessions, and one gives the best the probability that it helps.
import { minBy } from 'es-toolkit';
import { sigmoid, weigh } from '../fitted/models.ts';
import FITTED from './fitted.json' with { type: 'json' };
import { gateInputsOf, orderInputsOf, type SessionFeatures } from './inputs.ts';
import type { PooledSession } from './pool.ts';

const MIN_SUBJECTS = 2;
/** Stands for the rivals of a session that is alone in its pool. */
const LONE_LEAD = 1;

export interface RankedSession extends PooledSession {
  probability: number;
  /** The probability that the gate asks for. */
  needed: number;
}

/** Best first. A session that waits for its vectors is taken to be as far as the farthest of the others. */
export function rankSessions(pool: PooledSession[]): RankedSession[] {
  const embedded = pool.flatMap(({ features }) => features.meaning ?? []);
  const byWords = ordered(pool, FITTED.words.order);
  const isByMeaning = byWords[0]?.features.meaning !== undefined;
  const model = isByMeaning ? FITTED.meaning : FITTED.words;
  const farthest = minBy(embedded, ({ cosine }) => cosine);
  const filled = pool.map((each) => ({
    ...each,
    features: { ...each.features, meaning: each.features.meaning ?? farthest },
  }));
  const ranked = isByMeaning ? ordered(filled, model.order) : byWords;
  const [best] = ranked;
  if (!best) return [];
  const lead = leadOf(ranked.map(({ logit }) => logit));
  const top = sigmoid(weigh(model.gate, gateInputsOf({ ...best.features, lead })));
  return ranked.map(({ logit, ...session }) => ({
    ...session,
    probability: top * Math.exp(logit - best.logit),
    needed: model.threshold,
  }));
}

function ordered(pool: PooledSession[], order: Record<string, number>): (PooledSession & { logit: number })[] {
  return pool
    .map((session) => ({ ...session, logit: weigh(order, orderInputsOf(session.features)) }))
    .sort((a, b) => b.logit - a.logit || b.number - a.number);
}

/** Over the third, since work often goes on in a second session. `logits` are highest first. */
export function leadOf([best = 0, ...others]: number[]): number {
  return others.length < 2 ? LONE_LEAD : best - others[1]!;
}

/** "Run the tests" was asked in many sessions, and none of them helps. */
export function isRuledOut({ querySubjects }: SessionFeatures): boolean {
  return querySubjects < MIN_SUBJECTS;
}
