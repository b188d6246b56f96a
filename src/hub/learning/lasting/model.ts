// Whether a prompt states something that will hold in later sessions: a logistic regression, which fit/lasting fits.
import { type Features, featuresOf } from './features.ts';
import FITTED from './fitted.json' with { type: 'json' };

export interface Weights {
  /** A logit. */
  threshold: number;
  constant: number;
  wordings: Record<string, number>;
  terms: Map<string, number>;
  vector: number[];
}

let loaded: Record<keyof typeof FITTED, Weights> | undefined;

/** `said` is from `saidIn`, and `vector` is the prompt's, by the local model. */
export function isLasting(said: string, vector?: Float32Array): boolean {
  loaded ??= { words: unpack(FITTED.words), meaning: unpack(FITTED.meaning) };
  const weights = vector ? loaded.meaning : loaded.words;
  return scoreOf(weights, featuresOf(said), vector) >= weights.threshold;
}

export function scoreOf(weights: Weights, { wordings, terms, termValue }: Features, vector?: Float32Array): number {
  let score = weights.constant;
  for (const [name, value] of Object.entries(wordings)) score += value * (weights.wordings[name] ?? 0);
  for (const term of terms) score += termValue * (weights.terms.get(term) ?? 0);
  return weights.vector.reduce((sum, weight, at) => sum + weight * vector![at]!, score);
}

/** The file lists the terms under their weight, which many share. */
export function unpack(stored: Omit<Weights, 'terms'> & { terms: Record<string, string> }): Weights {
  const entries = Object.entries(stored.terms).flatMap(([weight, terms]) =>
    terms.split(',').map((term) => [term, Number(weight)] as const),
  );
  return { ...stored, terms: new Map(entries) };
}
