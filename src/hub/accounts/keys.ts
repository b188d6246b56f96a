import type { ApiKey, KeyDraft, NewApiKey } from '../../protocol/accounts.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Page } from '../../protocol/fields.ts';
import { PROXY_KEY_PREFIX } from '../../protocol/proxy-keys.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { maskSecrets, previewKey } from '../../protocol/secrets/mask.ts';
import { now } from '../../system/time.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import type { Db, Row } from '../db/tables.ts';
import { findKb, reachableKbs, readableKbs, requireAdmin, requireKb } from './access.ts';
import { type Actor, newRow } from './actor.ts';
import { auditForBoth } from './audit.ts';
import { generateKey, hashOf } from './authenticate.ts';
import { requireEnabled, requireUser } from './users.ts';

type KeyOptions = Pick<Row<'api_keys'>, 'name' | 'access'> & Partial<Pick<Row<'api_keys'>, 'kb_id' | 'expires_at'>>;

function toApiKey({ hash: _hash, expires_at: _end, access, ...key }: Row<'api_keys'>): ApiKey {
  return { ...key, access: access === 'gateway' ? access : 'full' };
}

export async function insertKey(db: Db, user: Row<'users'>, options: KeyOptions): Promise<NewApiKey> {
  const { name, access, kb_id, expires_at } = options;
  const api_key = access === 'gateway' ? generateKey(PROXY_KEY_PREFIX) : generateKey();
  const secret = { hash: hashOf(api_key, access !== 'full' || Boolean(kb_id)), preview: previewKey(api_key) };
  const row = await db
    .insertInto('api_keys')
    .values({ ...newRow({ user }), name: maskSecrets(name), access, kb_id, expires_at, ...secret })
    .returningAll()
    .executeTakeFirstOrThrow();
  return { ...toApiKey(row), api_key };
}

export async function createKey(tx: Actor, { name, access, kb, ...draft }: KeyDraft): Promise<NewApiKey> {
  if (kb && access === 'gateway') throw new MemhubError('invalid_input', 'A gateway key opens no knowledge base.');
  const user = await holderOf(tx, draft.user);
  requireEnabled(user);
  const kb_id = kb && (await limitFor(tx, user, kb));
  const key = await insertKey(tx.db, user, { name, access, kb_id });
  await auditForBoth(tx, user, 'key.created', key.id, { name: key.name, access });
  return key;
}

async function limitFor(actor: Actor, holder: Row<'users'>, wanted: string): Promise<string> {
  if (holder.id === actor.user.id) return (await requireKb(actor, wanted)).id;
  const kb = await findKb({ ...actor, user: holder }, wanted);
  if (kb) return kb.id;
  const names = (await listKeyLimits(actor, { user: holder.id })).items.map(({ name }) => name).join(', ');
  const message = `${holder.name} can read no knowledge base called "${wanted}".`;
  throw new MemhubError('not_found', message, `The key can be limited to: ${names}.`);
}

/** Of another user's knowledge bases, an admin learns only of the default one, and of those that both can read. */
export async function listKeyLimits(
  actor: Actor,
  request: RouteRequest<'listKeyLimits'>,
): Promise<RouteOutput<'listKeyLimits'>> {
  const user = await holderOf(actor, request.user);
  const known = new Set([user.default_kb_id, ...(await readableKbs(actor))]);
  const kbs = (await reachableKbs({ ...actor, user })).filter(({ id }) => known.has(id));
  return { items: kbs.map(({ id, name }) => ({ id, name })), next_cursor: null };
}

export async function listKeys(actor: Actor, { user, ...paging }: RouteRequest<'listKeys'>): Promise<Page<ApiKey>> {
  const keys = actor.db
    .selectFrom('api_keys')
    .selectAll()
    .where('owner_id', '=', (await holderOf(actor, user)).id)
    .where('access', '!=', 'session');
  return mapPage(await newestFirst(keys, 'created_at', paging), toApiKey);
}

export async function revokeKey(tx: Actor, { id }: { id: string }): Promise<ApiKey> {
  const { key, holder } = await findKey(tx, id);
  const revoked_at = key.revoked_at ?? now();
  await tx.db.updateTable('api_keys').set({ revoked_at }).where('id', '=', id).execute();
  await auditForBoth(tx, holder, 'key.revoked', id, { name: key.name });
  return toApiKey({ ...key, revoked_at });
}

/** The old one stops working at once. */
export async function regenerateKey(tx: Actor, { id }: { id: string }): Promise<NewApiKey> {
  const { key, holder } = await findKey(tx, id);
  if (key.revoked_at)
    throw new MemhubError('invalid_input', 'That key was revoked.', 'Make one with `memhub key create`.');
  requireEnabled(holder);
  await tx.db.updateTable('api_keys').set({ revoked_at: now() }).where('id', '=', id).execute();
  const successor = await insertKey(tx.db, holder, key);
  await auditForBoth(tx, holder, 'key.regenerated', successor.id, { name: key.name, replaces: id });
  return successor;
}

async function holderOf(actor: Actor, named: string | undefined): Promise<Row<'users'>> {
  const user = named === undefined ? actor.user : await requireUser(actor.db, named);
  if (user.id !== actor.user.id) requireAdmin(actor);
  return user;
}

async function findKey({ db, user }: Actor, id: string): Promise<{ key: Row<'api_keys'>; holder: Row<'users'> }> {
  const key = await db
    .selectFrom('api_keys')
    .selectAll()
    .where('id', '=', id)
    .where('access', '!=', 'session')
    .executeTakeFirst();
  if (!key || (key.owner_id !== user.id && user.role !== 'admin'))
    throw new MemhubError('not_found', `No key has the id ${id}.`, 'See `memhub key list`.');
  return {
    key,
    holder: await db.selectFrom('users').selectAll().where('id', '=', key.owner_id).executeTakeFirstOrThrow(),
  };
}
