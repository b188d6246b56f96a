import { type Clue, type ClueKind, cluesOf } from './clues.ts';
import { isEveryday, priorRarity } from './commonness.ts';
import { type NamedDate, datesIn } from './dates.ts';
import { synonymsOf } from './synonyms.ts';
import { corrections, mayBeTypo } from './typos.ts';

const MAX_CLUES = 200;
const MAX_SYNONYMS = 100;
const MAX_TYPOS = 4;

const PART_WEIGHT = 0.7;
const BRIDGE_WEIGHT = 0.6;
const CHARACTER_WEIGHT = 0.3;
const SYNONYM_WEIGHT = 0.6;
const TYPO_WEIGHT = 0.8;
const EVERYDAY_WEIGHT = 0.7;
const PRIOR_POWER = 0.5;

export interface Corpus {
  passages: number;
  averageLength: number;
  /** How many passages hold each term. */
  frequencies(terms: string[]): Promise<Map<string, number>>;
}

/** A term of the store that answers to a clue: the clue's own, a synonym or a corrected spelling. */
export interface Form {
  term: string;
  frequency: number;
  /** 1 for the clue's own term. */
  likeness: number;
  /** What a match is worth to the ranker. */
  weight: number;
}

export interface WeighedClue extends Clue {
  frequency: number;
  forms: Form[];
}

export interface Query {
  /** What to look up in the index. All of them occur there. */
  terms: { term: string; frequency: number }[];
  clues: WeighedClue[];
  /** The weight of a passage that matched every clue that the store can match, and part of the others. */
  fullWeight: number;
  dates: NamedDate[];
  passages: number;
  averageLength: number;
}

export async function prepareQuery(text: string, corpus: Corpus): Promise<Query> {
  const clues = distinctClues(cluesOf(text));
  const synonyms = synonymsFor(clues);
  const known = await lookUp(corpus, [...clues.map(({ term }) => term), ...[...synonyms.values()].flat()]);
  const typos = clues.filter(({ kind, typed, term }) => kind === 'word' && !known.get(term) && mayBeTypo(typed, term));
  const repairs = new Map(typos.slice(0, MAX_TYPOS).map((clue) => [clue, corrections(clue.typed)]));
  const frequencies = new Map([...known, ...(await lookUp(corpus, [...repairs.values()].flat()))]);

  const own = new Set(clues.map(({ term }) => term));
  const weighed = clues.map((clue): WeighedClue => {
    const frequency = frequencies.get(clue.term) ?? 0;
    const form = (term: string, likeness: number): Form => {
      const found = frequencies.get(term) ?? 0;
      // A rare synonym of a frequent word says no more than the word itself.
      const weight = likeness * clueWeight(clue) * idf(Math.max(found, frequency), corpus.passages);
      return { term, frequency: found, likeness, weight };
    };
    const others = [
      ...(synonyms.get(clue) ?? []).map((term) => form(term, SYNONYM_WEIGHT)),
      ...(repairs.get(clue) ?? []).map((term) => form(term, TYPO_WEIGHT)),
    ];
    const forms = [form(clue.term, 1), ...others.filter(({ term }) => !own.has(term))];
    return { ...clue, frequency, forms: forms.filter((one) => one.frequency > 0) };
  });

  const terms = new Map(weighed.flatMap(({ forms }) => forms.map(({ term, frequency }) => [term, frequency] as const)));
  return {
    terms: [...terms].map(([term, frequency]) => ({ term, frequency })),
    clues: weighed,
    fullWeight: weighed.reduce((sum, clue) => sum + clueWeight(clue) * idf(clue.frequency || 1, corpus.passages), 0),
    dates: datesIn(text),
    passages: corpus.passages,
    averageLength: corpus.averageLength,
  };
}

export function idf(frequency: number, passages: number): number {
  return Math.log(1 + (Math.max(0, passages - frequency) + 0.5) / (frequency + 0.5));
}

function kindWeight(kind: ClueKind): number {
  return { word: 1, part: PART_WEIGHT, bridge: BRIDGE_WEIGHT, character: CHARACTER_WEIGHT }[kind];
}

function clueWeight({ kind, term }: Clue): number {
  return kindWeight(kind) * priorRarity(term) ** PRIOR_POWER * (isEveryday(term) ? EVERYDAY_WEIGHT : 1);
}

function distinctClues(clues: Clue[]): Clue[] {
  const byTerm = new Map<string, Clue>();
  for (const clue of clues) {
    const earlier = byTerm.get(clue.term);
    if (!earlier || kindWeight(clue.kind) > kindWeight(earlier.kind)) byTerm.set(clue.term, clue);
  }
  return [...byTerm.values()].slice(0, MAX_CLUES);
}

function synonymsFor(clues: Clue[]): Map<Clue, string[]> {
  const synonyms = new Map<Clue, string[]>();
  let room = MAX_SYNONYMS;
  for (const clue of clues) {
    const terms = synonymsOf(clue.term).slice(0, room);
    if (terms.length > 0) synonyms.set(clue, terms);
    room -= terms.length;
  }
  return synonyms;
}

async function lookUp(corpus: Corpus, terms: string[]): Promise<Map<string, number>> {
  return terms.length > 0 ? corpus.frequencies([...new Set(terms)]) : new Map();
}
