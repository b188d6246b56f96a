// Two small linear models, each with coefficients for words alone and for words and meaning. One orders the candidates
// of a pool; the other gives each the probability that it fits the query. `npm run fit` writes them.
import type { Features } from '../features/features.ts';
import FITTED from './fitted.json' with { type: 'json' };
import { gateInputsOf, type Inputs, orderInputsOf } from './inputs.ts';

/** No data set has votes. This makes a vote count about as much as the same change of relevance would. */
const USAGE_COEFFICIENT = 3;

/** Leaves room for up-votes to reorder the best. */
const MAX_TOP_SCORE = 0.95;

export const MEAN_VECTOR = FITTED.meanVector;

interface Model {
  thresholds: Record<'plain' | 'withCues', number>;
  gate: Inputs;
  order: Inputs;
}

function modelOf({ meaning }: Features): Model {
  return meaning ? FITTED.meaning : FITTED.words;
}

/** Cues make more notes match, the wrong ones too. */
export function thresholdOf(features: Features): number {
  return modelOf(features).thresholds[features.hasCues ? 'withCues' : 'plain'];
}

/** Up-votes do not make a memory fit more often, but down-votes make it fit less. */
export function voteFactorOf(usageWeight: number): number {
  return Math.min(1, usageWeight) ** USAGE_COEFFICIENT;
}

export function probabilityOf(features: Features): number {
  return sigmoid(Math.log(voteFactorOf(features.usageWeight)) + weigh(modelOf(features).gate, gateInputsOf(features)));
}

/**
 * From 0 to 1, to order a pool by. The best gets the pool's highest probability, so that two pools can be merged.
 * Passages that wait for their vectors are ordered by words.
 */
export function scoresOf(pool: Features[]): number[] {
  const inputs = pool.map(gateInputsOf);
  const orderInputs = pool.map((features, at) => orderInputsOf(features, inputs[at]));
  const relativeBy = (coefficients: Inputs, isRated: (features: Features) => boolean): number[] => {
    const logits = pool.map((features, at) => (isRated(features) ? weigh(coefficients, orderInputs[at]!) : -Infinity));
    const best = Math.max(...logits);
    return logits.map((logit) => Math.exp(logit - best));
  };
  const byMeaning = relativeBy(FITTED.meaning.order, ({ meaning }) => meaning !== undefined);
  const byWords = relativeBy(FITTED.words.order, () => true);
  const highest = Math.max(...pool.map((features, at) => sigmoid(weigh(modelOf(features).gate, inputs[at]!))));
  const top = Math.min(MAX_TOP_SCORE, highest);
  return pool.map(({ meaning, usageWeight }, at) => {
    const score = top * (meaning ? byMeaning : byWords)[at]!;
    const raised = score * usageWeight ** USAGE_COEFFICIENT;
    return raised / (raised + 1 - score);
  });
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

export function weigh(coefficients: Inputs, inputs: Inputs): number {
  let logit = 0;
  for (const name in coefficients) logit += coefficients[name]! * inputs[name]!;
  return logit;
}
