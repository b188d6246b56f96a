import type { Form, Query, WeighedClue } from './query.ts';

/** Allows for one word, or one part of an identifier, in between. */
const MAX_PHRASE_GAP = 2;
const SHAPES = 4096;
const FIRST_UNSPACED = 0x2e80;
/** A Chinese word is indexed as two characters and two bigrams. */
const WORDS_PER_UNSPACED_TERM = 0.25;

/** Where and how one clue occurs in a passage. */
export interface Match {
  clue: WeighedClue;
  /** The weightiest of the clue's forms that occurs. */
  form: Form;
  count: number;
  inTitle: boolean;
  /** How many words come before its first mention. */
  depth: number;
  /** The sentences of the text that hold it, in order. */
  sentences: number[];
  /** The match of the query's previous word, if the two stand together in the passage too. */
  phraseWith: Match | undefined;
}

interface Occurrence {
  clue: WeighedClue;
  form: Form;
  sentence: number;
  /** Counted in terms. */
  offset: number;
  /** Counted in words. */
  depth: number;
}

export function matcherFor(query: Query): (titleTerms: string, terms: string) => Match[] {
  const occurrencesIn = scannerFor(query);
  return (titleTerms, terms) => {
    const matches = new Map<WeighedClue, Match>();
    record(occurrencesIn(titleTerms), matches, true);
    record(occurrencesIn(terms), matches, false);
    return [...matches.values()];
  };
}

/** Cutting out and hashing every term is most of a search's time, so a cheap test of its shape comes first. */
function scannerFor(query: Query): (terms: string) => Occurrence[] {
  const wanted = new Map(query.clues.flatMap((clue) => clue.forms.map((form) => [form.term, { clue, form }] as const)));
  const wantedShapes = new Uint8Array(SHAPES);
  for (const term of wanted.keys()) wantedShapes[shapeOf(term, 0, term.length)] = 1;
  return (terms) => {
    const occurrences: Occurrence[] = [];
    for (let start = 0, sentence = 0, offset = 0, depth = 0; start < terms.length; offset++) {
      let end = start;
      while (end < terms.length && terms.charCodeAt(end) > 0x20) end++;
      const found = wantedShapes[shapeOf(terms, start, end)] && wanted.get(terms.slice(start, end));
      if (found) occurrences.push({ clue: found.clue, form: found.form, sentence, offset, depth });
      depth += terms.charCodeAt(start) < FIRST_UNSPACED ? 1 : WORDS_PER_UNSPACED_TERM;
      if (end < terms.length && terms[end] === '\n') sentence++;
      start = end + 1;
    }
    return occurrences;
  };
}

function shapeOf(text: string, start: number, end: number): number {
  return ((text.charCodeAt(start) * 31 + text.charCodeAt(end - 1)) * 31 + end - start) % SHAPES;
}

function record(occurrences: Occurrence[], matches: Map<WeighedClue, Match>, inTitle: boolean): void {
  occurrences.forEach((occurrence, index) => {
    const { clue, form, sentence, depth } = occurrence;
    let match = matches.get(clue);
    if (!match) {
      match = { clue, form, count: 0, inTitle, depth, sentences: [], phraseWith: undefined };
      matches.set(clue, match);
    }
    if (form.weight > match.form.weight) match.form = form;
    match.count++;
    if (!inTitle) match.sentences.push(sentence);
    for (let before = index - 1; before >= 0 && areClose(occurrences[before]!, occurrence); before--) {
      linkPhrase(matches.get(occurrences[before]!.clue)!, match);
    }
  });
}

function areClose(earlier: Occurrence, later: Occurrence): boolean {
  return earlier.sentence === later.sentence && later.offset - earlier.offset <= MAX_PHRASE_GAP;
}

/** In either order, as "refund webhooks" and "webhooks for refunds" are the same phrase. */
function linkPhrase(one: Match, other: Match): void {
  if (one.clue.kind !== 'word' || other.clue.kind !== 'word') return;
  if (one.clue.position + 1 === other.clue.position) other.phraseWith = one;
  if (other.clue.position + 1 === one.clue.position) one.phraseWith = other;
}
