// What an admin does to users.
import type { User } from '../../protocol/accounts.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import type { NewUser } from '../../protocol/sign-in.ts';
import { now } from '../../system/time.ts';
import type { Row } from '../db/tables.ts';
import { type Actor, transact } from './actor.ts';
import { auditForBoth } from './audit.ts';
import { handOver } from './members.ts';
import { issueLink } from './sign-in/links.ts';
import { endSessions } from './sign-in/sessions.ts';
import { findOwner, insertUser, requireEnabled, requireFreeName, requireUser, toUser } from './users.ts';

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
    requireEnabled(user);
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

/** Their keys, password and memberships are kept for the day that they are enabled. Their sessions and links end. */
export async function disableUser(tx: Actor, request: RouteRequest<'disableUser'>): Promise<User> {
  const user = await requireUser(tx.db, request.user);
  await requireNotOwner(tx, user);
  if (user.id === tx.user.id) throw new MemhubError('invalid_input', 'You cannot disable yourself.');
  await endSessions({ ...tx, user });
  return setDisabled(tx, user, user.disabled_at ?? now());
}

export async function enableUser(tx: Actor, request: RouteRequest<'enableUser'>): Promise<User> {
  return setDisabled(tx, await requireUser(tx.db, request.user), null);
}

async function setDisabled(tx: Actor, user: Row<'users'>, disabled_at: string | null): Promise<User> {
  if (disabled_at === user.disabled_at) return toUser(user);
  await tx.db.updateTable('users').set({ disabled_at }).where('id', '=', user.id).execute();
  await auditForBoth(tx, user, disabled_at ? 'user.disabled' : 'user.enabled', user.id, { name: user.name });
  return toUser({ ...user, disabled_at });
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

/**
 * Each `members` knowledge base goes to its earliest member of the highest role, and to a disabled one only if there is
 * no other. Admins already own the `team` ones.
 */
async function transferKbs({ db }: Actor, user: Row<'users'>): Promise<void> {
  const members = await db
    .selectFrom('members')
    .innerJoin('knowledge_bases', 'knowledge_bases.id', 'kb_id')
    .innerJoin('users', 'users.id', 'user_id')
    .selectAll('members')
    .select('disabled_at')
    .where((where) => where.and({ owner_id: user.id, visibility: 'members' }))
    .orderBy('members.created_at')
    .execute();
  for (const kb of new Set(members.map(({ kb_id }) => kb_id))) {
    const ranked = ['owner', 'writer', 'reader'].flatMap((role) =>
      members.filter((member) => member.kb_id === kb && member.role === role),
    );
    await handOver(db, ranked.find(({ disabled_at }) => !disabled_at) ?? ranked[0]!);
  }
}
