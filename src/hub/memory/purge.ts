// Erasing a memory for good, with every row that may quote it.
import { now } from '../../system/time.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Db } from '../db/tables.ts';

/** Leaves a tombstone with nothing but the id. The URI goes too, since it may be made from the text. */
export async function erase({ db }: Actor, id: string): Promise<void> {
  const blank = {
    uri: `purged://${id}`,
    title: '',
    text: '',
    tags: '[]',
    text_hash: '',
    source_sha256: null,
    purged_at: now(),
  };
  await db.updateTable('memories').set(blank).where('id', '=', id).execute();
  for (const table of ['memory_versions', 'feedback', 'reviews'] as const)
    await db.deleteFrom(table).where('memory_id', '=', id).execute();
  await dropObservationsOf(db, id);
  await dropRecallsOf(db, id);
}

/** An automatic memory quotes the events that it was made of, so a purge deletes those too. */
async function dropObservationsOf(db: Db, memoryId: string): Promise<void> {
  for (const { owner_id, session_id, signature } of await db
    .selectFrom('proposals')
    .selectAll()
    .where('memory_id', '=', memoryId)
    .execute()) {
    await db
      .deleteFrom('observations')
      .where('owner_id', '=', owner_id)
      .where((where) => where.or({ session_id, signature }))
      .execute();
  }
}

/** A prompt that found a memory may well quote it, so a purge deletes those too. */
async function dropRecallsOf(db: Db, memoryId: string): Promise<void> {
  const finders = db.selectFrom('recall_hits').select('recall_id').where('memory_id', '=', memoryId);
  await db.deleteFrom('recalls').where('id', 'in', finders).execute();
  await db.deleteFrom('recall_hits').where('recall_id', 'in', finders).execute();
}
