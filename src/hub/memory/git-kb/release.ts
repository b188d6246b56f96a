// Deletes the copies of memory files that no working tree holds any more, with no tombstone: git has their past.
import { daysAgo } from '../../../system/time.ts';
import { giveWay } from '../../db/give-way.ts';
import type { Db, Row } from '../../db/tables.ts';
import { IndexWriter } from '../index/index-writer.ts';
import type { MemoryTx } from '../transaction.ts';

/** Hooks wait for one batch. */
const DROPPED_AT_ONCE = 50;
/** A working tree that is used again just sends its files again. */
const UNUSED_DAYS = 14;
const OF_A_COPY = ['feedback', 'reviews', 'learnt_terms', 'corrections', 'recall_hits'] as const;

type Folder = Pick<Row<'git_folders'>, 'owner_id' | 'id'>;

/** Takes all but `kept` out of a folder. They wait in the folder with no id, which nobody sees. */
export async function release(db: Db, { owner_id, id }: Folder, kept: string[] = []): Promise<void> {
  await db
    .updateTable('git_files')
    .set({ folder_id: '' })
    .where((where) => where.and({ owner_id, folder_id: id }))
    .where('hash', 'not in', ['', ...kept])
    .execute();
}

export async function dropSomeReleased({ db, index }: Pick<MemoryTx, 'db' | 'index'>): Promise<void> {
  const some = db.selectFrom('git_files').select('memory_id').where('folder_id', '=', '').limit(DROPPED_AT_ONCE);
  const released = (await some.execute()).map(({ memory_id }) => memory_id);
  if (released.length === 0) return;
  await db.deleteFrom('git_files').where('folder_id', '=', '').where('memory_id', 'in', released).execute();
  const held = db.selectFrom('git_files').select('memory_id').where('memory_id', 'in', released);
  const unheld = db.deleteFrom('memories').where('id', 'in', released).where('id', 'not in', held);
  const ids = (await unheld.returning('id').execute()).map(({ id }) => id);
  for (const id of ids) await index.remove(id);
  for (const table of ids.length > 0 ? OF_A_COPY : [])
    await db.deleteFrom(table).where('memory_id', 'in', ids).execute();
}

export async function dropGitFolder(db: Db, { owner_id, id }: Folder): Promise<void> {
  await release(db, { owner_id, id });
  await db
    .deleteFrom('git_folders')
    .where((where) => where.and({ owner_id, id }))
    .execute();
}

/** In the background. A hub that has never had a folder writes nothing. */
export async function sweepGitCopies(database: Db, stopping: AbortSignal): Promise<void> {
  const unused = database.selectFrom('git_folders').select(['owner_id', 'id']);
  for (const folder of await unused.where('seen_at', '<', daysAgo(UNUSED_DAYS)).execute())
    await database.transaction().execute((db) => dropGitFolder(db, folder));
  const released = database.selectFrom('git_files').select('hash').where('folder_id', '=', '').limit(1);
  while (!stopping.aborted && (await released.executeTakeFirst())) {
    await database.transaction().execute(async (db) => {
      const index = new IndexWriter(db);
      await dropSomeReleased({ db, index });
      await index.flush();
    });
    await giveWay();
  }
}
