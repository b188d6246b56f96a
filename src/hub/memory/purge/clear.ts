// Erases all of one user's logged prompts or observations, from the live database or from a copy of any format.
import { formatOf } from '../../db/migrate.ts';
import { countRows } from '../../db/paging.ts';
import type { Db } from '../../db/tables.ts';

export interface Clear {
  owner_id: string;
  /** `recalls` has prompts, searches and questions alike. */
  table: 'recalls' | 'observations';
}

/** Returns how many rows of the table it erased. */
export async function clearRecords(db: Db, { owner_id, table }: Clear): Promise<number> {
  const format = await formatOf(db);
  if (table === 'observations' && format < 2) return 0;
  const own = db.selectFrom(table).where('owner_id', '=', owner_id);
  const erased = await countRows(own);
  if (table === 'recalls') await db.deleteFrom('recall_hits').where('recall_id', 'in', own.select('id')).execute();
  else {
    const open = db
      .deleteFrom('proposals')
      .where('owner_id', '=', owner_id)
      .where('status', '=', 'proposed')
      .where('reason', '!=', 'lesson');
    // Like a lesson, an agent's change that waits for approval was not made from observations.
    await (format < 5 ? open : open.where('change', 'is', null)).execute();
  }
  if (table === 'recalls' && format > 5) await db.deleteFrom('learnt_terms').where('owner_id', '=', owner_id).execute();
  if (table === 'recalls' && format > 8)
    for (const derived of ['corrections', 'session_starts'] as const)
      await db.deleteFrom(derived).where('owner_id', '=', owner_id).execute();
  await db.deleteFrom(table).where('owner_id', '=', owner_id).execute();
  return erased;
}
