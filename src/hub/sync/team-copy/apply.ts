import { OWNER_KEY } from '../../../protocol/accounts.ts';
import { MemhubError } from '../../../protocol/errors.ts';
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import type { Person } from '../../../protocol/sync.ts';
import { now } from '../../../system/time.ts';
import { type CachingActor, type Kb, reachableKbs } from '../../accounts/access.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Writer } from '../../memory/transaction.ts';
import { cleanLabel } from '../../text/clean.ts';
import { applySyncChanges } from '../apply.ts';
import { applySyncMoves } from '../moves.ts';

/** A copy takes any author's name, so no admin of a team's hub may make one there. */
export function requireStoreOwner({ key }: Actor): void {
  if (key.id !== OWNER_KEY.id)
    throw new MemhubError('forbidden', "A copy of a team's is kept only by the Runtime of this hub's own machine.");
}

/** The team's hub has allowed these changes, so the user's own role does not count. */
export async function asKeeperOf(writer: Writer, kb?: string): Promise<Writer & CachingActor> {
  requireStoreOwner(writer);
  const copies = await writer.db.selectFrom('knowledge_bases').selectAll().where('team_copy', 'is not', null).execute();
  if (kb && !copies.some(({ id }) => id === kb))
    throw new MemhubError('not_found', `No copy of a team's knowledge base has the id ${kb}.`);
  const own = (await reachableKbs(writer)).filter(({ team_copy }) => !team_copy);
  return {
    ...writer,
    cachedKbs: [...own, ...copies.map((copy): Kb => ({ ...copy, role: 'owner', team_copy: 'admin' }))],
  };
}

export async function applyTeamMoves(
  writer: Writer,
  request: RouteRequest<'applyTeamMoves'>,
): Promise<RouteOutput<'applyTeamMoves'>> {
  return applySyncMoves(await asKeeperOf(writer), request);
}

export async function applyTeamChanges(
  writer: Writer,
  request: RouteRequest<'applyTeamChanges'>,
): Promise<RouteOutput<'applyTeamChanges'>> {
  const own = [request.user_id, writer.user.id];
  const stored = new Set<string>();
  /** A teammate is a removed user here: they have a name, and can never sign in. */
  async function idOf({ db }: Actor, person?: Person): Promise<string> {
    if (!person || own.includes(person.id)) return writer.user.id;
    const { id } = person;
    if (stored.has(id)) return id;
    const name = cleanLabel(person.name);
    await db
      .insertInto('users')
      .values({ id, name, role: 'member', default_kb_id: '', created_at: now(), removed_at: now() })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ name }).where('users.default_kb_id', '=', ''))
      .execute();
    stored.add(id);
    return id;
  }
  return applySyncChanges(await asKeeperOf(writer, request.kb), request, async (tx, { author, editor = author }) => ({
    author: await idOf(tx, author),
    editor: await idOf(tx, editor),
  }));
}
