// Finds the words of a Chinese query. The index holds every bigram, but most bigrams are not words.
import { isCommon, priorRarity } from './commonness.ts';
import { synonymsOf } from './synonyms.ts';
import { STOP_WORDS } from './tokens.ts';

const LONGEST_STOP_WORD = 4;
const LONE_CHARACTER_COST = 1;
const STOP_WORD_COST = 0.5;
const RAREST_KNOWN_WORD_COST = 0.9;
/** Just under two lone characters, so that leftover neighbours pair up. */
const UNKNOWN_WORD_COST = 1.9;

export interface Segment {
  /** One or two characters, unless it is a stop word. */
  text: string;
  stop: boolean;
}

/** The cheapest way to cut `run` into stop words, words of two characters and lone characters. */
export function segment(run: string): Segment[] {
  const characters = [...run];
  const best = [{ cost: 0, size: 0, text: '' }];
  for (let end = 1; end <= characters.length; end++) {
    let cheapest = { cost: Infinity, size: 1, text: '' };
    for (let size = 1, text = ''; size <= Math.min(end, LONGEST_STOP_WORD); size++) {
      text = characters[end - size] + text;
      const cost = best[end - size]!.cost + costOf(text, size);
      if (cost < cheapest.cost) cheapest = { cost, size, text };
    }
    best.push(cheapest);
  }
  const segments: Segment[] = [];
  for (let end = characters.length; end > 0; end -= best[end]!.size) {
    const { text } = best[end]!;
    segments.push({ text, stop: STOP_WORDS.has(text) });
  }
  return segments.reverse();
}

function costOf(text: string, size: number): number {
  if (STOP_WORDS.has(text)) return STOP_WORD_COST;
  if (size === 1) return LONE_CHARACTER_COST;
  if (size > 2) return Infinity;
  return isCommon(text) || synonymsOf(text).length > 0
    ? Math.min(RAREST_KNOWN_WORD_COST, priorRarity(text))
    : UNKNOWN_WORD_COST;
}
