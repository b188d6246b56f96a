// Who may use which knowledge base. Every read and write of a memory asks here.
import { MemhubError } from '../../protocol/errors.ts';
import type { Context } from '../context.ts';

/** The ids of the knowledge bases that the caller may read, or of the one that `wanted` names. */
export async function readableKbs({ db, user }: Context, wanted?: string): Promise<string[]> {
  const all = await db.selectFrom('knowledge_bases').select(['id', 'name']).where('owner_id', '=', user.id).execute();
  if (wanted === undefined) return all.map((kb) => kb.id);
  const named = all.find((kb) => kb.id === wanted || kb.name.toLowerCase() === wanted.toLowerCase());
  if (named) return [named.id];
  throw new MemhubError(
    'not_found',
    `No knowledge base is called "${wanted}".`,
    `Yours are: ${all.map((kb) => kb.name).join(', ')}.`,
  );
}

export async function writableKb(context: Context, wanted?: string): Promise<string> {
  const [named] = wanted === undefined ? [] : await readableKbs(context, wanted);
  return named ?? context.user.default_kb_id;
}

export function requireAdmin({ user }: Context): void {
  if (user.role !== 'admin') throw new MemhubError('forbidden', 'Only an admin may do this.');
}
