import type { FormerMember, Member, MemberRole } from '../../protocol/accounts.ts';
import type { AsSeen } from '../../protocol/documents.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Page } from '../../protocol/fields.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { now } from '../../system/time.ts';
import type { Db, Row } from '../db/tables.ts';
import { type Kb, requireKb, requireOriginalKb, requireShareable } from './access.ts';
import type { Actor } from './actor.ts';
import { audit } from './audit.ts';
import { findUser, requireUser } from './users.ts';

type Membership = Pick<Row<'members'>, 'kb_id' | 'user_id'>;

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
    items: [
      ...creators.map((creator) => ({ ...creator, role: 'owner' as const })),
      ...(kb.visibility === 'private' ? [] : others),
    ],
    next_cursor: null,
  };
}

/** Adding a member changes the visibility of a private knowledge base to `members`. */
export async function setMember(tx: Actor, { role, ...request }: RouteRequest<'setMember'>): Promise<Member> {
  const { db } = tx;
  const kb = await requireKbAsSeen(tx, request);
  const user = await requireUser(db, request.user);
  requireNotCreator(kb, user);
  const membership = { kb_id: kb.id, user_id: user.id };
  if (kb.visibility === 'private') {
    await adjustMembers(tx, kb, 'members');
    await db.updateTable('knowledge_bases').set({ visibility: 'members' }).where('id', '=', kb.id).execute();
  }
  const before = (await roleOf(tx, membership)) ?? 'none';
  if (before !== (request.expected_role ?? before)) throw changedMeanwhile(kb);
  if (before === 'none' && kb.visibility !== 'team') await requireShareable(tx, kb);
  await saveRole(db, membership, role);
  await audit(tx, 'member.set', kb.id, { user: user.name, role });
  return { user_id: user.id, name: user.name, role };
}

export async function removeMember(tx: Actor, request: RouteRequest<'removeMember'>): Promise<FormerMember> {
  const user = await requireUser(tx.db, request.user);
  // Nobody may leave a `team` knowledge base: that would only lift a restriction that an owner has set.
  const isLeaving = user.id === tx.user.id && (await requireKb(tx, request.kb)).visibility === 'members';
  const kb = await requireOriginalKb(tx, request.kb, isLeaving ? 'reader' : 'owner');
  requireNotCreator(kb, user);
  const membership = { kb_id: kb.id, user_id: user.id };
  const role = await roleOf(tx, membership);
  if (!role) throw new MemhubError('not_found', `${user.name} is not a member of "${kb.name}".`);
  const remaining_role = kb.visibility !== 'team' ? undefined : user.role === 'admin' ? 'owner' : kb.team_role;
  if (role === 'reader' && remaining_role === 'writer') {
    const message = `Everyone writes to "${kb.name}", so removing ${user.name} would make them a writer.`;
    throw new MemhubError('invalid_input', message, 'To shut them out, first share it only with its members.');
  }
  await deleteRole(tx.db, membership);
  await audit(tx, 'member.removed', kb.id, { user: user.name });
  return { user_id: user.id, name: user.name, role, remaining_role };
}

/** For an owner's change, which is refused if they decided on it by settings that have changed since. */
export async function requireKbAsSeen(tx: Actor, { kb: wanted, expected = {} }: AsSeen): Promise<Kb> {
  const kb = await requireOriginalKb(tx, wanted, 'owner');
  if (Object.entries(expected).every(([field, value]) => kb[field as keyof typeof expected] === value)) return kb;
  throw changedMeanwhile(kb);
}

/** Call it with each change of visibility, so that nobody gets access back unasked, and the actor keeps theirs. */
export async function adjustMembers({ db, user }: Actor, kb: Kb, visibility: Kb['visibility']): Promise<void> {
  // An earlier version kept a private one's members, so they are dropped on the way out too.
  if (kb.visibility === 'private' || visibility === 'private')
    await db.deleteFrom('members').where('kb_id', '=', kb.id).execute();
  if (kb.visibility !== 'team' || visibility !== 'members' || kb.owner_id === user.id) return;
  const membership = { kb_id: kb.id, user_id: user.id };
  await ((await findUser(db, kb.owner_id)) ? saveRole(db, membership, 'owner') : handOver(db, membership));
}

/** Puts the user in the place of a creator who was removed. */
export async function handOver(db: Db, { kb_id, user_id }: Membership): Promise<void> {
  await db.updateTable('knowledge_bases').set({ owner_id: user_id }).where('id', '=', kb_id).execute();
  await deleteRole(db, { kb_id, user_id });
}

async function saveRole(db: Db, membership: Membership, role: MemberRole): Promise<void> {
  await db
    .insertInto('members')
    .values({ ...membership, role, created_at: now() })
    .onConflict((conflict) => conflict.columns(['user_id', 'kb_id']).doUpdateSet({ role }))
    .execute();
}

async function deleteRole(db: Db, membership: Membership): Promise<void> {
  await db
    .deleteFrom('members')
    .where((where) => where.and(membership))
    .execute();
}

function changedMeanwhile({ name }: Kb): MemhubError {
  const hint = 'Nothing was saved. Look at what changed, and save again.';
  return new MemhubError('conflict', `The settings or members of "${name}" have changed meanwhile.`, hint);
}

async function roleOf({ db }: Actor, membership: Membership): Promise<MemberRole | undefined> {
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
