// Writes the entity graph. Entities are extracted when the graph is first needed, so that no save or import waits.
import { withoutImageData } from '../../../protocol/data-uris.ts';
import type { Relation } from '../../../protocol/knowledge.ts';
import { giveWay } from '../../db/give-way.ts';
import { takeQueued, transactOn } from '../../db/locks.ts';
import type { Db, Row } from '../../db/tables.ts';
import { extractByRule, type Extraction } from '../../text/entities/extract.ts';
import { keyOf } from '../../text/entities/mentions.ts';
import { wholeRows } from '../whole-rows.ts';

const BATCH = 100;

export type PassageText = Pick<Row<'passages'>, 'id' | 'memory_id' | 'heading'> &
  Pick<Row<'memories'>, 'title' | 'text' | 'document_format' | 'version' | 'cues'>;

export async function passageTexts(db: Db, ids: number[]): Promise<PassageText[]> {
  const passages = await db
    .selectFrom('passages')
    .select(['id', 'memory_id', 'heading', 'start', 'end'])
    .where('id', 'in', [-1, ...ids])
    .execute();
  const memories = await wholeRows(db, [...new Set(passages.map(({ memory_id }) => memory_id))]);
  return passages.flatMap(({ start, end, ...passage }) => {
    const memory = memories.find(({ id }) => id === passage.memory_id);
    if (!memory) return [];
    const { title, text, document_format, version, cues } = memory;
    return { ...passage, title, document_format, version, cues, text: withoutImageData(text.slice(start, end)) };
  });
}

/** For these memories, or for all. Returns how many passages it read. Hooks are answered between its batches. */
export async function extractPendingEntities(database: Db, memoryIds?: string[]): Promise<number> {
  for (let linked = 0; ; await giveWay()) {
    const count = await transactOn(database, memoryIds ? [] : ['graph'], async (db) => {
      let next = db.selectFrom('unlinked_passages').select('passage_id').limit(BATCH);
      if (memoryIds)
        next = next.where(
          'passage_id',
          'in',
          db
            .selectFrom('passages')
            .select('id')
            .where('memory_id', 'in', ['', ...memoryIds]),
        );
      const taken = await takeQueued(db, 'unlinked_passages', next);
      for (const { id, text, document_format, title } of await passageTexts(db, taken)) {
        await writeGraph(db, id, extractByRule(text, document_format, title), 'rule');
        await giveWay(db);
      }
      return taken.length;
    });
    linked += count;
    if (count < BATCH) return linked;
  }
}

export async function writeGraph(
  db: Db,
  passage_id: number,
  { entities, relations }: Extraction,
  mode: Relation['mode'],
): Promise<void> {
  const mentions = entities.map(({ name, type }) => ({ passage_id, key: keyOf(name), name, type, mode }));
  const links = relations.map(({ from, type, to, evidence }) => ({
    passage_id,
    from_key: keyOf(from),
    type,
    to_key: keyOf(to),
    evidence,
    mode,
  }));
  if (mentions.length > 0)
    await db
      .insertInto('mentions')
      .values(mentions)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  if (links.length > 0)
    await db
      .insertInto('relations')
      .values(links)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
}
