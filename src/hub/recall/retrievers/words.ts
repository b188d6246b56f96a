// Keyword search: the database shortlists passages by the query's rarer terms.
import { atMostEach } from '../../../system/collections.ts';
import type { Corpus } from '../../db/corpora.ts';
import type { Db } from '../../db/tables.ts';
import { textIndexOf } from '../../db/text-index.ts';
import type { View } from '../../memory/scopes.ts';
import type { StoredPassage } from '../candidates.ts';
import type { Query, Variant } from '../query/query.ts';
import { type Lookup, matchesLookup } from './retriever.ts';

const MIN_CANDIDATES = 50;
/** A document's passages are short, and many. */
const PASSAGES_PER_MEMORY: Record<Corpus, number> = { notes: 3, documents: 12 };
/** The time of a lookup follows the number of passages that its terms occur in, so the commonest terms are left out. */
const POSTINGS_BUDGET = 2000;
/** But in a large store one term alone ties too many passages, so the query's rarest few may cost more. */
const RAREST = { terms: 3, budget: 10_000 };
const SECOND_TRY_BUDGET = 100_000;
const MAX_IDS_PER_QUERY = 5000;
const TITLE_BONUS = 0.5;
/** Titles cost a second pass over a term's postings, which a common term is not worth. */
const MAX_TITLE_POSTINGS = 100;
const LENGTH_PENALTY = 0.25;

type Sized = Pick<StoredPassage, 'id' | 'memory_id' | 'length'>;

export async function shortlistByWords(db: Db, query: Query, corpus: Corpus, lookup: Lookup): Promise<number[]> {
  const { view, tags = [], limit: wanted } = lookup;
  const rarestFirst = query.variants.toSorted((a, b) => a.frequency - b.frequency);
  const rarest = rarestFirst.filter(({ similarity }) => similarity === 1).slice(0, RAREST.terms);
  const rare = [
    ...new Set([
      ...rarestFirst.slice(0, 1),
      ...withinBudget(rarestFirst, POSTINGS_BUDGET),
      ...withinBudget(rarest, RAREST.budget),
    ]),
  ];
  const shortlistBy = async (terms: Variant[]): Promise<number[]> => {
    const count = Math.max(MIN_CANDIDATES, 2 * wanted);
    const weights = await weighPassages(db, corpus, terms);
    return bestOf(
      await topVisible(db, weights, view, tags, 2 * count),
      weights,
      query,
      count,
      PASSAGES_PER_MEMORY[corpus],
    );
  };
  const ids = await shortlistBy(rare);
  // The rare terms may occur only in other repositories.
  const more = [...new Set([...rare, ...withinBudget(rarestFirst, SECOND_TRY_BUDGET)])];
  return ids.length < wanted && rare.length < more.length ? shortlistBy(more) : ids;
}

function withinBudget(terms: Variant[], budget: number): Variant[] {
  let postings = 0;
  return terms.filter(({ frequency }) => (postings += frequency) <= budget);
}

/** For each passage, the weight of the terms that it holds. */
async function weighPassages(db: Db, corpus: Corpus, terms: Variant[]): Promise<Map<number, number>> {
  const weights = new Map<number, number>();
  const wanted = terms.map(({ term, frequency }) => ({ term, withTitles: frequency <= MAX_TITLE_POSTINGS }));
  const postings = terms.length > 0 ? await textIndexOf(db).postings(db, corpus, wanted) : [];
  for (const [index, { anywhere, inTitle }] of postings.entries()) {
    const { weight } = terms[index]!;
    for (const id of anywhere) weights.set(id, (weights.get(id) ?? 0) + weight);
    for (const id of inTitle) weights.set(id, weights.get(id)! + TITLE_BONUS * weight);
  }
  return weights;
}

/** Reads passages in falling order of weight, until enough memories in view are found. */
async function topVisible(
  db: Db,
  weights: Map<number, number>,
  view: View,
  tags: string[],
  count: number,
): Promise<Sized[]> {
  const visible = db.selectFrom('passages').select(['id', 'memory_id', 'length']).where(matchesLookup({ view, tags }));
  const remaining = [...weights].sort(([idA, a], [idB, b]) => b - a || idB - idA).map(([id]) => id);
  const found: Sized[] = [];
  const isEnough = (): boolean => new Set(found.map((passage) => passage.memory_id)).size >= count / 2;
  for (let step = count; remaining.length > 0 && !isEnough(); step = Math.min(4 * step, MAX_IDS_PER_QUERY)) {
    found.push(...(await visible.where('id', 'in', remaining.splice(0, step)).execute()));
  }
  return found;
}

/** A long passage holds many terms by chance, and a long memory must not take every place. */
function bestOf(
  passages: Sized[],
  weights: Map<number, number>,
  { averageLength }: Query,
  count: number,
  perMemory: number,
): number[] {
  const score = ({ id, length }: Sized): number => weights.get(id)! / (1 + (LENGTH_PENALTY * length) / averageLength);
  return passages
    .toSorted((a, b) => score(b) - score(a) || b.id - a.id)
    .filter(atMostEach(perMemory, ({ memory_id }) => memory_id))
    .slice(0, count)
    .map(({ id }) => id);
}
