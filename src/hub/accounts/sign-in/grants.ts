// The two ways in which a command line gets a key from a person who is signed in: an authorisation code with PKCE
// (RFC 7636), and a device code (RFC 8628).
import { createHash, randomInt } from 'node:crypto';
import { MemhubError } from '../../../protocol/errors.ts';
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import type { Authorization, DeviceRequest } from '../../../protocol/sign-in.ts';
import { now } from '../../../system/time.ts';
import type { Db } from '../../db/tables.ts';
import { type Actor, transact } from '../actor.ts';
import { createKey } from '../keys.ts';
import { findUser } from '../users.ts';
import { countAttempt } from './attempts.ts';
import { signedInActor } from './sessions.ts';
import { findTicket, isLive, issueTicket, spendTicket, type Ticket } from './tickets.ts';

const CODE_MS = 60_000;
export const DEVICE_SECONDS = 600;
export const POLL_SECONDS = 2;
/** No vowels, so no words, and nothing that looks like a digit. */
const CODE_LETTERS = 'BCDFGHJKLMNPQRSTVWXZ';

/** `error` is one of OAuth's own codes. */
export type Granted = { api_key: string } | { error: string };
type DeviceDetail = Omit<DeviceRequest, 'created_at'> & { polled_at?: number };

export async function authorize({ db, user }: Actor, detail: Authorization): Promise<RouteOutput<'authorize'>> {
  return { code: (await issueTicket(db, { purpose: 'code', user_id: user.id, detail }, CODE_MS)).token };
}

export async function exchangeCode(
  db: Db,
  { code = '', code_verifier = '', redirect_uri }: Record<string, string | undefined>,
): Promise<Granted> {
  const ticket = await findTicket(db, code, ['code']);
  // A wrong verifier spends it too.
  if (!isLive(ticket) || !(await spendTicket(db, ticket))) return { error: 'invalid_grant' };
  const asked: Authorization = JSON.parse(ticket.detail);
  const challenge = createHash('sha256').update(code_verifier).digest('base64url');
  const isSameClient = challenge === asked.code_challenge && redirect_uri === asked.redirect_uri;
  return isSameClient ? grantKey(db, ticket, asked.key_name) : { error: 'invalid_grant' };
}

export async function startDevice(
  db: Db,
  key_name: string,
  address: string,
): Promise<{ device_code: string; user_code: string }> {
  await countAttempt(db, { device: address });
  const user_code = Array.from({ length: 8 }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join('');
  const detail: DeviceDetail = { key_name, address };
  const draft = { purpose: 'device', user_id: null, user_code, detail } as const;
  const { token } = await issueTicket(db, draft, DEVICE_SECONDS * 1000);
  return { device_code: token, user_code: `${user_code.slice(0, 4)}-${user_code.slice(4)}` };
}

export async function getDevice(actor: Actor, { user_code }: RouteRequest<'getDevice'>): Promise<DeviceRequest> {
  const { detail, created_at } = await requireDevice(actor, user_code);
  const { key_name, address }: DeviceDetail = JSON.parse(detail);
  return { key_name, address, created_at };
}

export async function decideDevice(
  actor: Actor,
  { user_code, approve }: RouteRequest<'decideDevice'>,
): Promise<RouteOutput<'decideDevice'>> {
  const { hash } = await requireDevice(actor, user_code);
  await actor.db
    .updateTable('tickets')
    .set({ user_code: null, user_id: approve ? actor.user.id : null })
    .where('hash', '=', hash)
    .where('user_code', 'is not', null)
    .execute();
  return { ok: true };
}

export async function pollDevice(db: Db, deviceCode: string): Promise<Granted> {
  const ticket = await findTicket(db, deviceCode, ['device']);
  if (!isLive(ticket)) return { error: ticket ? 'expired_token' : 'invalid_grant' };
  const detail: DeviceDetail = JSON.parse(ticket.detail);
  // A decision clears `user_code`; an approval also sets `user_id`.
  if (ticket.user_code === null) {
    if (!(await spendTicket(db, ticket))) return { error: 'invalid_grant' };
    return ticket.user_id ? grantKey(db, ticket, detail.key_name) : { error: 'access_denied' };
  }
  const polled = JSON.stringify({ ...detail, polled_at: Date.now() });
  await db.updateTable('tickets').set({ detail: polled }).where('hash', '=', ticket.hash).execute();
  const isTooSoon = Date.now() - (detail.polled_at ?? 0) < (POLL_SECONDS * 1000) / 2;
  return { error: isTooSoon ? 'slow_down' : 'authorization_pending' };
}

async function requireDevice(actor: Actor, typed: string): Promise<Ticket> {
  const succeed = await countAttempt(actor.db, { user_code: actor.user.id });
  const ticket = await actor.db
    .selectFrom('tickets')
    .selectAll()
    .where(
      'user_code',
      '=',
      typed
        .normalize('NFKC')
        .toUpperCase()
        .replace(/[^A-Z\d]/g, ''),
    )
    .where('expires_at', '>', now())
    .executeTakeFirst();
  if (!ticket) {
    const hint = 'Check it, or run `memhub login --device` again: a code lasts 10 minutes.';
    throw new MemhubError('not_found', 'No device is waiting with this code.', hint);
  }
  await succeed();
  return ticket;
}

async function grantKey(db: Db, { user_id }: Ticket, name: string): Promise<Granted> {
  const user = await findUser(db, user_id!);
  if (!user) return { error: 'invalid_grant' };
  return transact(signedInActor(db, user), (tx) => createKey(tx, { name, access: 'full' }));
}
