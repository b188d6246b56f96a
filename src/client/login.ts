import type { Me } from '../protocol/accounts.ts';
import { describeError, type ErrorDetail } from '../protocol/errors.ts';
import type { HubClient } from './hub-client.ts';
import { updateJsonFile } from './json-file.ts';
import { PATHS } from './paths.ts';
import { readCredentials } from './target.ts';

export type KeyCheck = { me: Me; error?: undefined } | { me?: undefined; error: ErrorDetail };

export function checkKey(hub: HubClient): Promise<KeyCheck> {
  return hub.call('me', {}).then(
    (me) => ({ me }),
    (error) => ({ error: describeError(error) }),
  );
}

/**
 * Checks the client's key and saves it with its address. One that the hub refuses is not saved; one that could not be
 * checked is. A new address never inherits the old key.
 */
export async function saveConnection(hub: HubClient): Promise<KeyCheck> {
  const check = await checkKey(hub);
  const { target } = hub;
  if (target.kind === 'local' || check.error?.code === 'auth_failed') return check;
  const saved = readCredentials();
  const isSame = saved.base_url === target.url && saved.api_key === target.key?.value;
  const user_id = check.me?.user.id ?? (isSame ? saved.user_id : undefined);
  updateJsonFile(PATHS.credentials, { base_url: target.url, api_key: target.key?.value, user_id });
  return check;
}

/** Returns whether there was a key. */
export function forgetKey(): boolean {
  if (!readCredentials().api_key) return false;
  updateJsonFile(PATHS.credentials, { api_key: undefined, user_id: undefined });
  return true;
}

export function forgetRemoteHub(): void {
  if (readCredentials().base_url)
    updateJsonFile(PATHS.credentials, { base_url: undefined, api_key: undefined, user_id: undefined });
}
