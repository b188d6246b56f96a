// From a text to the past sessions that may bear on it, each with its best passages and its features.
import { mean, sum } from 'es-toolkit';
import type { Db } from '../../db/tables.ts';
import { type PastPassage, passageId, sessionOf } from '../../memory/history/passages.ts';
import { cosineWith } from '../../models/vectors.ts';
import { analyseText } from '../../text/analyser.ts';
import { isEveryday } from '../../text/commonness.ts';
import { coverageOf } from '../features/coverage.ts';
import { evidenceOf } from '../features/evidence.ts';
import { rank } from '../features/relevance.ts';
import type { QueryMeaning } from '../meaning/meaning.ts';
import { prepareQuery, type Query } from '../query/query.ts';
import { readHistoryStats, scoreByWords, type Sizes, type WordScores } from './by-words.ts';
import type { SessionFeatures } from './inputs.ts';

/** `sessions` is how many each of three scores adds to the pool, and `passages` how many of each session's by words, and by meaning. */
export const EFFORTS = {
  hook: { postings: 4000, sessions: 3, passages: 2 },
  search: { postings: 60_000, sessions: 10, passages: 3 },
};
const NEAREST = 3;
const ECHO_COVERAGE = 0.6;
const NO_WORDS: WordScores = { whole: 0, held: 0, opening: 0, own: 0 };
/** What the cosine is worth beside the words, when a session's passages are ordered. */
const COSINE_WEIGHT = 8;

export interface SessionLookup {
  /** From `queryText`. */
  text: string;
  sizes: Sizes;
  effort: (typeof EFFORTS)['hook'];
  meaning?: Promise<QueryMeaning | undefined>;
}

export interface PooledSession {
  number: number;
  /** Best first. */
  passages: PastPassage[];
  features: SessionFeatures;
}

type Best = Map<number, { id: number; score: number }[]>;

export async function gatherSessions(db: Db, lookup: SessionLookup): Promise<{ query: Query; pool: PooledSession[] }> {
  const { text, sizes, effort } = lookup;
  const query = await prepareQuery(text, await readHistoryStats(db));
  const words = await scoreByWords(db, query, sizes, effort.postings);
  const byWords: Best = new Map();
  for (const [id, score] of words.passages)
    if (id < passageId(sessionOf(id), sizes.get(sessionOf(id)) ?? 0)) keepBest(byWords, id, score, effort.passages);
  const meaning = await lookup.meaning;
  const near = meaning && nearestIn(meaning, sizes);

  const top = (scores: [number, number][]): number[] =>
    scores
      .sort((a, b) => b[1] - a[1] || b[0] - a[0])
      .slice(0, effort.sessions)
      .map(([number]) => number);
  const numbers = new Set([
    ...top([...words.sessions].map(([number, { whole }]) => [number, whole])),
    ...[byWords, near?.best ?? []].flatMap((best) => top([...best].map(([number, [first]]) => [number, first!.score]))),
  ]);
  const ids = [...numbers].flatMap((number) =>
    [byWords, near?.best].flatMap(
      (best) =>
        best
          ?.get(number)
          ?.slice(0, effort.passages)
          .map(({ id }) => id) ?? [],
    ),
  );
  const read = await readScored(db, query, ids, meaning?.vector);

  const stats = {
    passages: query.passages,
    frequencyOf: ({ variant }: { variant: { frequency: number } }) => variant.frequency,
  };
  const terms = query.terms.filter(({ kind }) => kind === 'word' || kind === 'identifier');
  const echoOf = ({ matches, passage }: Scored): number => (passage.kind === 'asked' ? coverageOf(query, matches) : 0);
  const echoes = new Set(
    read.filter((each) => echoOf(each) >= ECHO_COVERAGE).map(({ passage }) => sessionOf(passage.id)),
  ).size;
  const pool = [...numbers].flatMap((number): PooledSession[] => {
    const own = read.filter(({ passage }) => sessionOf(passage.id) === number);
    if (own.length === 0) return [];
    const highest = (of: (each: (typeof own)[number]) => number): number => Math.max(...own.map(of));
    const nearest = near?.best.get(number)?.map(({ score }) => (score - near.mean) / near.deviation);
    const features: SessionFeatures = {
      ...(words.sessions.get(number) ?? NO_WORDS),
      stretch: byWords.get(number)?.[0]?.score ?? 0,
      relevance: highest(({ relevance }) => relevance),
      evidence: highest(({ matches, passage }) => (passage.kind === 'asked' ? 0 : evidenceOf(matches, stats))),
      echo: highest(echoOf),
      echoes,
      coverage: highest(({ matches }) => coverageOf(query, matches)),
      answerCoverage: highest(({ matches, passage }) => (passage.kind === 'asked' ? 0 : coverageOf(query, matches))),
      size: sizes.get(number)!,
      sessions: sizes.size,
      unknown: words.unknown,
      intent: query.intent,
      looksBack: LOOKS_BACK.test(text),
      queryWords: terms.length,
      querySubjects: terms.filter(({ term }) => !isEveryday(term)).length,
      meaning: nearest && {
        cosine: highest(({ cosine = 0 }) => cosine),
        answerCosine: highest(({ cosine = 0, passage }) => (passage.kind === 'asked' ? 0 : cosine)),
        nearest: nearest[0]!,
        near: sum(nearest) / NEAREST,
        background: mean(read.flatMap(({ cosine }) => cosine ?? [])),
      },
    };
    return [{ number, passages: own.map(({ passage }) => passage), features }];
  });
  return { query, pool };
}

const LOOKS_BACK =
  /\b(?:did (?:we|i|you)|(?:we|i|you) (?:did|had|decided|fixed|discussed|tried)|last time|earlier|previously|again|remember|was|were|made|caused)\b|之前|以前|上次|当时|當時|当初|當初|先前|记得|記得|又/i;

/** Keeps each session's few best, in order. */
function keepBest(best: Best, id: number, score: number, count: number): void {
  const kept = best.get(sessionOf(id));
  if (!kept) return void best.set(sessionOf(id), [{ id, score }]);
  if (kept.length === count && score <= kept.at(-1)!.score) return;
  kept.splice(kept.findLastIndex((other) => other.score >= score) + 1, 0, { id, score });
  kept.length = Math.min(count, kept.length);
}

/** By the signs alone, with the mean and the deviation over all passages in view. */
function nearestIn({ vector, sessions }: QueryMeaning, sizes: Sizes): { best: Best; mean: number; deviation: number } {
  const best: Best = new Map();
  let [count, total, squares] = [0, 0, 0];
  sessions.compare(vector, sizes, (id, similarity) => {
    keepBest(best, id, similarity, NEAREST);
    count++;
    total += similarity;
    squares += similarity ** 2;
  });
  return { best, mean: total / count, deviation: Math.sqrt(Math.max(0, squares / count - (total / count) ** 2)) || 1 };
}

type Scored = ReturnType<typeof rank<PastPassage & Parameters<typeof rank>[1][number]>>[number] & { cosine?: number };

/** Best first. */
async function readScored(db: Db, query: Query, ids: number[], vector?: Float32Array): Promise<Scored[]> {
  if (ids.length === 0) return [];
  const rows = await db
    .selectFrom('past_passages')
    .leftJoin('past_vectors', 'past_vectors.id', 'past_passages.id')
    .selectAll('past_passages')
    .select('vector')
    .where('past_passages.id', 'in', [...new Set(ids)])
    .orderBy('past_passages.id')
    .execute();
  const cosineOf = vector && cosineWith(vector);
  const scored = rank(
    query,
    rows.map((row) => ({ ...row, ...analyseText(row.text), title_terms: '', created_at: '' })),
  ).map((ranked) => ({ ...ranked, cosine: cosineOf?.(ranked.passage.vector ?? '') }));
  const least = Math.min(1, ...scored.map(({ cosine = 1 }) => cosine));
  const scoreOf = ({ relevance, cosine = least }: Scored): number => relevance + COSINE_WEIGHT * cosine;
  return scored.sort((a, b) => scoreOf(b) - scoreOf(a));
}
