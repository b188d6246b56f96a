import type { Member } from '../../protocol/accounts.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Page } from '../../protocol/fields.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { now } from '../../system/time.ts';
import type { Row } from '../db/tables.ts';
import { type Kb, requireKb, requireOriginalKb, requireShareable } from './access.ts';
import type { Actor } from './actor.ts';
import { audit } from './audit.ts';
import { requireUser } from './users.ts';

/** Its creator comes first, and is always an owner. */
export async function listMembers(actor: Actor, request: RouteRequest<'listMembers'>): Promise<Page<Member>> {
  const kb = await requireKb(actor, request.kb);
  const users = actor.db.selectFrom('users').select(['users.id as user_id', 'name']).where('removed_at', 'is', null);
  const creators = await users.where('id', '=', kb.owner_id).execute();
  const others = await users
    .innerJoin('members', 'members.user_id', 'users.id')
    .select('members.role')
    .where('kb_id', '=', kb.id)
    .orderBy('members.created_at')
    .execute();
  return {
    items: [...creators.map((creator) => ({ ...creator, role: 'owner' as const })), ...others],
    next_cursor: null,
  };
}

/** Adding a member changes the visibility of a private knowledge base to `members`. */
export async function setMember(tx: Actor, { role, ...request }: RouteRequest<'setMember'>): Promise<Member> {
  const { db } = tx;
  const kb = await requireOriginalKb(tx, request.kb, 'owner');
  const user = await requireUser(db, request.user);
  requireNotCreator(kb, user);
  const membership = { kb_id: kb.id, user_id: user.id };
  const isIn = kb.visibility === 'team' || (await roleOf(tx, membership));
  if (!isIn || kb.visibility === 'private') await requireShareable(tx, kb);
  if (kb.visibility === 'private')
    await db.updateTable('knowledge_bases').set({ visibility: 'members' }).where('id', '=', kb.id).execute();
  await db
    .insertInto('members')
    .values({ ...membership, role, created_at: now() })
    .onConflict((conflict) => conflict.columns(['user_id', 'kb_id']).doUpdateSet({ role }))
    .execute();
  await audit(tx, 'member.set', kb.id, { user: user.name, role });
  return { user_id: user.id, name: user.name, role };
}

export async function removeMember(tx: Actor, request: RouteRequest<'removeMember'>): Promise<Member> {
  const user = await requireUser(tx.db, request.user);
  // Nobody may leave a `team` knowledge base: that would only lift a restriction that an owner has set.
  const isLeaving = user.id === tx.user.id && (await requireKb(tx, request.kb)).visibility === 'members';
  const kb = await requireOriginalKb(tx, request.kb, isLeaving ? 'reader' : 'owner');
  requireNotCreator(kb, user);
  const membership = { kb_id: kb.id, user_id: user.id };
  const role = await roleOf(tx, membership);
  if (!role) throw new MemhubError('not_found', `${user.name} is not a member of "${kb.name}".`);
  await tx.db
    .deleteFrom('members')
    .where((where) => where.and(membership))
    .execute();
  await audit(tx, 'member.removed', kb.id, { user: user.name });
  return { user_id: user.id, name: user.name, role };
}

async function roleOf(
  { db }: Actor,
  membership: Pick<Row<'members'>, 'kb_id' | 'user_id'>,
): Promise<Member['role'] | undefined> {
  const member = await db
    .selectFrom('members')
    .select('role')
    .where((where) => where.and(membership))
    .executeTakeFirst();
  return member?.role;
}

function requireNotCreator(kb: Kb, user: Row<'users'>): void {
  if (kb.owner_id === user.id)
    throw new MemhubError('invalid_input', `"${kb.name}" belongs to ${user.name}, who stays its owner.`);
}
