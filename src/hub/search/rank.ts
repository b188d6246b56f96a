import { dateCloseness } from './dates.ts';
import type { Form, Query, WeighedClue } from './query.ts';

const K1 = 1.2;
const B = 0.6;
const TITLE_WEIGHT = 0.5;
const WINDOW_WEIGHT = 0.7;
const WINDOW_SENTENCES = 3;
const DATE_BOOST = 1;

export interface Candidate {
  title_terms: string;
  terms: string;
  length: number;
  created_at: string;
}

/** Where and how one clue occurs in a candidate. */
export interface Match {
  clue: WeighedClue;
  /** The weightiest of the clue's forms that occurs. */
  form: Form;
  count: number;
  inTitle: boolean;
  /** The sentences of the text that hold it, in order. */
  sentences: number[];
}

export interface Ranked<C> {
  candidate: C;
  /** From 0 to 1. */
  score: number;
  /** As the user typed them. */
  matchedTerms: string[];
  matches: Match[];
}

type FormsByTerm = Map<string, { clue: WeighedClue; form: Form }>;

/** Best first; equal candidates keep their order. */
export function rank<C extends Candidate>(query: Query, candidates: C[]): Ranked<C>[] {
  const forms: FormsByTerm = new Map(
    query.clues.flatMap((clue) => clue.forms.map((form) => [form.term, { clue, form }] as const)),
  );
  return candidates
    .map((candidate) => {
      const matches = matchesIn(candidate, forms);
      const share = matches.length > 0 ? relevance(query, candidate, matches) / query.fullWeight : 0;
      return { candidate, score: 1 - Math.exp(-share), matchedTerms: typedWords(matches), matches };
    })
    .sort((a, b) => b.score - a.score);
}

function matchesIn(candidate: Candidate, forms: FormsByTerm): Match[] {
  const matches = new Map<WeighedClue, Match>();
  const sentences = [candidate.title_terms.replaceAll('\n', ' '), ...candidate.terms.split('\n')];
  for (const [index, sentence] of sentences.entries()) {
    for (const term of sentence.split(' ')) {
      const found = forms.get(term);
      if (!found) continue;
      let match = matches.get(found.clue);
      if (!match) matches.set(found.clue, (match = { ...found, count: 0, inTitle: index === 0, sentences: [] }));
      if (found.form.weight > match.form.weight) match.form = found.form;
      match.count++;
      if (index > 0) match.sentences.push(index);
    }
  }
  return [...matches.values()];
}

function relevance(query: Query, candidate: Candidate, matches: Match[]): number {
  const saturation = K1 * (1 - B + (B * candidate.length) / (query.averageLength || 1));
  let total = WINDOW_WEIGHT * bestWindow(matches);
  for (const { form, count, inTitle } of matches) {
    total += form.weight * ((count * (K1 + 1)) / (count + saturation) + (inTitle ? TITLE_WEIGHT : 0));
  }
  return total * (1 + DATE_BOOST * dateCloseness(query.dates, candidate.created_at));
}

/** The most weight that a few consecutive sentences hold. */
function bestWindow(matches: Match[]): number {
  const weightByLastSentence: number[] = [];
  let best = 0;
  for (const { form, sentences } of matches) {
    let last = 0;
    for (const sentence of sentences) {
      for (last = Math.max(last, sentence); last < sentence + WINDOW_SENTENCES; last++) {
        best = Math.max(best, (weightByLastSentence[last] = (weightByLastSentence[last] ?? 0) + form.weight));
      }
    }
  }
  return best;
}

function typedWords(matches: Match[]): string[] {
  const words = matches.filter(({ clue }) => clue.kind === 'word' || clue.kind === 'part');
  const clues = (words.length > 0 ? words : matches).map(({ clue }) => clue).sort((a, b) => a.position - b.position);
  return [...new Set(clues.map(({ typed }) => typed))];
}
