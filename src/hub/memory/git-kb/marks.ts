import type { Marks } from '../../../protocol/search.ts';
import { GIT_KB } from '../../../protocol/uris.ts';
import type { Actor } from '../../accounts/actor.ts';

/** A source of marks. It needs no query for memories that are known to be elsewhere. */
export async function gitFilesOf(
  { db }: Actor,
  memories: { id: string; kb_id?: string }[],
): Promise<Map<string, Marks>> {
  const ids = memories.filter(({ kb_id = GIT_KB }) => kb_id === GIT_KB).map(({ id }) => id);
  if (ids.length === 0) return new Map();
  const rows = await db.selectFrom('memories').select(['id', 'kb_id', 'origin']).where('id', 'in', ids).execute();
  const copies = rows.filter(({ kb_id }) => kb_id === GIT_KB);
  return new Map(copies.map(({ id, origin }) => [id, { kb_name: GIT_KB, git_file: origin }]));
}
