import { randomBytes } from 'node:crypto';
import { OWNER_KEY } from '../../protocol/accounts.ts';
import { MemhubError, SHUT_OUT } from '../../protocol/errors.ts';
import type { Audience } from '../../protocol/route.ts';
import { sha256 } from '../../system/hash.ts';
import { now } from '../../system/time.ts';
import type { Db } from '../db/tables.ts';
import { requireAdmin } from './access.ts';
import type { Actor } from './actor.ts';

const HOW_TO_GET_A_KEY = 'Run `memhub login`, or send a key from `memhub key create` as `Authorization: Bearer KEY`.';

/** What a request's key must allow: a route's audience, or the LLM proxy. */
export type Permission = Exclude<Audience, 'public'> | 'llm-proxy';

/** Throws unless the header's key has the permission. The actor works in `db`, if that is given. */
export type Authenticate = (authorization: string | undefined, permission: Permission, db?: Db) => Promise<Actor>;

export function generateKey(prefix = 'mh_'): string {
  return prefix + randomBytes(32).toString('base64url');
}

/**
 * Keys are long and random, so a fast hash is enough, and comparing hashes leaks nothing by its timing. The prefix for
 * a limited key is part of the store's format: the keys are not stored, so existing hashes cannot be migrated.
 */
export function hashOf(key: string, isRestricted: boolean): string {
  return sha256(isRestricted ? `restricted ${key}` : key);
}

/** `ownerKey` is accepted beside the stored keys, and is never stored. */
export function authenticator(usual: Db, ownerId: string, ownerKey: string): Authenticate {
  const ownerHash = sha256(ownerKey);
  return async (authorization = '', permission, db = usual) => {
    const presented = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!presented) throw new MemhubError('auth_failed', 'This hub needs an API key.', HOW_TO_GET_A_KEY);
    if (sha256(presented) === ownerHash) {
      const owner = await db.selectFrom('users').selectAll().where('id', '=', ownerId).executeTakeFirstOrThrow();
      return { db, user: owner, key: OWNER_KEY };
    }
    const found = await db
      .selectFrom('api_keys')
      .innerJoin('users', 'users.id', 'api_keys.owner_id')
      .selectAll('users')
      .select(['api_keys.id as key_id', 'api_keys.name as key_name', 'access', 'kb_id', 'expires_at'])
      .where('hash', 'in', [hashOf(presented, false), hashOf(presented, true)])
      .where('revoked_at', 'is', null)
      .where('removed_at', 'is', null)
      .executeTakeFirst();
    if (!found || (found.expires_at && found.expires_at < now()))
      throw new MemhubError('auth_failed', SHUT_OUT.key, HOW_TO_GET_A_KEY);

    const { key_id, key_name, access, kb_id, expires_at: _, ...user } = found;
    if (user.disabled_at) throw accountDisabled();
    if (access === 'gateway' && permission !== 'llm-proxy') throw keyTooLimited('is for the LLM gateway only');
    if (kb_id && permission !== 'any key') throw keyTooLimited('is limited to the memories of one knowledge base');
    if (permission === 'admin') requireAdmin({ user });
    return {
      db,
      user,
      key: { id: key_id, name: key_name, kb_id: kb_id ?? undefined },
      inConsole: access === 'session',
    };
  };
}

export function accountDisabled(): MemhubError {
  return new MemhubError('auth_failed', SHUT_OUT.account, 'An admin can enable it again.');
}

function keyTooLimited(limit: string): MemhubError {
  return new MemhubError('forbidden', `This key ${limit}.`, 'Use one from `memhub key create`.');
}
