// Checks the search index and the entity graph against the memories. They differ only after a bug, or an outside edit.
import { chunk } from 'es-toolkit';
import type { RouteRequest } from '../../../protocol/routes.ts';
import type { Repair } from '../../../protocol/upkeep.ts';
import { audit } from '../../accounts/audit.ts';
import { giveWay } from '../../db/give-way.ts';
import type { Db } from '../../db/tables.ts';
import { extractByRule } from '../../text/entities/extract.ts';
import { keyOf } from '../../text/entities/mentions.ts';
import { type MemoryTx, writeMemories, type Writer } from '../transaction.ts';
import { extractPendingEntities, passageTexts, writeGraph } from './entities.ts';

const BATCH = 100;

export async function repairEdges(writer: Writer, { apply = false }: RouteRequest<'repairEdges'>): Promise<Repair> {
  const counts = await writeMemories(writer, async (tx) => ({
    ...(await checkIndex(tx, apply)),
    dangling_edges: await checkEdges(tx.db, apply),
  }));
  const report = { applied: apply, ...counts, missing_edges: await checkPassages(writer.db, apply) };
  if (!apply) return report;
  await extractPendingEntities(writer.db);
  await audit(writer, 'store.repaired', null, report);
  return report;
}

async function checkIndex(
  { db, index }: MemoryTx,
  apply: boolean,
): Promise<Pick<Repair, 'lost_successors' | 'stray_passages' | 'unindexed_memories'>> {
  const live = db.selectFrom('memories').select('id').where('deleted_at', 'is', null);
  const current = live.where('superseded_by', 'is', null);
  const existing = db.selectFrom('memories').select('id').where('purged_at', 'is', null);
  const orphaned = await live
    .where('superseded_by', 'not in', existing)
    .where('superseded_by', 'is not', null)
    .execute();
  const stray = await db.selectFrom('passages').select('memory_id').where('memory_id', 'not in', current).execute();
  const unindexed = await current.where('id', 'not in', db.selectFrom('passages').select('memory_id')).execute();
  if (apply) {
    for (const id of new Set(stray.map(({ memory_id }) => memory_id))) await index.remove(id);
    for (const { id } of [...orphaned, ...unindexed])
      await index.add(
        await db
          .updateTable('memories')
          .set({ superseded_by: null })
          .where('id', '=', id)
          .returningAll()
          .executeTakeFirstOrThrow(),
      );
  }
  return { lost_successors: orphaned.length, stray_passages: stray.length, unindexed_memories: unindexed.length };
}

async function checkEdges(db: Db, apply: boolean): Promise<number> {
  const passages = db.selectFrom('passages').select('id');
  let count = 0;
  for (const table of ['mentions', 'relations', 'model_results'] as const) {
    const query = apply
      ? db.deleteFrom(table).where('passage_id', 'not in', passages).returning('passage_id')
      : db.selectFrom(table).select('passage_id').where('passage_id', 'not in', passages);
    count += (await query.execute()).length;
  }
  const loose = await db
    .selectFrom('relations')
    .select(['passage_id', 'from_key', 'type', 'to_key'])
    .where('passage_id', 'in', passages)
    .where(({ or, not, exists, selectFrom }) =>
      or(
        (['from_key', 'to_key'] as const).map((end) =>
          not(
            exists(
              selectFrom('mentions')
                .select('key')
                .whereRef('mentions.passage_id', '=', 'relations.passage_id')
                .whereRef('key', '=', end),
            ),
          ),
        ),
      ),
    )
    .execute();
  for (const relation of apply ? loose : [])
    await db
      .deleteFrom('relations')
      .where((where) => where.and(relation))
      .execute();
  return count + loose.length;
}

async function checkPassages(database: Db, apply: boolean): Promise<number> {
  const linked = await database
    .selectFrom('passages')
    .select('id')
    .where('id', 'not in', database.selectFrom('unlinked_passages').select('passage_id'))
    .execute();
  let lacking = 0;
  for (const ids of chunk(
    linked.map(({ id }) => id),
    BATCH,
  )) {
    await database.transaction().execute(async (db) => {
      const mentions = await db
        .selectFrom('mentions')
        .select(['passage_id', 'key'])
        .where('passage_id', 'in', ids)
        .execute();
      const relations = await db
        .selectFrom('relations')
        .select(['passage_id', 'from_key', 'type', 'to_key'])
        .where('passage_id', 'in', ids)
        .execute();
      const stored = new Set([...mentions, ...relations].map((row) => Object.values(row).join('\n')));
      for (const { id, text, document_format, title } of await passageTexts(db, ids)) {
        const found = extractByRule(text, document_format, title);
        const expected = [
          ...found.entities.map(({ name }) => [id, keyOf(name)]),
          ...found.relations.map(({ from, type, to }) => [id, keyOf(from), type, keyOf(to)]),
        ];
        if (expected.every((row) => stored.has(row.join('\n')))) continue;
        lacking++;
        if (apply) await writeGraph(db, id, found, 'rule');
      }
    });
    await giveWay();
  }
  return lacking;
}
