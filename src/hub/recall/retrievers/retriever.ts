import { type Expression, expressionBuilder, type SqlBool } from 'kysely';
import { atMostEach } from '../../../system/collections.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Corpus } from '../../db/corpora.ts';
import type { Tables } from '../../db/tables.ts';
import { hasTag } from '../../memory/read.ts';
import { isVisible, type View } from '../../memory/scopes.ts';
import { type Candidate, loadCandidates } from '../candidates.ts';
import type { QueryMeaning } from '../meaning/meaning.ts';

/** What to look for, where, and how much of it. */
export interface Lookup {
  /** From `queryText`. */
  text: string;
  view: View;
  limit: number;
  /** Default: both. */
  corpus?: Corpus;
  tags?: string[];
  /** How many passages of one memory may be among the results (default: 1). */
  perMemory?: number;
  /** From `Meaning.of`. Without it, only words are matched. */
  meaning?: Promise<QueryMeaning | undefined>;
}

/** A way to find passages that runs on request only, and whose list is fused in by rank. */
export interface Retriever {
  /** How much its list counts when it is fused with the candidates found so far, which count 1. */
  weight: number;
  /** Best first. `found` is what the retrievers before it returned. */
  retrieve(actor: Actor, lookup: Lookup, found: Candidate[]): Promise<Candidate[]>;
}

/** A passage with a score on a retriever's own scale. */
export interface ScoredPassage {
  passage_id: number;
  memory_id: string;
  score: number;
}

/** Rows of `passages` that the lookup may return. */
export function matchesLookup({
  view,
  corpus,
  tags = [],
}: Pick<Lookup, 'view' | 'corpus' | 'tags'>): Expression<SqlBool> {
  const { and, eb, exists, selectFrom } = expressionBuilder<Tables, 'passages'>();
  const memory = selectFrom('memories').select('memories.id').whereRef('memories.id', '=', 'passages.memory_id');
  return and([
    isVisible(view, 'passages'),
    ...(corpus ? [eb('lane', '=', corpus)] : []),
    ...tags.map((tag) => exists(memory.where(hasTag(tag)))),
  ]);
}

export function topCandidates(
  actor: Actor,
  { text, limit, perMemory = 1 }: Lookup,
  scored: ScoredPassage[],
): Promise<Candidate[]> {
  const best = scored
    .toSorted((a, b) => b.score - a.score)
    .filter(atMostEach(perMemory, ({ memory_id }) => memory_id))
    .slice(0, limit);
  return loadCandidates(
    actor,
    text,
    best.map(({ passage_id }) => passage_id),
  );
}
