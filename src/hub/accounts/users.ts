import { now } from '../../system/time.ts';
import { newId } from '../context.ts';
import type { Db, Row } from '../db/tables.ts';

/** The store's first user, who is made on the first start together with a private knowledge base. */
export async function ensureOwner(db: Db): Promise<Row<'users'>> {
  const existing = await db.selectFrom('users').selectAll().orderBy('created_at').executeTakeFirst();
  if (existing) return existing;
  const owner: Row<'users'> = { id: newId(), name: 'owner', role: 'admin', default_kb_id: newId(), created_at: now() };
  await db.transaction().execute(async (transaction) => {
    await transaction.insertInto('users').values(owner).execute();
    await transaction
      .insertInto('knowledge_bases')
      .values({
        id: owner.default_kb_id,
        owner_id: owner.id,
        name: 'private',
        description: '',
        visibility: 'private',
        created_at: now(),
      })
      .execute();
  });
  return owner;
}
