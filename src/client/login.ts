// Saves and removes the connection to a remote hub.
import { existsSync } from 'node:fs';
import type { Me } from '../protocol/accounts.ts';
import { describeError, type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import { isProxyKey } from '../protocol/proxy-keys.ts';
import { inFile } from '../system/config-files/splice.ts';
import { TOML } from '../system/config-files/toml.ts';
import { readTextToEdit, writePrivate } from '../system/files.ts';
import { fingerprint } from '../system/hash.ts';
import { databaseFile, ensureIdentityFile } from '../system/store-files.ts';
import { now } from '../system/time.ts';
import { HubClient } from './hub-client.ts';
import { readJsonFile, updateJsonFile } from './json-file.ts';
import { findLocalHub, stopLocalHub } from './local-hub.ts';
import { homePath } from './paths.ts';
import { defaultStore, localStore, readCredentials, type RemoteTarget, savedKeyFor } from './target.ts';

const NO_ADDRESS = { base_url: undefined, team_url: undefined, team_syncs_private: undefined };
const NO_KEY = { api_key: undefined, team_api_key: undefined, user_id: undefined, sign_in_key: undefined };

export type KeyCheck = { me: Me; error?: undefined } | { me?: undefined; error: ErrorDetail };

export function checkKey(hub: HubClient): Promise<KeyCheck> {
  return hub.call('me', {}).then(
    (me) => ({ me }),
    (error) => ({ error: describeError(error) }),
  );
}

/** The hub refused the key, or is too old. After any other failure, the key may still be good. */
export function isRejected({ error }: KeyCheck): boolean {
  return error?.code === 'auth_failed' || error?.code === 'wrong_hub';
}

export async function checkNewKey(hub: HubClient): Promise<KeyCheck> {
  if (!isProxyKey(hub.target.key?.value)) return checkKey(hub);
  const hint = 'Use a key from `memhub key create` on the hub.';
  return { error: { code: 'auth_failed', message: 'That key is for the LLM gateway only.', hint } };
}

/** Saves a hub as the one in use or, given `team`, as the team's. A new address never inherits the old key. */
export function saveConnection(
  { url, key }: RemoteTarget,
  { me }: KeyCheck,
  isFromSignIn: boolean,
  team?: { syncsPrivate: boolean },
): void {
  const [before, value] = [savedKeyFor(url, readCredentials()), key?.value];
  const user_id = me?.user.id ?? (before?.value === value ? before?.userId : undefined);
  const sign_in_key = value && (isFromSignIn || cameFromSignIn(value)) ? fingerprint(value) : undefined;
  const fields = team
    ? { team_url: url, team_api_key: value, team_syncs_private: team.syncsPrivate || undefined }
    : { base_url: url, api_key: value };
  updateJsonFile(homePath('credentials'), { ...NO_ADDRESS, ...NO_KEY, ...fields, user_id, sign_in_key });
  linkStoreTo(user_id);
}

/** `sign_in_key` holds the key's fingerprint, since an editor can replace the key and leave that field. */
function cameFromSignIn(key: string): boolean {
  return readJsonFile(homePath('credentials')).sign_in_key === fingerprint(key);
}

/** The saved hub, if a sign-in made its key. A pasted key may be in use elsewhere, and is never revoked. */
export function signedInHub(): RemoteTarget | undefined {
  const saved = readCredentials();
  const url = saved.base_url ?? saved.team_url;
  const key = url ? savedKeyFor(url, saved) : undefined;
  return key && cameFromSignIn(key.value) ? { kind: 'remote', url: url!, key } : undefined;
}

/** Returns false if the key had already stopped working. */
export async function revokeOwnKey(hub: HubClient): Promise<boolean> {
  const { me, error } = await checkKey(hub);
  if (error?.code === 'auth_failed') return false;
  if (error) throw MemhubError.from(error);
  await hub.call('revokeKey', { id: me.key.id });
  return true;
}

/** Returns whether there was a key. */
export function forgetKey(): boolean {
  const { api_key, team_api_key, user_id } = readCredentials();
  if (!(api_key ?? team_api_key ?? user_id)) return false;
  updateJsonFile(homePath('credentials'), NO_KEY);
  linkStoreTo(undefined);
  return Boolean(api_key ?? team_api_key);
}

export function forgetRemoteHub(): void {
  forgetKey();
  const { base_url, team_url } = readCredentials();
  if (base_url ?? team_url) updateJsonFile(homePath('credentials'), NO_ADDRESS);
}

/** Makes it the store that commands and agents use when they name no hub. */
export function saveStore(store: string): void {
  updateJsonFile(homePath('credentials'), { store: store === defaultStore() ? undefined : store });
}

/** Notes in the local store's `store.toml` which remote account goes with it. Its memories are not touched. */
function linkStoreTo(account: string | undefined): void {
  const file = ensureIdentityFile(localStore({}, process.env));
  const before = readTextToEdit(file) ?? '';
  inFile(file, () => {
    if (TOML.get(before, ['identity', 'linked_account']) === account) return;
    const fields = Object.entries({ linked_at: account && now(), linked_account: account });
    const set = (text: string, [key, value]: (typeof fields)[number]): string =>
      value ? TOML.set(text, ['identity', key], value) : TOML.remove(text, ['identity', key]);
    writePrivate(file, fields.reduce(set, before));
  });
}

const ASK_MS = 10_000;

/**
 * What the local store holds, for the warning on a switch to a remote hub. If its hub fails, assume it has memories.
 */
export async function localStoreContents(store: string): Promise<{ hasMemories: boolean; rules: number }> {
  if (!existsSync(databaseFile(store))) return { hasMemories: false, rules: 0 };
  try {
    const wasRunning = await findLocalHub(store);
    const hub = new HubClient({ kind: 'local', store }, ASK_MS);
    const memories = await hub.call('listMemories', { all: true, limit: 1 });
    const rules = [...(await hub.call('listRules', {})).items, ...(await hub.call('listEventRules', {})).items];
    if (!wasRunning) await stopLocalHub(store);
    return { hasMemories: memories.items.length > 0, rules: rules.length };
  } catch {
    return { hasMemories: true, rules: 0 };
  }
}
