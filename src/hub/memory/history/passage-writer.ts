import { chunk } from 'es-toolkit';
import { insertAll } from '../../db/bulk.ts';
import { readMeta, writeMeta } from '../../db/meta.ts';
import type { Db } from '../../db/tables.ts';
import { sessionIndexOf, textIndexOf } from '../../db/text-index.ts';
import { ANALYSER_VERSION, termSetOf } from '../../text/analyser.ts';
import { errorKeysOf } from '../../text/error-keys.ts';
import { partsOfFix, type PastPassage } from './passages.ts';

const IDS_PER_STATEMENT = 500;

/** Keeps the index and the vectors in step with `past_passages`, inside one transaction. `flush` writes the most. */
export class PassageWriter {
  private readonly unstored: PastPassage[] = [];
  private readonly unindexed: [id: number, terms: string][] = [];
  private readonly counts = new Map<string, number>();
  private total = 0;

  constructor(private readonly db: Db) {}

  /** `isIndexed` is false for a session that waits for its terms. */
  add(passages: PastPassage[], isIndexed: boolean): void {
    for (const passage of passages) this.unstored.push(passage);
    if (isIndexed) this.index(passages);
  }

  index(passages: PastPassage[]): void {
    for (const passage of passages) this.unindexed.push([passage.id, this.count(passage, 1).join(' ')]);
  }

  async remove(ids: number[], isIndexed: boolean): Promise<void> {
    const { db } = this;
    for (const some of chunk(ids, IDS_PER_STATEMENT)) {
      const removed = await db.deleteFrom('past_passages').where('id', 'in', some).returningAll().execute();
      await db.deleteFrom('past_vectors').where('id', 'in', some).execute();
      if (!isIndexed) continue;
      await sessionIndexOf(db).remove(db, some);
      for (const passage of removed) this.count(passage, -1);
    }
  }

  async flush(): Promise<void> {
    const { db, counts } = this;
    await insertAll(db, 'past_passages', this.unstored.splice(0));
    // FTS5 starts a new segment whenever an id is lower than the one before.
    const unindexed = this.unindexed.splice(0).sort(([a], [b]) => a - b);
    if (unindexed.length > 0) await sessionIndexOf(db).add(db, unindexed);
    if (counts.size > 0) await textIndexOf(db).countTerms(db, 'past_terms', [...counts]);
    if (this.total !== 0) await writeMeta(db, 'history_passages', String((await countIndexed(db)) + this.total));
    counts.clear();
    this.total = 0;
  }

  private count({ kind, text }: PastPassage, change: 1 | -1): string[] {
    const terms = [...termSetOf(text), ...new Set(kind === 'fixed' ? errorKeysOf(partsOfFix(text).error) : [])];
    for (const term of terms) this.counts.set(term, (this.counts.get(term) ?? 0) + change);
    this.total += change;
    return terms;
  }
}

export async function countIndexed(db: Db): Promise<number> {
  return Number((await readMeta(db, 'history_passages')) ?? 0);
}

/** Drops an index that another analyser made: its terms could not be taken out again. Each session then waits for new ones. */
export async function dropOutdatedIndex(db: Db): Promise<void> {
  if ((await readMeta(db, 'history_analyser')) === String(ANALYSER_VERSION)) return;
  await sessionIndexOf(db).clear(db);
  await db.deleteFrom('past_terms').execute();
  await db.updateTable('past_sessions').set({ pending: 'terms' }).execute();
  await writeMeta(db, 'history_passages', '0');
  await writeMeta(db, 'history_analyser', String(ANALYSER_VERSION));
}
