// Which notes a note is compared with: those that share its rarest terms. One lookup serves a whole batch.
import { chunk } from 'es-toolkit';
import type { Db, Row } from '../../db/tables.ts';
import { textIndexOf } from '../../db/text-index.ts';
import { isUnspaced } from '../../text/commonness.ts';
import { synonymsOf } from '../../text/synonyms.ts';

const VALUES_PER_QUERY = 5000;

export interface Effort {
  /** For one note: how many terms and postings are read, and how many of those passages are looked at, and compared. */
  terms: number;
  postings: number;
  seen: number;
  compared: number;
  /** Of the weight of the terms that were looked up, the share that a neighbour has. */
  minShare: number;
  withSynonyms: boolean;
}

type Placed = Pick<Row<'passages'>, 'id' | 'kb_id' | 'repo'>;
export type Seeker = Placed & Pick<Row<'passages'>, 'terms'> & { effort: Effort };

/** For each seeker in order, passage ids, the most alike first. */
export async function neighboursOf(db: Db, seekers: Seeker[]): Promise<number[][]> {
  const wanted = seekers.map(termsOf);
  const counted = await inChunks(wanted.flat(), (terms) =>
    db.selectFrom('terms').selectAll().where('term', 'in', terms).execute(),
  );
  const frequencies = new Map(counted.map(({ term, passages }) => [term, passages]));
  const rare = seekers.map((seeker, index) => rarest(wanted[index]!, frequencies, seeker));
  const terms = [...new Set(rare.flat())];
  const found =
    terms.length > 0
      ? await textIndexOf(db).postings(
          db,
          'notes',
          terms.map((term) => ({ term })),
        )
      : [];
  const postings = new Map(terms.map((term, index) => [term, found[index]!.anywhere]));
  const alike = seekers.map((seeker, index) =>
    mostAlike(
      seeker,
      rare[index]!.map((term) => postings.get(term)!),
    ),
  );

  const placed = await inChunks(alike.flat(), (ids) =>
    db.selectFrom('passages').select(['id', 'kb_id', 'repo']).where('id', 'in', ids).execute(),
  );
  const places = new Map(placed.map((passage) => [passage.id, passage]));
  return seekers.map((seeker, index) =>
    alike[index]!.filter((id) => places.has(id))
      .sort((a, b) => distance(seeker, places.get(a)!) - distance(seeker, places.get(b)!))
      .slice(0, seeker.effort.compared),
  );
}

export async function inChunks<Value, Found>(
  values: Value[],
  read: (some: Value[]) => Promise<Found[]>,
): Promise<Found[]> {
  const found: Found[][] = [];
  for (const some of chunk([...new Set(values)], VALUES_PER_QUERY)) found.push(await read(some));
  return found.flat();
}

function termsOf({ terms, effort }: Seeker): string[] {
  const own = terms.split(/\s/).filter((term) => term.length > (isUnspaced(term) ? 1 : 0));
  return [...new Set(effort.withSynonyms ? [...own, ...own.flatMap((term) => synonymsOf(term))] : own)];
}

function rarest(terms: string[], frequencies: Map<string, number>, seeker: Seeker): string[] {
  const own = new Set(seeker.terms.split(/\s/));
  let postings = 0;
  return terms
    .filter((term) => (frequencies.get(term) ?? 0) > Number(own.has(term)))
    .sort((a, b) => frequencies.get(a)! - frequencies.get(b)!)
    .slice(0, seeker.effort.terms)
    .filter((term) => (postings += frequencies.get(term)!) <= seeker.effort.postings);
}

function mostAlike({ id: ownId, effort }: Seeker, postings: number[][]): number[] {
  const weights = new Map<number, number>();
  let total = 0;
  for (const ids of postings) {
    const weight = 1 / Math.log2(2 + ids.length);
    total += weight;
    for (const id of ids) weights.set(id, (weights.get(id) ?? 0) + weight);
  }
  weights.delete(ownId);
  return [...weights]
    .filter(([, weight]) => weight >= effort.minShare * total)
    .sort(([idA, a], [idB, b]) => b - a || idB - idA)
    .slice(0, effort.seen)
    .map(([id]) => id);
}

/** Notes of two repositories meet only where one inherits from the other, so they come last. */
function distance(one: Placed, other: Placed): number {
  return 2 * Number(Boolean(one.repo && other.repo) && one.repo !== other.repo) + Number(one.kb_id !== other.kb_id);
}
