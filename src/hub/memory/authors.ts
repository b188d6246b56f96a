// Where a memory comes from. A teammate's words must never pass for the user's own.
import type { Marks } from '../../protocol/search.ts';
import type { Actor } from '../accounts/actor.ts';

/** By id. It leaves out the memories in the user's default knowledge base, which need no mark. */
export async function authorsOf(
  { db, user }: Actor,
  memories: { id: string; kb_id?: string }[],
): Promise<Map<string, Marks>> {
  const ids = memories.filter(({ kb_id }) => kb_id !== user.default_kb_id).map(({ id }) => id);
  if (ids.length === 0) return new Map();
  const rows = await db
    .selectFrom('memories')
    .innerJoin('knowledge_bases', 'knowledge_bases.id', 'memories.kb_id')
    .innerJoin('users', 'users.id', 'memories.owner_id')
    .select([
      'memories.id',
      'memories.owner_id',
      'visibility',
      'knowledge_bases.name as kb_name',
      'users.name as author',
    ])
    // An earlier version belongs to whoever replaced it.
    .select(({ selectFrom }) =>
      selectFrom('memory_versions')
        .innerJoin('users as editors', 'editors.id', 'memory_versions.owner_id')
        .select('editors.name')
        .whereRef('memory_id', '=', 'memories.id')
        .orderBy('memory_versions.version', 'desc')
        .limit(1)
        .as('editor'),
    )
    .where('memories.id', 'in', [...new Set(ids)])
    .where('memories.kb_id', '!=', user.default_kb_id)
    .execute();
  return new Map(
    rows.map(({ id, owner_id, visibility, kb_name, author, editor }) => [
      id,
      {
        kb_name,
        ...((visibility !== 'private' || owner_id !== user.id) && { author }),
        ...(editor && editor !== author && { edited_by: editor }),
      },
    ]),
  );
}
