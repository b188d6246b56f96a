// Chooses which of a prompt's clues to look up, and how much attention each deserves.
import type { Clue, ClueKind } from './clues.ts';
import { isEveryday, priorRarity } from './commonness.ts';

const MAX_CLUES = 200;
const EDGE_WORDS = 20;
const MIDDLE_FOCUS = 0.6;
const EVERYDAY_WEIGHT = 0.8;
const KIND_WEIGHTS: Record<ClueKind, number> = {
  word: 1,
  identifier: 1,
  part: 0.7,
  joined: 0.6,
  bridge: 0.5,
  character: 0.25,
};

export interface FocusedClue extends Clue {
  /** Below 1 in the middle of a long prompt, as people put the request before or after what they paste. */
  focus: number;
  /** Its weight before the store's counts are known. */
  weight: number;
}

/** The weightiest clue for each term, and no more than can be looked up at once. */
export function focusOn(clues: Clue[]): FocusedClue[] {
  const lastPosition = clues.at(-1)?.position ?? 0;
  const byTerm = new Map<string, FocusedClue>();
  for (const { term, kind, typed, position } of clues) {
    const focus = Math.min(position, lastPosition - position) < EDGE_WORDS ? 1 : MIDDLE_FOCUS;
    const prior = Math.sqrt(priorRarity(term)) * (isEveryday(term) ? EVERYDAY_WEIGHT : 1);
    const weight = focus * KIND_WEIGHTS[kind] * prior;
    if (weight > (byTerm.get(term)?.weight ?? 0)) byTerm.set(term, { term, kind, typed, position, focus, weight });
  }
  return [...byTerm.values()].sort((a, b) => b.weight - a.weight).slice(0, MAX_CLUES);
}
