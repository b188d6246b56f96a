// One-time links: to claim a new hub, to set a password, and to open the console.
import { MemhubError } from '../../../protocol/errors.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import { type BrowserSession, CONSOLE_PATH, type Link, type LinkPurpose } from '../../../protocol/sign-in.ts';
import { DAY_MS } from '../../../system/time.ts';
import type { Db, Row } from '../../db/tables.ts';
import { type Actor, transact } from '../actor.ts';
import { findOwner, requireFreeName, requireUser } from '../users.ts';
import { hashPassword } from './passwords.ts';
import { openSession, setPassword, signedInActor } from './sessions.ts';
import { findTicket, isLive, issueTicket, spendTicket, type Ticket } from './tickets.ts';

type Purpose = LinkPurpose['purpose'];

const LIFE_MS: Record<Purpose, number> = { first_admin: DAY_MS, password: 7 * DAY_MS, console: 5 * 60_000 };

export async function issueLink(db: Db, user: Row<'users'>, purpose: Purpose, baseUrl: string): Promise<Link> {
  // A new link for a password is often made because the last one was lost or leaked.
  if (purpose === 'password')
    await db.deleteFrom('tickets').where('user_id', '=', user.id).where('purpose', '=', purpose).execute();
  const { token, expires_at } = await issueTicket(db, { purpose, user_id: user.id }, LIFE_MS[purpose]);
  return { url: `${baseUrl}${CONSOLE_PATH}#/link/${token}`, expires_at };
}

/** None once any admin has a password. */
export async function firstAdminLink(db: Db, baseUrl: string): Promise<Link | undefined> {
  const admins = db.selectFrom('users').select('id').where('role', '=', 'admin');
  if (await admins.where('password_hash', 'is not', null).executeTakeFirst()) return undefined;
  return issueLink(db, (await findOwner(db))!, 'first_admin', baseUrl);
}

export function createConsoleLink({ db, user }: Actor, baseUrl: string): Promise<Link> {
  return issueLink(db, user, 'console', baseUrl);
}

export async function readLink(db: Db, { token }: RouteRequest<'readLink'>): Promise<LinkPurpose> {
  const { ticket, user } = await requireLink(db, token);
  return { purpose: ticket.purpose as Purpose, name: user.name };
}

export async function useLink(db: Db, request: RouteRequest<'useLink'>, address: string): Promise<BrowserSession> {
  const { ticket, user } = await requireLink(db, request.token);
  const needsPassword = ticket.purpose !== 'console';
  if (needsPassword && !request.password) throw new MemhubError('invalid_input', 'password: choose one');
  const password_hash = needsPassword ? await hashPassword(request.password!) : user.password_hash;
  const name = (ticket.purpose === 'first_admin' && request.name) || user.name;

  return transact(signedInActor(db, { ...user, name, password_hash }), async (tx) => {
    if (!(await spendTicket(tx.db, ticket))) throw deadLink();
    if (name !== user.name) {
      await requireFreeName(tx.db, name, user.id);
      await tx.db.updateTable('users').set({ name }).where('id', '=', user.id).execute();
    }
    if (needsPassword) await setPassword(tx, password_hash!);
    return openSession(tx, 'link', address);
  });
}

async function requireLink(db: Db, token: string): Promise<{ ticket: Ticket; user: Row<'users'> }> {
  const ticket = await findTicket(db, token, Object.keys(LIFE_MS) as Purpose[]);
  if (!isLive(ticket)) throw deadLink();
  return { ticket, user: await requireUser(db, ticket.user_id!) };
}

function deadLink(): MemhubError {
  const hint = 'Run `memhub console` again, or ask an admin for a new one.';
  return new MemhubError('auth_failed', 'This link was already used, or has expired.', hint);
}
