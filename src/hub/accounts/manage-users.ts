// What an admin does to users.
import type { User } from '../../protocol/accounts.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import type { NewUser } from '../../protocol/sign-in.ts';
import { now } from '../../system/time.ts';
import type { Row } from '../db/tables.ts';
import { type Actor, transact } from './actor.ts';
import { auditForBoth } from './audit.ts';
import { issueLink } from './sign-in/links.ts';
import { findOwner, insertUser, requireFreeName, requireUser, toUser } from './users.ts';

/** Removes a user's event rules, or only those with one action. */
export type DropEventRules = (user: Actor, action?: 'notify') => Promise<void>;

export function addUser(actor: Actor, { name, role }: RouteRequest<'addUser'>, baseUrl: string): Promise<NewUser> {
  return transact(actor, async (tx) => {
    const user = await insertUser(tx.db, name, role);
    await auditForBoth(tx, user, 'user.added', user.id, { name, role });
    return { ...toUser(user), ...(await issueLink(tx.db, user, 'password', baseUrl)) };
  });
}

/** The old password works until the link is used. */
export function resetPassword(actor: Actor, request: RouteRequest<'resetPassword'>, baseUrl: string): Promise<NewUser> {
  return transact(actor, async (tx) => {
    const user = await requireUser(tx.db, request.user);
    await auditForBoth(tx, user, 'user.link_made', user.id, { name: user.name });
    return { ...toUser(user), ...(await issueLink(tx.db, user, 'password', baseUrl)) };
  });
}

export async function changeUser(
  tx: Actor,
  change: RouteRequest<'changeUser'>,
  dropEventRules: DropEventRules,
): Promise<User> {
  const user = await requireUser(tx.db, change.user);
  const { name = user.name, role = user.role } = change;
  await requireFreeName(tx.db, name, user.id);
  if (role !== 'admin' && user.role === 'admin') {
    await requireNotOwner(tx, user);
    await dropEventRules({ ...tx, user }, 'notify');
  }
  await tx.db.updateTable('users').set({ name, role }).where('id', '=', user.id).execute();
  await auditForBoth(tx, user, 'user.changed', user.id, { name, role });
  return toUser({ ...user, name, role });
}

/** Their shared memories stay available. Their private ones stay in the store, where nobody can read them. */
export async function removeUser(
  tx: Actor,
  request: RouteRequest<'removeUser'>,
  dropEventRules: DropEventRules,
): Promise<User> {
  const { db } = tx;
  const user = await requireUser(db, request.user);
  await requireNotOwner(tx, user);
  await db.updateTable('users').set({ removed_at: now(), password_hash: null }).where('id', '=', user.id).execute();
  await db
    .updateTable('api_keys')
    .set({ revoked_at: now() })
    .where('owner_id', '=', user.id)
    .where('revoked_at', 'is', null)
    .execute();
  await db.deleteFrom('tickets').where('user_id', '=', user.id).execute();
  await db.deleteFrom('members').where('user_id', '=', user.id).execute();
  await dropEventRules({ ...tx, user });
  await transferKbs(tx, user);
  await auditForBoth(tx, user, 'user.removed', user.id, { name: user.name });
  return toUser(user);
}

async function requireNotOwner({ db }: Actor, user: Row<'users'>): Promise<void> {
  if (user.id !== (await findOwner(db))?.id) return;
  const hint = 'To hand that account over, rename it and reset its password.';
  throw new MemhubError('invalid_input', `${user.name} is the hub's first admin, and stays one.`, hint);
}

/** Each `members` knowledge base goes to its earliest member of the highest role. Admins already own the `team` ones. */
async function transferKbs({ db }: Actor, user: Row<'users'>): Promise<void> {
  const members = await db
    .selectFrom('members')
    .innerJoin('knowledge_bases', 'knowledge_bases.id', 'kb_id')
    .selectAll('members')
    .where((where) => where.and({ owner_id: user.id, visibility: 'members' }))
    .orderBy('members.created_at')
    .execute();
  for (const kb of new Set(members.map(({ kb_id }) => kb_id))) {
    const [successor] = ['owner', 'writer', 'reader'].flatMap((role) =>
      members.filter((member) => member.kb_id === kb && member.role === role),
    );
    await db.updateTable('knowledge_bases').set({ owner_id: successor!.user_id }).where('id', '=', kb).execute();
    await db.deleteFrom('members').where('kb_id', '=', kb).where('user_id', '=', successor!.user_id).execute();
  }
}
