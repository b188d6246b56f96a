// What the fitted models read of a past session.
import type { Inputs } from '../fitted/inputs.ts';
import type { Intent } from '../query/query.ts';
import type { WordScores } from './by-words.ts';

const { log, max, min } = Math;

export interface SessionFeatures extends WordScores {
  /** The words of its best passage and that one's neighbours. */
  stretch: number;
  /** Of its best passage, as for a note. */
  relevance: number;
  evidence: number;
  coverage: number;
  /** Without what the user asked: to have asked the same before helps nobody. */
  answerCoverage: number;
  /** In passages. */
  size: number;
  /** How many are in view. */
  sessions: number;
  unknown: number;
  intent: Intent;
  /** The query speaks of the past. */
  looksBack: boolean;
  queryWords: number;
  querySubjects: number;
  /** Absent if the query or the session has no vector. */
  meaning?: {
    cosine: number;
    answerCosine: number;
    /** Of its nearest passage, and of its nearest few: in deviations above the mean of all passages in view. */
    nearest: number;
    near: number;
    /** The mean cosine in the pool. */
    background: number;
  };
}

export function orderInputsOf(features: SessionFeatures): Inputs {
  const { whole, held, opening, stretch, relevance, coverage, size, meaning } = features;
  return {
    whole: log(whole + 0.05),
    held,
    opening,
    stretch: log(stretch + 0.05),
    relevance: log(relevance + 0.1),
    coverage,
    size: log(size),
    ...(meaning && { cosine: meaning.cosine, near: meaning.near }),
  };
}

/** Of the best session. `lead` is how far its order's logit is above the others'. */
export function gateInputsOf(features: SessionFeatures & { lead: number }): Inputs {
  const { whole, stretch, evidence, answerCoverage, queryWords, querySubjects, lead, meaning } = features;
  return {
    constant: 1,
    lead: min(4, max(-2, lead)),
    whole: log(whole + 0.05),
    stretch,
    evidence: log(min(6, evidence) + 0.3),
    answerCoverage,
    unknown: features.unknown,
    asks: Number(features.intent !== 'statement'),
    looksBack: Number(features.looksBack),
    queryWords: log(1 + min(60, queryWords)),
    subjects: log(1 + min(8, querySubjects)),
    ...(meaning && {
      answerCosine: max(meaning.answerCosine, meaning.background - 0.05),
      background: meaning.background,
      nearest: meaning.nearest,
      near: meaning.near,
    }),
  };
}
