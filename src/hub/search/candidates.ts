// The database's part of a search: statistics, and a short list of passages for the ranker.
import { LIMITS } from '../../protocol/limits.ts';
import { daysAgo } from '../../system/time.ts';
import type { Context } from '../context.ts';
import type { Db, Row } from '../db/tables.ts';
import { HANDOFF_URI } from '../memory/naming.ts';
import { hasTag } from '../memory/read.ts';
import { isVisible, type View } from '../memory/scopes.ts';
import type { Corpus, Form, Query } from './query.ts';

const LEAST_CANDIDATES = 50;
const PASSAGES_PER_MEMORY = 3;
/** The time of a lookup follows the number of passages that its terms occur in, so the commonest terms are left out. */
const POSTINGS_BUDGET = 2000;
const MAX_IDS_PER_QUERY = 5000;
const TITLE_BONUS = 0.5;
const LENGTH_PENALTY = 0.25;

export type Found = Pick<Row<'passages'>, 'id' | 'memory_id' | 'start' | 'end' | 'length' | 'title_terms' | 'terms'> &
  Pick<Row<'memories'>, 'uri' | 'scope' | 'kb_id' | 'repo' | 'created_at'>;

type Sized = Pick<Found, 'id' | 'memory_id' | 'length'>;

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
  const rarestFirst = query.terms.toSorted((a, b) => a.frequency - b.frequency);
  let postings = 0;
  const rare = rarestFirst.filter(({ frequency }, index) => (postings += frequency) <= POSTINGS_BUDGET || index === 0);
  const shortlistBy = async (terms: Form[]): Promise<number[]> => {
    const count = Math.max(LEAST_CANDIDATES, 2 * wanted);
    const weights = await weighPassages(context, terms);
    return bestOf(await heaviestVisible(context.db, weights, view, tags, 2 * count), weights, query, count);
  };
  let ids = await shortlistBy(rare);
  // The rare terms may occur only in other repositories.
  if (ids.length < wanted && rare.length < rarestFirst.length) ids = await shortlistBy(rarestFirst);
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

/** For each passage, the weight of the terms that it holds. */
async function weighPassages({ db, database }: Context, terms: Form[]): Promise<Map<number, number>> {
  const weights = new Map<number, number>();
  const postings =
    terms.length > 0
      ? await database.textIndex.postings(
          db,
          terms.map(({ term }) => term),
        )
      : [];
  for (const [index, { anywhere, inTitle }] of postings.entries()) {
    const { weight } = terms[index]!;
    for (const id of anywhere) weights.set(id, (weights.get(id) ?? 0) + weight);
    for (const id of inTitle) weights.set(id, weights.get(id)! + TITLE_BONUS * weight);
  }
  return weights;
}

/** Goes down the passages from the heaviest, until those of enough memories in view are found. */
async function heaviestVisible(
  db: Db,
  weights: Map<number, number>,
  view: View,
  tags: string[],
  count: number,
): Promise<Sized[]> {
  let visible = db.selectFrom('passages').select(['id', 'memory_id', 'length']).where(isVisible(view, 'passages'));
  for (const tag of tags) {
    visible = visible.where(({ exists, selectFrom }) =>
      exists(
        selectFrom('memories')
          .select('memories.id')
          .whereRef('memories.id', '=', 'passages.memory_id')
          .where(hasTag(tag)),
      ),
    );
  }
  const remaining = [...weights].sort(([idA, a], [idB, b]) => b - a || idB - idA).map(([id]) => id);
  const found: Sized[] = [];
  const isEnough = (): boolean => new Set(found.map((passage) => passage.memory_id)).size >= count / 2;
  for (let step = count; remaining.length > 0 && !isEnough(); step = Math.min(4 * step, MAX_IDS_PER_QUERY)) {
    found.push(...(await visible.where('id', 'in', remaining.splice(0, step)).execute()));
  }
  return found;
}

/** A long passage holds many terms by chance, and a long memory must not take every place. */
function bestOf(passages: Sized[], weights: Map<number, number>, { averageLength }: Query, count: number): number[] {
  const worth = ({ id, length }: Sized): number => weights.get(id)! / (1 + (LENGTH_PENALTY * length) / averageLength);
  const taken = new Map<string, number>();
  const hasRoom = ({ memory_id }: Sized): boolean =>
    taken.set(memory_id, (taken.get(memory_id) ?? 0) + 1).get(memory_id)! <= PASSAGES_PER_MEMORY;
  return passages
    .toSorted((a, b) => worth(b) - worth(a) || b.id - a.id)
    .filter(hasRoom)
    .slice(0, count)
    .map(({ id }) => id);
}
