// Decides from candidates' features alone which are good enough to show. Silence beats noise.
import { LIMITS } from '../../protocol/limits.ts';
import type { Verdict } from '../../protocol/recall.ts';
import type { Corpus } from '../db/tables.ts';
import type { Features } from './features/features.ts';

const MAX_INJECTED: Record<Corpus, number> = { notes: LIMITS.recalledMemories, documents: 2 };
/** A candidate with less than this share of a better one's evidence is left out. */
const RUNNER_UP_SHARE = 0.6;

/** In a store of the usual size: one moderately rare word near the start of a memory. */
const BASE_THRESHOLD = 0.65;
const NO_SUBJECT_THRESHOLD = 1.1;
const QUESTION_FACTOR = 0.75;
const LOOKUP_SHARE = 0.7;
const MIN_LOOKUP_THRESHOLD = 0.27;
const MAX_UNMATCHED = 4;
const UNMATCHED_POWER = 0.25;
const LONG_QUERY_WEIGHT = 6;
const LONG_QUERY_POWER = 0.1;
const USUAL_PASSAGES = 40;
const SMALL_STORE_DAMPING = 10;
const STORE_SIZE_POWER = 0.09;
const MAX_LEAD = 3;
const LEAD_POWER = 0.15;
const MAX_DOCUMENT_FACTOR = 3.5;

/** Where the user asked, and so nothing is injected unasked, coverage alone decides. */
export const MIN_COVERAGE = {
  /** For an excerpt to count as an answer. */
  answer: 0.65,
  /** For a search to count as successful. Below it, results only share a word with the query. */
  searchHit: 0.4,
  /** For a memory to be named as the closest, when there is no answer. */
  nearMiss: 0.25,
};

export interface Judgement {
  evidence: number;
  needed: number;
  verdict: Verdict;
}

/** Candidates take the places in the order given, which must be best first within each corpus. */
export function judge(candidates: Features[]): Judgement[] {
  const leaders: Record<Corpus, number[]> = { notes: [], documents: [] };
  const room: Record<Corpus | 'total', number> = { ...MAX_INJECTED, total: LIMITS.recalledMemories };

  return candidates.map((features) => {
    const { corpus } = features;
    // Up-votes do not make a memory fit more prompts, but down-votes make it fit fewer.
    const evidence = features.evidence * Math.min(1, features.usageWeight);
    const threshold = thresholdOf(features);
    const isLeader =
      evidence >= threshold &&
      leaders[corpus].length < LIMITS.recalledMemories &&
      leaders[corpus].every((better) => evidence >= RUNNER_UP_SHARE * better);
    if (isLeader) leaders[corpus].push(evidence);

    const needed = threshold * documentFactor(features);
    if (evidence < needed) return { evidence, needed, verdict: 'weak_match' };
    if (!isLeader || room[corpus] === 0 || room.total === 0) return { evidence, needed, verdict: 'outranked' };
    room[corpus]--;
    room.total--;
    return { evidence, needed, verdict: 'injected' };
  });
}

function thresholdOf(features: Features): number {
  // More passages give more matches by chance.
  const size = (features.visiblePassages + SMALL_STORE_DAMPING) / (USUAL_PASSAGES + SMALL_STORE_DAMPING);
  // Matches by chance come in groups, so one that is far ahead needs less.
  const lead = Math.min(MAX_LEAD, features.lead);
  return (queryThreshold(features) * size ** STORE_SIZE_POWER) / lead ** LEAD_POWER;
}

function queryThreshold({ intent, queryWeight, subjectTerms, unmatchedTechnicalTerms }: Features): number {
  // An order in everyday words, such as "fix the tests", names no subject, so even a full match of it is not enough.
  if (subjectTerms === 0 && intent !== 'lookup') return NO_SUBJECT_THRESHOLD;
  const lengthFactor = Math.max(1, queryWeight / LONG_QUERY_WEIGHT) ** LONG_QUERY_POWER;
  // Technical terms that no candidate contains suggest that the prompt is about something that nobody wrote down.
  const unmatchedFactor = (1 + Math.min(unmatchedTechnicalTerms, MAX_UNMATCHED)) ** UNMATCHED_POWER;
  const threshold = BASE_THRESHOLD * lengthFactor * unmatchedFactor;
  if (intent === 'statement') return threshold;
  if (intent === 'question') return QUESTION_FACTOR * threshold;
  // A short lookup has few words, so matching most of them is enough.
  return Math.max(MIN_LOOKUP_THRESHOLD, Math.min(QUESTION_FACTOR * threshold, LOOKUP_SHARE * queryWeight));
}

/**
 * Each word of a note was chosen, but a set of manuals has almost any two words side by side somewhere. So the less of
 * the prompt a document's passage covers, the more evidence it needs.
 */
function documentFactor({ corpus, coverage }: Features): number {
  return corpus === 'documents' ? MAX_DOCUMENT_FACTOR - (MAX_DOCUMENT_FACTOR - 1) * coverage : 1;
}
