// How strongly matches say that a memory is about the prompt. One rare word is worth about 1.
import type { Clue, ClueKind } from './clues.ts';
import { isEveryday, isUnspaced, isVague, priorRarity } from './commonness.ts';
import type { Crowd } from './crowd.ts';
import type { Match } from './matches.ts';
import { type Query, idf } from './query.ts';

const MAX_STORE_SHARE = 0.6;
const HALF_TRUSTED_PASSAGES = 10;
const RARITY_POWER = 1.5;
const KIND_WORTH: Record<ClueKind, number> = {
  word: 1,
  identifier: 1.5,
  part: 0.6,
  joined: 0.7,
  bridge: 0.25,
  character: 0.17,
};
const EVERYDAY_WORTH = 0.3;
const LETTER_OR_SMALL_NUMBER_WORTH = 0.2;
const VAGUE_WORTH = 0.6;
/** The Chinese prior comes from general prose, so it takes ordinary software words for rare ones. */
const CHINESE_WORTH = 0.85;
const PHRASE_BONUS = 0.5;
const OPENING_WORDS = 4;
const DEPTH_POWER = 0.25;
const CLAUSE_WORDS = 16;
const NEXT_WORD_SHARE = 0.9;

interface MatchedWord {
  position: number;
  whole: number;
  pieces: number;
  /** For standing beside its neighbour from the prompt. */
  links: number;
}

export function evidenceOf(matches: Match[], crowd: Crowd): number {
  const worthOfMatch = (match: Match): number => {
    const { clue, form } = match;
    const worth = worthOf(clue, crowd.frequencyOf(match), crowd.passages);
    return worth * clue.focus * Math.sqrt(form.likeness) * prominence(match);
  };
  const words = new Map<number, MatchedWord>();
  for (const match of matches) {
    const { kind, position } = match.clue;
    const word = words.get(position) ?? { position, whole: 0, pieces: 0, links: 0 };
    words.set(position, word);
    const worth = worthOfMatch(match);
    if (kind === 'bridge') word.links += worth;
    else if (kind === 'part' || kind === 'character') word.pieces += worth;
    else word.whole = Math.max(word.whole, worth);
    if (match.phraseWith) word.links += PHRASE_BONUS * Math.min(1, worth + worthOfMatch(match.phraseWith));
  }
  return bestClause([...words.values()]);
}

/** The worth of all the prompt's words, matched or not. */
export function worthOfQuery(query: Query): number {
  const words = query.clues.filter(({ kind }) => kind === 'word' || kind === 'identifier');
  return words.reduce((sum, clue) => sum + worthOf(clue, clue.frequency, query.passages), 0);
}

/** A small store's counts mean little, so they take over from the built-in prior only as it grows. */
function worthOf({ term, kind }: Clue, frequency: number, passages: number): number {
  const storeShare = (MAX_STORE_SHARE * passages) / (passages + HALF_TRUSTED_PASSAGES);
  const storeRarity = idf(Math.max(1, frequency), passages) / idf(1, passages);
  const rarity = (1 - storeShare) * priorRarity(term) + storeShare * storeRarity;
  return rarity ** RARITY_POWER * KIND_WORTH[kind] * discountOf(term);
}

function discountOf(term: string): number {
  if (/^(?:\d\d?|[a-z])$/.test(term)) return LETTER_OR_SMALL_NUMBER_WORTH;
  if (isEveryday(term)) return EVERYDAY_WORTH;
  if (isVague(term)) return VAGUE_WORTH;
  return isUnspaced(term) ? CHINESE_WORTH : 1;
}

/** A note names its subject first or often. One late mention is usually in passing. */
function prominence({ inTitle, depth, count }: Match): number {
  return inTitle ? 1 : (1 + depth / (count * OPENING_WORDS)) ** -DEPTH_POWER;
}

/** Only words that are close in the prompt add up, each less than the last, so that a long paste gains little. */
function bestClause(words: MatchedWord[]): number {
  const strongestFirst = words
    // A word and its own pieces are one piece of evidence.
    .map(({ position, whole, pieces, links }) => ({ position, worth: Math.max(whole, pieces) + links }))
    .sort((a, b) => b.worth - a.worth);
  const totals = words.map(({ position: start }) =>
    strongestFirst
      .filter(({ position }) => position >= start && position < start + CLAUSE_WORDS)
      .reduce((sum, { worth }, index) => sum + worth * NEXT_WORD_SHARE ** index, 0),
  );
  return Math.max(0, ...totals);
}
