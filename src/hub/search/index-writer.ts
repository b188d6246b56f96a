import type { Database, TextIndex } from '../db/database.ts';
import type { Db, Row } from '../db/tables.ts';
import { hasOwnTitle } from '../memory/naming.ts';
import { ANALYSER_VERSION, analyseMemory, type Passage } from './analyse.ts';

const REBUILD_BATCH = 200;

/** Keeps the search index in step with `memories` inside one transaction. Most is written in bulk, by `flush`. */
export class IndexWriter {
  private readonly unindexed: number[] = [];
  private readonly termChanges = new Map<string, number>();
  private readonly totalChanges = { passages: 0, length: 0 };

  constructor(
    private readonly db: Db,
    private readonly textIndex: TextIndex,
  ) {}

  async add(memory: Row<'memories'>): Promise<void> {
    const { id: memory_id, kb_id, scope, repo, branch, text } = memory;
    const title = hasOwnTitle(memory) ? memory.title : '';
    for (const { start, end, length, title_terms, terms } of analyseMemory({
      title,
      text,
      tags: JSON.parse(memory.tags),
    })) {
      const passage = { start, end, length, title_terms, terms };
      const { id } = await this.db
        .insertInto('passages')
        .values({ memory_id, kb_id, scope, repo, branch, ...passage })
        .returning('id')
        .executeTakeFirstOrThrow();
      this.unindexed.push(id);
      this.count(passage, 1);
    }
  }

  async remove(memoryId: string): Promise<void> {
    await this.indexPassages();
    await this.textIndex.remove(this.db, memoryId);
    for (const passage of await this.db
      .deleteFrom('passages')
      .where('memory_id', '=', memoryId)
      .returningAll()
      .execute()) {
      this.count(passage, -1);
    }
  }

  async flush(): Promise<void> {
    await this.indexPassages();
    const { passages, length } = this.totalChanges;
    if (this.termChanges.size === 0 && passages === 0) return;
    await this.textIndex.countTerms(this.db, this.termChanges);
    await this.db
      .updateTable('index_totals')
      .set((total) => ({ passages: total('passages', '+', passages), length: total('length', '+', length) }))
      .execute();
  }

  private async indexPassages(): Promise<void> {
    if (this.unindexed.length > 0) await this.textIndex.add(this.db, this.unindexed.splice(0));
  }

  private count(passage: Passage, change: 1 | -1): void {
    for (const term of new Set(`${passage.title_terms} ${passage.terms}`.split(/[ \n]/))) {
      if (term) this.termChanges.set(term, (this.termChanges.get(term) ?? 0) + change);
    }
    this.totalChanges.passages += change;
    this.totalChanges.length += change * passage.length;
  }
}

/** Builds the index afresh if another version of the analyser made it. */
export async function ensureIndex({ db: database, textIndex }: Database): Promise<void> {
  const totals = await database.selectFrom('index_totals').select('analyser').executeTakeFirst();
  if (totals?.analyser === ANALYSER_VERSION) return;
  await database.transaction().execute(async (db) => {
    await textIndex.clear(db);
    for (const table of ['passages', 'terms', 'index_totals'] as const) await db.deleteFrom(table).execute();
    await db.insertInto('index_totals').values({ analyser: ANALYSER_VERSION, passages: 0, length: 0 }).execute();
    const live = db
      .selectFrom('memories')
      .selectAll()
      .where('deleted_at', 'is', null)
      .orderBy('id')
      .limit(REBUILD_BATCH);
    const writer = new IndexWriter(db, textIndex);
    for (let after: string | undefined = ''; after !== undefined;) {
      const rows: Row<'memories'>[] = await live.where('id', '>', after).execute();
      for (const row of rows) await writer.add(row);
      after = rows.at(-1)?.id;
    }
    await writer.flush();
  });
}
