import { isEveryday } from './commonness.ts';
import { evidenceOf, worthOfQuery } from './evidence.ts';
import type { Query } from './query.ts';
import type { Candidate, Ranked } from './rank.ts';

const MAX_INJECTED = 3;
const RUNNER_UP_SHARE = 0.6;

/** In a store of the usual size: a rare word, or two middling ones. */
const USUAL_NEED = 0.91;
const LEAST_NEED = 0.45;
const LEAST_NEED_OF_QUESTION = 0.27;
const SHORT_PROMPT_SHARE = 0.7;
const LONG_PROMPT_WORTH = 6;
const LONG_PROMPT_POWER = 0.11;
const USUAL_PASSAGES = 40;
const SMALL_STORE_DAMPING = 10;
const STORE_POWER = 0.07;

export interface Judgement {
  evidence: number;
  needed: number;
  verdict: 'injected' | 'weak_match' | 'outranked';
}

/** Decides which of the ranked candidates are worth the agent's attention. Silence beats noise. */
export function judge(query: Query, ranked: Ranked<Candidate>[]): Judgement[] {
  const needed = evidenceNeeded(query);
  const injected: number[] = [];
  return ranked.map(({ matches, candidate }) => {
    const evidence = evidenceOf(query, matches, candidate.length);
    if (evidence < needed) return { evidence, needed, verdict: 'weak_match' };
    const farBehind = injected.some((better) => evidence < RUNNER_UP_SHARE * better);
    if (farBehind || injected.length === MAX_INJECTED) return { evidence, needed, verdict: 'outranked' };
    injected.push(evidence);
    return { evidence, needed, verdict: 'injected' };
  });
}

/**
 * A short prompt has little to offer, so most of it is enough.
 * A long prompt and a large store both give more matches by chance, above all of a single word.
 */
function evidenceNeeded(query: Query): number {
  const offered = worthOfQuery(query);
  const verbosity = Math.max(1, offered / LONG_PROMPT_WORTH) ** LONG_PROMPT_POWER;
  const crowding = ((query.passages + SMALL_STORE_DAMPING) / (USUAL_PASSAGES + SMALL_STORE_DAMPING)) ** STORE_POWER;
  return (
    Math.max(leastNeed(query) * crowding, Math.min(USUAL_NEED, SHORT_PROMPT_SHARE * offered)) * verbosity * crowding
  );
}

/** An order in everyday words, such as "fix the tests", names no subject, so even a full match of it is not enough. */
function leastNeed({ asksForFact, clues }: Query): number {
  if (asksForFact) return LEAST_NEED_OF_QUESTION;
  const namesSubject = clues.some(({ kind, term }) => (kind === 'word' || kind === 'identifier') && !isEveryday(term));
  return namesSubject ? LEAST_NEED : USUAL_NEED;
}
