import { v7 as newId } from 'uuid';
import type { User } from '../../protocol/accounts.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Page, Paging } from '../../protocol/fields.ts';
import { now } from '../../system/time.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import type { Db, Row } from '../db/tables.ts';
import type { Actor } from './actor.ts';

export function toUser({ id, name, role, password_hash, disabled_at, created_at }: Row<'users'>): User {
  return { id, name, role, has_password: password_hash !== null, disabled_at, created_at };
}

/** The store's first user. The key in the store's folder belongs to this user, who therefore always stays an admin. */
export function findOwner(db: Db): Promise<Row<'users'> | undefined> {
  return db.selectFrom('users').selectAll().orderBy('created_at').orderBy('id').limit(1).executeTakeFirst();
}

export function ensureOwner(db: Db): Promise<Row<'users'>> {
  return db.transaction().execute(async (tx) => (await findOwner(tx)) ?? insertUser(tx, 'owner', 'admin'));
}

/** Also creates their private knowledge base. Call it in a transaction. */
export async function insertUser(db: Db, name: string, role: User['role']): Promise<Row<'users'>> {
  await requireFreeName(db, name);
  const user = await db
    .insertInto('users')
    .values({ id: newId(), name, role, default_kb_id: newId(), created_at: now() })
    .returningAll()
    .executeTakeFirstOrThrow();
  const kb = { name: 'private', description: '', visibility: 'private' } as const;
  await db
    .insertInto('knowledge_bases')
    .values({ id: user.default_kb_id, owner_id: user.id, ...kb, created_at: now() })
    .execute();
  return user;
}

/** By their id, or their name in any letter case. Compared here, since databases fold case differently. */
export async function findUser(db: Db, wanted: string): Promise<Row<'users'> | undefined> {
  const users = await db.selectFrom('users').selectAll().where('removed_at', 'is', null).execute();
  return users.find(({ id }) => id === wanted) ?? users.find(({ name }) => foldName(name) === foldName(wanted));
}

/** A phone's keyboard types the curly apostrophe, and most others the straight one. */
export function foldName(name: string): string {
  return name.normalize('NFKC').toLowerCase().replaceAll('’', "'");
}

export async function requireUser(db: Db, wanted: string): Promise<Row<'users'>> {
  const user = await findUser(db, wanted);
  if (user) return user;
  throw new MemhubError('not_found', `No user is called "${wanted}".`, 'See `memhub user list`.');
}

/** Call it before a user is given a key or a link, which would not work. */
export function requireEnabled({ name, disabled_at }: Row<'users'>): void {
  if (disabled_at) throw new MemhubError('invalid_input', `${name} is disabled.`, 'Enable that user first.');
}

export async function requireFreeName(db: Db, name: string, ownId?: string): Promise<void> {
  const holder = await findUser(db, name);
  if (holder && holder.id !== ownId)
    throw new MemhubError('invalid_input', `There is already a user called "${holder.name}".`, 'Choose another name.');
}

export async function listUsers({ db }: Actor, paging: Paging): Promise<Page<User>> {
  const users = db.selectFrom('users').selectAll().where('removed_at', 'is', null);
  return mapPage(await newestFirst(users, 'created_at', paging), toUser);
}
