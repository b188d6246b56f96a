// Search by meaning. The signs in memory shortlist passages, and their stored vectors give the cosines.
import type { Corpus } from '../../db/corpora.ts';
import type { Db } from '../../db/tables.ts';
import { cosineWith } from '../../models/vectors.ts';
import type { Cosines } from '../features/cosines.ts';
import type { QueryMeaning } from '../meaning/meaning.ts';
import { type Lookup, matchesLookup } from './retriever.ts';

const MIN_SHORTLIST = 40;
/** The index knows no tags, so most of its shortlist may be filtered out. */
const TAGGED_SHORTLIST = 1000;
/** A mass deletion can fill a shortlist with rows that are gone. */
const MAX_ROUNDS = 4;

/** By passage id: those that are nearest to the query, and those of `also` that have vectors. */
export async function searchByMeaning(
  db: Db,
  { vector, index }: QueryMeaning,
  lookup: Lookup & { corpus: Corpus },
  also: number[],
): Promise<Map<number, Cosines>> {
  const count = lookup.tags?.length ? TAGGED_SHORTLIST : Math.max(MIN_SHORTLIST, 2 * lookup.limit);
  const cosine = cosineWith(vector);
  const found = new Map<number, Cosines>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const shortlist = index.nearest(vector, lookup.view, lookup.corpus, count << (2 * round));
    const rows = await db
      .selectFrom('passage_vectors')
      .select(['passage_id', 'seq', 'text', 'cues'])
      .select(({ exists, selectFrom }) =>
        exists(selectFrom('passages').select('id').whereRef('id', '=', 'passage_id').where(matchesLookup(lookup))).as(
          'allowed',
        ),
      )
      .where((where) =>
        where.or([
          where('seq', 'in', [-1, ...shortlist.map(({ seq }) => seq)]),
          where('passage_id', 'in', [-1, ...also]),
        ]),
      )
      .execute();
    for (const { passage_id, text, cues, allowed } of rows)
      if (allowed) found.set(passage_id, { text: cosine(text) ?? 0, cues: cosine(cues) });
    const stored = new Set(rows.map(({ seq }) => seq));
    const gone = shortlist.filter(({ seq }) => !stored.has(seq));
    for (const { drop } of gone) drop();
    if (gone.length <= shortlist.length / 2) break;
  }
  return found;
}
