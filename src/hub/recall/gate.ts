// Decides from candidates' features alone which are good enough to show. Silence beats noise.
import { clamp } from 'es-toolkit';
import { LIMITS } from '../../protocol/limits.ts';
import type { Verdict } from '../../protocol/recall.ts';
import type { Corpus } from '../db/corpora.ts';
import type { Features } from './features/features.ts';
import { isRuledOut } from './features/ruled-out.ts';
import { probabilityOf, thresholdOf, voteFactorOf } from './fitted/models.ts';

const MAX_INJECTED: Record<Corpus, number> = { notes: LIMITS.recalledMemories, documents: 2 };
/**
 * Each word of a note was chosen, but a set of manuals has almost any two words side by side somewhere. So a passage
 * of one needs higher odds: this many times if it covers nothing of the prompt. The fit has only notes to go by.
 */
const MAX_DOCUMENT_ODDS = 12;
/** Matches by chance also grow with the number of passages, past the size of the stores that the fit has seen. */
const MANY_PASSAGES = { from: 300, maxOdds: 12 };

/** An agent's prose has more of the project's words than the prompts that the gate was fitted on. */
const FOLLOW_UP_ODDS = 2;
const TIE_THRESHOLD = 0.4;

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
  probability: number;
  needed: number;
  verdict: Verdict;
}

/** Candidates take the places in the order given. `threshold` is the user's, in place of the fitted one. */
export function judge(candidates: Features[], threshold?: number): Judgement[] {
  const takesPlace = newPlaces();
  return candidates.map((features) => {
    const { corpus, tie, usageWeight } = features;
    const byWords = (): number => (isRuledOut(features) ? 0 : probabilityOf(features));
    const probability = tie ? tie.strength * voteFactorOf(usageWeight) : byWords();
    const needed = neededFor(features, threshold ?? (tie ? TIE_THRESHOLD : thresholdOf(features)));
    if (probability < needed) return { probability, needed, verdict: 'weak_match' };
    return { probability, needed, verdict: takesPlace(corpus) ? 'injected' : 'outranked' };
  });
}

/** The places in one block. Each call takes one, and is false if none is left. */
export function newPlaces(): (corpus: Corpus) => boolean {
  const room: Record<Corpus | 'total', number> = { ...MAX_INJECTED, total: LIMITS.recalledMemories };
  return (corpus) => {
    if (room[corpus] === 0 || room.total === 0) return false;
    room[corpus]--;
    room.total--;
    return true;
  };
}

function neededFor(features: Features, threshold: number): number {
  const raised =
    threshold *
    (features.corpus === 'documents' ? documentOddsOf(features) : 1) *
    (features.isFollowUp ? FOLLOW_UP_ODDS : 1);
  return raised / (raised + 1 - threshold);
}

function documentOddsOf({ coverage, visiblePassages }: Features): number {
  return MAX_DOCUMENT_ODDS ** (1 - coverage) * clamp(visiblePassages / MANY_PASSAGES.from, 1, MANY_PASSAGES.maxOdds);
}

/** Whether it would be injected for the query, with the local model's help. */
export function fitsByMeaning(features: Features): boolean {
  return features.meaning !== undefined && judge([features])[0]!.verdict === 'injected';
}
