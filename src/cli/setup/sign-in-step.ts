import { HubClient } from '../../client/hub-client.ts';
import { checkKey } from '../../client/login.ts';
import type { Env } from '../../client/paths.ts';
import { resolveTarget } from '../../client/target.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { isAttended, obtainKey, type Way } from '../sign-in.ts';
import { showProgress } from '../terminal.ts';

export interface SignIn {
  env: Env;
  timeoutMs: number;
  way?: Way;
}

export interface Reached {
  hub: HubClient;
  /** The hub made its key for this machine. */
  isFromSignIn: boolean;
}

/** A script must not be left waiting for a person who is not there. */
function maySignIn({ env, way }: SignIn): boolean {
  return way !== undefined || isAttended(env);
}

export async function requireWayIn(hub: HubClient, signIn: SignIn): Promise<void> {
  const { target } = hub;
  if (target.kind === 'local' || target.key || maySignIn(signIn)) return;
  const { error } = await checkKey(hub);
  if (error?.code === 'server_unreachable' || error?.code === 'wrong_hub') throw MemhubError.from(error);
  throw new MemhubError(
    'auth_failed',
    `${target.url} needs a sign-in, and there is no terminal to wait on.`,
    'Add --device to get a code for any browser, or give --api-key. To keep memories on this machine, add --local.',
  );
}

/** Signs in if there is no key, or if the saved one no longer works. A key that the user gave is never replaced. */
export async function signInIfNeeded(hub: HubClient, signIn: SignIn): Promise<Reached> {
  const { target } = hub;
  const unchanged = { hub, isFromSignIn: false };
  if (target.kind === 'local' || !maySignIn(signIn)) return unchanged;
  if (target.key && (target.key.source !== 'credentials' || (await checkKey(hub)).error?.code !== 'auth_failed'))
    return unchanged;

  showProgress();
  const { env, timeoutMs, way } = signIn;
  const apiKey = await obtainKey({ url: target.url, timeoutMs }, env, way);
  return { hub: clientFor(target.url, apiKey, timeoutMs), isFromSignIn: true };
}

/** For a key that is about to be saved. */
export function clientFor(url: string, apiKey: string | undefined, timeoutMs: number): HubClient {
  const { key } = resolveTarget({ baseUrl: url, apiKey }, {});
  return new HubClient({ kind: 'remote', url, key: key && { ...key, source: 'credentials' } }, timeoutMs);
}
