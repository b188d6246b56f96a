// The store's counts cover every repository, but a prompt can only match what is in view.
import type { Match } from './matches.ts';
import type { Query, WeighedClue } from './query.ts';

/** Well below the number of candidates that the database is asked for. */
const SHORT_LIST = 30;
const PASSAGES_PER_CANDIDATE = 20;

/** The passages that a match has to stand out from. */
export interface Crowd {
  passages: number;
  /** How many of them hold what was matched. */
  frequencyOf(match: Match): number;
}

/** A short list was not cut, so it tells what is in view. Behind a longer one may be the whole store. */
export function crowdOf(query: Query, matchesByCandidate: Match[][]): Crowd {
  if (matchesByCandidate.length >= SHORT_LIST) {
    return { passages: query.passages, frequencyOf: ({ clue, form }) => Math.max(clue.frequency, form.frequency) };
  }
  const holders = new Map<WeighedClue, number>();
  for (const { clue } of matchesByCandidate.flat()) holders.set(clue, (holders.get(clue) ?? 0) + 1);
  return {
    passages: Math.min(query.passages, PASSAGES_PER_CANDIDATE * matchesByCandidate.length),
    frequencyOf: ({ clue }) => holders.get(clue) ?? 0,
  };
}
