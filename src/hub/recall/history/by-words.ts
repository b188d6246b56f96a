// Scores past sessions and their passages from the postings alone, with the statistics of the sessions in view.
import type { Db } from '../../db/tables.ts';
import { sessionIndexOf } from '../../db/text-index.ts';
import { countIndexed } from '../../memory/history/passage-writer.ts';
import { passageId, sessionOf } from '../../memory/history/passages.ts';
import { type CorpusStats, idf, type Query } from '../query/query.ts';

const [BM25_K1, BM25_B] = [1.2, 0.6];
/** A session's first passages say what it is about. */
const OPENING_PASSAGES = 3;
/** A passage has this share of a term that only its neighbour holds. */
const NEIGHBOUR_SHARE = 0.5;
const AVERAGE_WORDS = 60;

/** Each session in view, by its number, with its count of passages. */
export type Sizes = Map<number, number>;

/** As shares of what the whole query weighs. */
export interface WordScores {
  whole: number;
  /** Of the terms that it has anywhere, and in its opening. */
  held: number;
  opening: number;
  /** Not a share: about how many terms it has that no other session does. */
  own: number;
}

export interface ByWords {
  sessions: Map<number, WordScores>;
  /** With what their neighbours hold. */
  passages: Map<number, number>;
  /** The share of the query's weight that is in words which no session in view has. */
  unknown: number;
}

export async function readHistoryStats(db: Db): Promise<CorpusStats> {
  return {
    passages: await countIndexed(db),
    averageLength: AVERAGE_WORDS,
    async frequencies(terms) {
      const rows =
        terms.length > 0 ? await db.selectFrom('past_terms').selectAll().where('term', 'in', terms).execute() : [];
      return new Map(rows.map((row) => [row.term, row.passages]));
    },
  };
}

/** The commonest terms are left out, once the others have `budget` postings. */
export async function scoreByWords(db: Db, query: Query, sizes: Sizes, budget: number): Promise<ByWords> {
  let spent = 0;
  const cost = ({ frequency, similarity }: Query['variants'][number]): number => frequency / similarity ** 2;
  const wanted = query.variants
    .toSorted((a, b) => cost(a) - cost(b))
    .filter(({ frequency }, index) => (spent += frequency) <= budget || index === 0);
  const lists =
    wanted.length > 0
      ? await sessionIndexOf(db).postings(
          db,
          wanted.map(({ term }) => term),
        )
      : [];
  const postings = new Map(wanted.map((variant, index) => [variant, lists[index]!]));
  let total = 0;
  for (const size of sizes.values()) total += size;

  const found: ByWords = { sessions: new Map(), passages: new Map(), unknown: 0 };
  const weights = { sessions: 0, passages: 0, words: 0 };
  for (const { variants, weight, kind } of query.terms) {
    const holders = new Map<number, number>();
    for (const variant of variants.toSorted((a, b) => a.similarity - b.similarity))
      for (const id of postings.get(variant) ?? []) if (sizes.has(sessionOf(id))) holders.set(id, variant.similarity);
    const isWord = kind === 'word' || kind === 'identifier';
    if (isWord) weights.words += weight;
    if (holders.size === 0 && (!isWord || variants.some((variant) => !postings.has(variant)))) continue;
    if (![...holders.values()].some((similarity) => similarity >= 0.8) && isWord) found.unknown += weight;
    weights.passages += addToPassages(found.passages, holders, weight, total);
    weights.sessions += addToSessions(found.sessions, holders, weight, sizes, total);
  }
  for (const [id, score] of found.passages) found.passages.set(id, score / weights.passages);
  for (const scores of found.sessions.values())
    for (const name of ['whole', 'held', 'opening'] as const) scores[name] /= weights.sessions;
  return { ...found, unknown: found.unknown / weights.words || 0 };
}

/** Returns the term's weight. */
function addToPassages(
  scores: Map<number, number>,
  holders: Map<number, number>,
  prior: number,
  total: number,
): number {
  let frequency = 0;
  const near = new Map(holders);
  for (const [id, similarity] of holders) {
    frequency += similarity ** 2;
    for (let other = id - 1; other <= id + 1; other += 2)
      if ((near.get(other) ?? 0) < NEIGHBOUR_SHARE * similarity) near.set(other, NEIGHBOUR_SHARE * similarity);
  }
  const weight = prior * idf(Math.max(1, frequency), total);
  for (const [id, share] of near) scores.set(id, (scores.get(id) ?? 0) + weight * share);
  return weight;
}

/** BM25, with the passages that hold the term for its count. Returns the term's weight. */
function addToSessions(
  scores: Map<number, WordScores>,
  holders: Map<number, number>,
  prior: number,
  sizes: Sizes,
  total: number,
): number {
  const counts = new Map<number, { count: number; best: number; opening: number }>();
  for (const [id, similarity] of holders) {
    const session = sessionOf(id);
    const held = counts.get(session) ?? { count: 0, best: 0, opening: 0 };
    counts.set(session, held);
    held.count += similarity;
    held.best = Math.max(held.best, similarity);
    if (id < passageId(session, OPENING_PASSAGES)) held.opening = Math.max(held.opening, similarity);
  }
  let frequency = 0;
  for (const { best } of counts.values()) frequency += best ** 2;
  const weight = prior * idf(Math.max(1, frequency), sizes.size + 1);
  for (const [session, { count, best, opening }] of counts) {
    const saturation = BM25_K1 * (1 - BM25_B + (BM25_B * sizes.get(session)! * sizes.size) / total);
    const sum = scores.get(session) ?? { whole: 0, held: 0, opening: 0, own: 0 };
    scores.set(session, sum);
    sum.whole += (weight * best * count) / (count + saturation);
    sum.held += weight * best;
    sum.opening += weight * opening;
    sum.own += (prior * best * count) / (count + 1) / Math.max(1, frequency);
  }
  return weight;
}
