import { isEveryday, priorRarity } from './commonness.ts';
import type { Query } from './query.ts';
import type { Candidate, Ranked } from './rank.ts';

const MAX_INJECTED = 3;

export interface Judgement {
  evidence: number;
  needed: number;
  verdict: 'injected' | 'weak_match' | 'outranked';
}

export function judge(query: Query, ranked: Ranked<Candidate>[]): Judgement[] {
  const worth = (term: string): number => priorRarity(term) * (isEveryday(term) ? 0.2 : 1);
  const total = query.clues.reduce((sum, { kind, term }) => sum + (kind === 'word' ? worth(term) : 0), 0);
  const needed = Math.max(0.5, Math.min(1.2, 0.6 * total));
  let injected = 0;
  return ranked.map(({ matches }) => {
    const evidence = matches.reduce((sum, { clue }) => sum + (clue.kind === 'word' ? worth(clue.term) : 0), 0);
    const verdict = evidence < needed ? 'weak_match' : injected++ < MAX_INJECTED ? 'injected' : 'outranked';
    return { evidence, needed, verdict };
  });
}
