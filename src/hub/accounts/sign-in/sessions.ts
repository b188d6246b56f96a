// A browser's session is a key that expires. It travels as a bearer token, never as a cookie: browsers send cookies on
// other pages' behalf, and to every port of a host.
import { MemhubError } from '../../../protocol/errors.ts';
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import type { BrowserSession } from '../../../protocol/sign-in.ts';
import { DAY_MS, timeIn } from '../../../system/time.ts';
import type { Db, Row } from '../../db/tables.ts';
import { type Actor, transact } from '../actor.ts';
import { audit } from '../audit.ts';
import { accountDisabled } from '../authenticate.ts';
import { insertKey } from '../keys.ts';
import { findUser, foldName, toUser } from '../users.ts';
import { clearAttempts, countAttempt } from './attempts.ts';
import { hashPassword, isPassword } from './passwords.ts';

const SESSION_MS = 7 * DAY_MS;
const SESSION_KEY = { id: 'sign-in', name: 'console' };

/** For someone who has just proved who they are. */
export function signedInActor(db: Db, user: Row<'users'>): Actor {
  return { db, user, key: SESSION_KEY };
}

export async function openSession(tx: Actor, by: string, address: string): Promise<BrowserSession> {
  const { db, user } = tx;
  const expires_at = timeIn(SESSION_MS);
  const { api_key } = await insertKey(db, user, { name: SESSION_KEY.name, access: 'session', expires_at });
  await audit(tx, 'user.signed_in', user.id, { by, address });
  return { token: api_key, expires_at, user: toUser(user) };
}

export async function signIn(
  db: Db,
  { name, password }: RouteRequest<'signIn'>,
  address: string,
): Promise<BrowserSession> {
  const user = await findUser(db, name);
  const succeed = await countAttempt(db, { name: user?.id ?? foldName(name), address });
  if (!(await isPassword(password, user?.password_hash)) || !user)
    throw new MemhubError('auth_failed', 'The name or the password is wrong.', 'An admin can give you a new link.');
  await succeed();
  if (user.disabled_at) throw accountDisabled();
  return transact(signedInActor(db, user), (tx) => openSession(tx, 'password', address));
}

export async function signOut({ db, key }: Actor): Promise<RouteOutput<'signOut'>> {
  await db.deleteFrom('api_keys').where('id', '=', key.id).where('access', '=', 'session').execute();
  return { ok: true };
}

export async function changePassword(
  actor: Actor,
  { current = '', password }: RouteRequest<'changePassword'>,
): Promise<RouteOutput<'changePassword'>> {
  const { user } = actor;
  if (user.password_hash) {
    const succeed = await countAttempt(actor.db, { name: user.id });
    if (!(await isPassword(current, user.password_hash)))
      throw new MemhubError('forbidden', 'The current password is wrong.');
    await succeed();
  }
  const hash = await hashPassword(password);
  await transact(actor, (tx) => setPassword(tx, hash));
  return { ok: true };
}

/** Guesses at the old password no longer count against the user. API keys keep working. */
export async function setPassword(tx: Actor, password_hash: string): Promise<void> {
  const { db, user } = tx;
  await db.updateTable('users').set({ password_hash }).where('id', '=', user.id).execute();
  await endSessions(tx);
  await clearAttempts(db, user.id);
  await audit(tx, 'user.password_set', user.id);
}

/** Ends the user's sessions, except the one in use, and invalidates their links. */
export async function endSessions({ db, user, key }: Actor): Promise<void> {
  await db
    .deleteFrom('api_keys')
    .where((where) => where.and({ owner_id: user.id, access: 'session' }))
    .where('id', '!=', key.id)
    .execute();
  await db.deleteFrom('tickets').where('user_id', '=', user.id).execute();
}
