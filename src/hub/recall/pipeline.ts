// From a text to ranked candidates. Recall, search and answers all start here.
import { withoutInjectedText } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { withoutPrivateText } from '../../protocol/private-text.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipMiddle } from '../../protocol/text.ts';
import { GIT_KB } from '../../protocol/uris.ts';
import { atMostEach, groupBy } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import { CORPORA, type Corpus } from '../db/corpora.ts';
import { breadthIn, type View } from '../memory/scopes.ts';
import {
  type Candidate,
  readCorpusStats,
  readPassages,
  type Scored,
  scorePool,
  type StoredPassage,
  toCandidates,
} from './candidates.ts';
import { similarityOf } from './features/cosines.ts';
import { rank, type Ranked } from './features/relevance.ts';
import { probabilityOf } from './fitted/models.ts';
import { preferPackage } from './in-hand.ts';
import { prepareQuery, type Query } from './query/query.ts';
import { LearntTerms } from './retrievers/learnt.ts';
import { searchByMeaning } from './retrievers/meaning.ts';
import type { Lookup, Retriever } from './retrievers/retriever.ts';
import { shortlistByWords } from './retrievers/words.ts';

/** The fitted model looks at this many of the best by words, and as many of the best by meaning. */
const POOL = 16;
/** Below this, a passage that shares no word with the query is merely the least far. */
const MIN_PROBABILITY_BY_MEANING = 0.02;
const FUSION_DAMPING = 10;

/** The part of a text that is searched for. It is masked and shortened, so it may be logged. */
export function queryText(text: string): string {
  const masked = maskSecrets(withoutInjectedText(clipMiddle(withoutPrivateText(text), LIMITS.eventChars)));
  return clipMiddle(masked, LIMITS.promptChars).replaceAll('\0', ' ').toWellFormed();
}

/** Best first. */
export async function retrieve(actor: Actor, lookup: Lookup): Promise<Candidate[]> {
  const found: Candidate[] = [];
  for (const corpus of lookup.corpus ? [lookup.corpus] : CORPORA) {
    const pool = await gatherPool(actor, { ...lookup, corpus });
    if (!pool) continue;
    const matching = pool.scored.filter(
      ({ matches, features }) => matches.length > 0 || probabilityOf(features) >= MIN_PROBABILITY_BY_MEANING,
    );
    const kept = preferPackage(matching, lookup.view.package).filter(
      atMostEach(lookup.perMemory ?? 1, ({ passage }) => passage.memory_id),
    );
    found.push(...(await toCandidates(actor.db, pool.query, kept.slice(0, lookup.limit))));
  }
  // The sort is stable, so a note goes before a document that matches as well.
  return found.sort((a, b) => b.score - a.score).slice(0, lookup.limit);
}

/** The best passages of one corpus by each retriever, with their features. The gate is fitted on these. */
export async function gatherPool(
  actor: Actor,
  lookup: Lookup & { corpus: Corpus },
): Promise<{ query: Query; scored: Scored[] } | undefined> {
  const { db } = actor;
  const { text, view, corpus, limit, perMemory = 1 } = lookup;
  const stats = await readCorpusStats(db, corpus);
  if (stats.passages === 0) return undefined;
  const learnt = new LearntTerms(actor, lookup);
  const query = await prepareQuery(text, await learnt.over(stats));
  const readRanked = async (ids: number[]): Promise<Ranked<StoredPassage>[]> =>
    rank(
      query,
      (await readPassages(actor, ids)).map((passage) => learnt.addedTo(passage)),
    );

  const byWords = await readRanked([...(await shortlistByWords(db, query, corpus, lookup)), ...learnt.passageIds]);
  const bestByWords = byWords
    .filter(atMostEach(perMemory, ({ passage }) => passage.memory_id))
    .slice(0, Math.max(POOL, limit));
  const meaning = await lookup.meaning;
  const cosines =
    meaning &&
    (await searchByMeaning(
      db,
      meaning,
      lookup,
      bestByWords.map(({ passage }) => passage.id),
    ));
  const nearest = [...(cosines ?? [])]
    .sort(([, a], [, b]) => similarityOf(b) - similarityOf(a))
    .slice(0, Math.max(POOL, limit) * (corpus === 'notes' ? 1 : 2))
    .map(([id]) => id);
  const known = new Set(byWords.map(({ passage }) => passage.id));
  const all = [...byWords, ...(await readRanked(nearest.filter((id) => !known.has(id))))];

  const current = view.everyScope ? all : withoutOverridden(all, view);
  const pool = current.filter((each) => bestByWords.includes(each) || nearest.includes(each.passage.id));
  return { query, scored: scorePool(query, corpus, { byWords, pool, cosines }) };
}

/** Adds a retriever's candidates by reciprocal rank fusion: scores of different kinds cannot be added, but ranks can. */
export async function fuseWith(
  retriever: Retriever,
  actor: Actor,
  lookup: Lookup,
  found: Candidate[],
): Promise<Candidate[]> {
  const { weight } = retriever;
  const byRank = (list: Candidate[], weightOf: (candidate: Candidate) => number): Candidate[] =>
    list.map((candidate, place) => ({
      ...candidate,
      score: (weightOf(candidate) * FUSION_DAMPING) / (FUSION_DAMPING + place) / (1 + weight),
    }));
  const all = [
    ...byRank(found, () => 1),
    ...byRank(
      await retriever.retrieve(actor, lookup, found),
      ({ features }) => weight * Math.min(1, features.usageWeight),
    ),
  ];
  const isByMemory = (lookup.perMemory ?? 1) === 1;
  return [...groupBy(all, ({ passage }) => (isByMemory ? passage.memory_id : passage.id)).values()]
    .map((each) => ({ ...each[0]!, score: each.reduce((sum, { score }) => sum + score, 0) }))
    .sort((a, b) => b.score - a.score);
}

/** A URI in a narrower scope overrides the same URI in a wider one, but a shared memory never overrides a private one, nor a file any. */
function withoutOverridden(ranked: Ranked<StoredPassage>[], view: View): Ranked<StoredPassage>[] {
  const { sharedKbs } = view;
  const passages = ranked.map(({ passage }) => passage).filter(({ kb_id }) => kb_id !== GIT_KB);
  const own = narrowestScopes(
    passages.filter(({ kb_id }) => !sharedKbs.includes(kb_id)),
    view,
  );
  const all = narrowestScopes(passages, view);
  return ranked.filter(
    ({ passage }) =>
      passage.kb_id === GIT_KB ||
      breadthIn(view, passage) === (sharedKbs.includes(passage.kb_id) ? all : own).get(passage.uri),
  );
}

function narrowestScopes(passages: StoredPassage[], view: View): Map<string, number> {
  const narrowest = new Map<string, number>();
  for (const { uri, scope, repo } of passages)
    narrowest.set(uri, Math.min(narrowest.get(uri) ?? Infinity, breadthIn(view, { scope, repo })));
  return narrowest;
}
