import { chunk } from 'es-toolkit';
import { sql } from 'kysely';
import type { Steps } from '../../../protocol/steps.ts';
import { insertAll } from '../../db/bulk.ts';
import { isPostgres, type TextIndex } from '../../db/database.ts';
import { giveWay, runGivingWay } from '../../db/give-way.ts';
import { CORPORA, type Corpus } from '../../db/corpora.ts';
import type { Db, Row } from '../../db/tables.ts';
import { textIndexOf } from '../../db/text-index.ts';
import { analyseMemory, type Passage } from '../../text/analyser.ts';
import { hasOwnTitle } from '../naming.ts';
import { addAnchors, mayPutOffAnchors } from './anchors.ts';
import { addCounts, addPendingCounts, type Counts, postponeCounts } from './counts.ts';

/** What one statement takes, since hooks wait for it. */
const AT_ONCE = { passages: 500, chars: 250_000, removed: 100 };

export type NewPassage = Omit<Row<'passages'>, 'id'>;

/** Index changes for one corpus that are not yet written. */
class Changes {
  readonly unwritten: NewPassage[] = [];
  /** The memories that those are of. */
  readonly memories: Row<'memories'>[] = [];
  /** `countedIn` is the last passage that had the term, since each counts once. */
  readonly terms = new Map<string, { change: number; countedIn: Passage }>();
  passages = 0;
  length = 0;

  count(passage: Passage, change: 1 | -1): void {
    for (const term of `${passage.title_terms} ${passage.terms}`.replaceAll('\n', ' ').split(' ')) {
      const count = this.terms.get(term);
      if (!count) this.terms.set(term, { change, countedIn: passage });
      else if (count.countedIn !== passage) {
        count.change += change;
        count.countedIn = passage;
      }
    }
    this.terms.delete('');
    this.passages += change;
    this.length += change * passage.length;
  }
}

/** Keeps the search index in step with `memories` inside one transaction. Most is written in bulk, by `flush`. */
export class IndexWriter {
  hasAdded = false;
  private readonly changes: Record<Corpus, Changes> = { notes: new Changes(), documents: new Changes() };

  private readonly textIndex: TextIndex;

  /** Unless it `isAlone`, its transaction holds only the locks of the memories' knowledge bases. */
  constructor(
    private readonly db: Db,
    private readonly isAlone = true,
  ) {
    this.textIndex = textIndexOf(db);
  }

  /** The memory's row must be stored by the next `remove` or `flush`. */
  async add(memory: Row<'memories'>, analysed?: NewPassage[]): Promise<void> {
    const passages = analysed ?? (await runGivingWay(passagesOf(memory), this.db));
    const corpus = passages[0]?.lane;
    if (!corpus) return;
    for (const passage of passages) {
      this.changes[corpus].unwritten.push(passage);
      this.changes[corpus].count(passage, 1);
      if (passages.length > 1) await giveWay(this.db);
    }
    this.changes[corpus].memories.push(memory);
    this.hasAdded = true;
  }

  async remove(memoryId: string): Promise<void> {
    const { db } = this;
    for (const corpus of CORPORA) await this.indexPassages(corpus);
    const passages = await db.selectFrom('passages').select(['id', 'lane']).where('memory_id', '=', memoryId).execute();
    for (const some of chunk(passages, AT_ONCE.removed)) {
      const ids = some.map(({ id }) => id);
      await this.textIndex.remove(db, some[0]!.lane, ids);
      for (const passage of await db.deleteFrom('passages').where('id', 'in', ids).returningAll().execute())
        this.changes[passage.lane].count(passage, -1);
      if (passages.length > 1) await giveWay(db);
    }
  }

  async flush(): Promise<void> {
    for (const corpus of CORPORA) {
      await this.indexPassages(corpus);
      const { terms, passages, length } = this.changes[corpus];
      if (terms.size === 0 && passages === 0) continue;
      const counts: Counts = {
        corpus,
        terms: [...terms].map(([term, { change }]) => [term, change]),
        passages,
        length,
      };
      // A count that a pending change has yet to raise must not be lowered first.
      if (this.isAlone && isPostgres(this.db)) await addPendingCounts(this.db);
      await (this.isAlone ? addCounts : postponeCounts)(this.db, counts);
    }
  }

  private async indexPassages(corpus: Corpus): Promise<void> {
    const { unwritten, memories } = this.changes[corpus];
    while (unwritten.length > 0) {
      let chars = 0;
      const isFull = ({ terms }: NewPassage, index: number): boolean =>
        index + 1 === AT_ONCE.passages || (chars += terms.length) > AT_ONCE.chars;
      await this.insert(corpus, unwritten.splice(0, unwritten.findIndex(isFull) + 1 || unwritten.length));
      if (unwritten.length > 0) await giveWay(this.db);
    }
    const stored = memories.splice(0);
    if (stored.length > 0 && !(await mayPutOffAnchors(this.db, stored.length))) await addAnchors(this.db, stored);
  }

  private async insert(corpus: Corpus, passages: NewPassage[]): Promise<void> {
    const { db } = this;
    // Writes to a knowledge base are one at a time, so its rows after the last id are exactly these passages.
    const last = await db.selectFrom('passages').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
    await insertAll(db, 'passages', passages);
    const kbs = [...new Set(passages.map(({ kb_id }) => kb_id))];
    const isNew = sql<boolean>`id > ${last?.id ?? 0} and kb_id in (${sql.join(kbs)})`;
    const added = db.selectFrom('passages').select('id').where(isNew);
    await this.textIndex.add(db, corpus, isNew);
    await db.insertInto('unlinked_passages').columns(['passage_id']).expression(added).execute();
    if (corpus === 'notes')
      await db.insertInto('uncompared_passages').columns(['passage_id']).expression(added).execute();
  }
}

export function* passagesOf(memory: Row<'memories'>): Steps<NewPassage[]> {
  if (memory.superseded_by) return [];
  const { id: memory_id, kb_id, scope, repo, text, uri, document_format } = memory;
  const branch = scope === 'branch' ? memory.branch : '';
  const lane = document_format ? 'documents' : 'notes';
  const title = document_format || hasOwnTitle(memory) ? memory.title : '';
  const [tags, cues] = [JSON.parse(memory.tags), JSON.parse(memory.cues)];
  const passages = yield* analyseMemory({ title, text, tags, cues, uri, document_format });
  return passages.map((passage) => ({ memory_id, kb_id, scope, repo, branch, lane, ...passage }));
}
