// The database's part of a search: statistics, and a short list of passages for the ranker.
import { LIMITS } from '../../protocol/limits.ts';
import { daysAgo } from '../../system/time.ts';
import type { Context } from '../context.ts';
import type { Db, Row } from '../db/tables.ts';
import { HANDOFF_URI } from '../memory/naming.ts';
import { hasTag } from '../memory/read.ts';
import { isVisible, type View } from '../memory/scopes.ts';
import type { Corpus, Query } from './query.ts';

const CANDIDATES = 100;
const PASSAGES_PER_MEMORY = 3;
/** The time of a lookup follows the number of passages that its terms occur in, so the common terms are left out. */
const POSTINGS_BUDGET = 1500;

export type Found = Pick<Row<'passages'>, 'id' | 'memory_id' | 'start' | 'end' | 'length' | 'title_terms' | 'terms'> &
  Pick<Row<'memories'>, 'uri' | 'scope' | 'kb_id' | 'repo' | 'created_at'>;

export async function corpusOf(db: Db): Promise<Corpus> {
  const { passages, length } = await db.selectFrom('index_totals').selectAll().executeTakeFirstOrThrow();
  return {
    passages,
    averageLength: Number(length) / passages || 1,
    async frequencies(terms) {
      const rows =
        terms.length > 0 ? await db.selectFrom('terms').selectAll().where('term', 'in', terms).execute() : [];
      return new Map(rows.map((row) => [row.term, row.passages]));
    },
  };
}

export async function findCandidates(
  context: Context,
  query: Query,
  view: View,
  tags: string[],
  wanted: number,
): Promise<Found[]> {
  const rarestFirst = query.terms
    .filter(({ frequency }) => frequency > 0)
    .toSorted((a, b) => a.frequency - b.frequency);
  let postings = 0;
  const rare = rarestFirst.filter(({ frequency }, index) => (postings += frequency) <= POSTINGS_BUDGET || index === 0);
  let ids = await bestMatches(context, rare, view, tags);
  // The rare terms may occur only in other repositories.
  if (ids.length < wanted && rare.length < rarestFirst.length)
    ids = await bestMatches(context, rarestFirst, view, tags);
  if (ids.length === 0) return [];

  return (
    context.db
      .selectFrom('passages')
      .innerJoin('memories', 'memories.id', 'passages.memory_id')
      .select(['passages.id', 'memory_id', 'start', 'end', 'length', 'title_terms', 'terms'])
      .select(['uri', 'memories.scope', 'memories.kb_id', 'memories.repo', 'created_at'])
      .where('passages.id', 'in', ids)
      .where((where) =>
        where.or([where('uri', '!=', HANDOFF_URI), where('updated_at', '>', daysAgo(LIMITS.handoffDays))]),
      )
      // The ranker keeps this order among equals, so the later of two equal matches wins.
      .orderBy('passages.id', 'desc')
      .execute()
  );
}

async function bestMatches(
  { db, database }: Context,
  terms: Query['terms'],
  view: View,
  tags: string[],
): Promise<number[]> {
  if (terms.length === 0) return [];
  let matches = db
    .selectFrom(database.textIndex.matches([...new Set(terms.map(({ term }) => term))]).as('match'))
    // SQLite keeps the order of a cross join, so the text index always leads.
    .crossJoin('passages')
    .whereRef('passages.id', '=', 'match.id')
    .where(isVisible(view, 'passages'));
  for (const tag of tags) {
    matches = matches.where(({ exists, selectFrom }) =>
      exists(
        selectFrom('memories')
          .select('memories.id')
          .whereRef('memories.id', '=', 'passages.memory_id')
          .where(hasTag(tag)),
      ),
    );
  }
  const rows = await matches
    .select(['passages.id', 'passages.memory_id'])
    .orderBy('match.cost')
    .limit(2 * CANDIDATES)
    .execute();

  const taken = new Map<string, number>();
  const hasRoom = (memoryId: string): boolean =>
    taken.set(memoryId, (taken.get(memoryId) ?? 0) + 1).get(memoryId)! <= PASSAGES_PER_MEMORY;
  return rows
    .filter((row) => hasRoom(row.memory_id))
    .slice(0, CANDIDATES)
    .map((row) => row.id);
}
