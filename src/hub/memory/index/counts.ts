// The corpus statistics. All knowledge bases share their rows, so a write that runs beside others leaves its changes
// in `pending_counts`, and adds them up after its commit.
import { chunk } from 'es-toolkit';
import { sql } from 'kysely';
import { giveWay } from '../../db/give-way.ts';
import { transactOn } from '../../db/locks.ts';
import { CORPORA, type Corpus, CORPUS_TABLES } from '../../db/corpora.ts';
import type { Db } from '../../db/tables.ts';
import { textIndexOf } from '../../db/text-index.ts';

const TERMS_AT_ONCE = 2500;

export interface Counts {
  corpus: Corpus;
  terms: [term: string, change: number][];
  passages: number;
  length: number;
}

/** For each database, the addition that has not begun. It will do for every write that has committed by then. */
const upcoming = new WeakMap<Db, Promise<void>>();

export async function addCounts(tx: Db, { corpus, terms, passages, length }: Counts): Promise<void> {
  for (const [index, some] of chunk(terms, TERMS_AT_ONCE).entries()) {
    if (index > 0) await giveWay(tx);
    await textIndexOf(tx).countTerms(tx, CORPUS_TABLES[corpus].terms, some);
  }
  await tx
    .updateTable(CORPUS_TABLES[corpus].totals)
    .set((total) => ({ passages: total('passages', '+', passages), length: total('length', '+', length) }))
    .execute();
}

export async function postponeCounts(tx: Db, counts: Counts): Promise<void> {
  await tx
    .insertInto('pending_counts')
    .values({ counts: JSON.stringify(counts) })
    .execute();
}

export async function addPendingCounts(tx: Db): Promise<void> {
  const rows = await tx.deleteFrom('pending_counts').returning('counts').execute();
  const pending = rows.map(({ counts }): Counts => JSON.parse(counts));
  for (const corpus of CORPORA) {
    const own = pending.filter((counts) => counts.corpus === corpus);
    const [terms, sum] = [new Map<string, number>(), { passages: 0, length: 0 }];
    for (const counts of own) {
      for (const [term, change] of counts.terms) terms.set(term, (terms.get(term) ?? 0) + change);
      sum.passages += counts.passages;
      sum.length += counts.length;
    }
    if (own.length > 0) await addCounts(tx, { corpus, terms: [...terms], ...sum });
  }
}

/** On PostgreSQL. If it fails, or a crash undoes it, the changes are still pending for the next. */
export function settleCounts(db: Db): Promise<void> {
  if (upcoming.has(db)) return upcoming.get(db)!;
  const begin = (): void => void (upcoming.get(db) === settled && upcoming.delete(db));
  const settled: Promise<void> = transactOn(db, ['counts'], async (tx) => {
    begin();
    await sql`set local synchronous_commit = off`.execute(tx);
    await addPendingCounts(tx);
  }).finally(begin);
  upcoming.set(db, settled);
  return settled;
}
