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
  coverage: number;
  /** These two leave out what the user asked: to have asked the same before helps nobody. */
  evidence: number;
  answerCoverage: number;
  /** How much of the query the user has typed here, and in how many sessions they have typed most of it. */
  echo: number;
  echoes: number;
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
    own: log(features.own + 0.05),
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
  const { whole, evidence, answerCoverage, queryWords, querySubjects, lead, meaning } = features;
  const long = queryWords / (queryWords + 15);
  return {
    constant: 1,
    lead: min(4, max(-2, lead)),
    whole: log(whole + 0.05),
    evidence: log(min(6, evidence) + 0.3),
    long,
    own: log(features.own + 0.05),
    ownShare: log((features.own + 0.05) / (1 + queryWords)),
    opening: features.opening,
    onlyAsked: max(0, features.echo - answerCoverage),
    echoes: log(1 + features.echoes),
    sessions: log(features.sessions),
    size: log(features.size),
    answerCoverage,
    unknown: features.unknown,
    asks: Number(features.intent !== 'statement'),
    looksBack: Number(features.looksBack),
    subjects: log(1 + min(8, querySubjects)),
    ...(meaning && {
      answerCosine: max(meaning.answerCosine, meaning.background - 0.05),
      onlyAskedCosine: meaning.cosine - max(meaning.answerCosine, meaning.background - 0.05),
      background: meaning.background,
      near: meaning.near,
    }),
  };
}
