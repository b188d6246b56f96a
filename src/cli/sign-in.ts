// Interactive sign-in for `login` and `setup`. Nothing is saved here.
import { HubClient } from '../client/hub-client.ts';
import { checkKey } from '../client/login.ts';
import type { Env } from '../client/paths.ts';
import { keyByBrowser } from '../client/sign-in/by-browser.ts';
import { type DeviceCodes, keyByDevice } from '../client/sign-in/by-device.ts';
import type { OAuthHub } from '../client/sign-in/oauth.ts';
import { resolveTarget } from '../client/target.ts';
import { MemhubError } from '../protocol/errors.ts';
import { hasBrowser, openBrowser } from '../system/browser.ts';
import { bold } from './style.ts';
import { hasTerminal, messages, showProgress } from './terminal.ts';

export type SignInMethod = 'browser' | 'device';

/** Whether a person is probably present to sign in. */
export function isUserPresent(env: Env): boolean {
  return hasTerminal() || (Boolean(env.BROWSER) && hasBrowser(env));
}

/** Signs in, and returns the key that the hub made for this machine. */
export async function obtainKey(hub: OAuthHub, env: Env, asked?: SignInMethod): Promise<string> {
  // Fails early if the hub is unreachable or too old, before anyone is sent to a browser.
  await new HubClient({ kind: 'remote', url: hub.url }, hub.timeoutMs).call('health', {});
  const method = asked ?? (hasBrowser(env) ? 'browser' : 'device');
  return method === 'device' ? keyByDevice(hub, showCode) : keyByBrowser(hub, (url) => showAddress(url, env));
}

function showAddress(url: string, env: Env): void {
  const lead = openBrowser(url, env)
    ? 'Sign in in your browser. If none has opened, go to:'
    : 'To sign in, open this in a browser on this machine:';
  messages.info(`${lead}\n\n  ${url}\n\nWaiting… For a browser on another machine, run this again with --device.`);
}

function showCode({ verification_uri, verification_uri_complete, user_code, expires_in }: DeviceCodes): void {
  const shortcut = verification_uri_complete ? `Or go straight to ${verification_uri_complete}\n` : '';
  messages.info(
    `To sign in, open ${verification_uri} in any browser, and enter:\n\n  ${bold(user_code)}\n\n` +
      `${shortcut}Waiting… The code lasts ${Math.ceil(expires_in / 60)} min.`,
  );
}

export interface SignIn {
  env: Env;
  timeoutMs: number;
  method?: SignInMethod;
}

export interface ConnectedHub {
  hub: HubClient;
  /** The key came from a sign-in, so only this machine uses it. */
  isFromSignIn: boolean;
}

/** A script must not hang on a sign-in that nobody will complete. */
function maySignIn({ env, method }: SignIn): boolean {
  return method !== undefined || isUserPresent(env);
}

export async function requireKeyOrSignIn(hub: HubClient, signIn: SignIn): Promise<void> {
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
export async function signInIfNeeded(hub: HubClient, signIn: SignIn): Promise<ConnectedHub> {
  const { target } = hub;
  const unchanged = { hub, isFromSignIn: false };
  if (target.kind === 'local' || !maySignIn(signIn)) return unchanged;
  if (target.key && (target.key.source !== 'credentials' || (await checkKey(hub)).error?.code !== 'auth_failed'))
    return unchanged;

  showProgress();
  const { env, timeoutMs, method } = signIn;
  const apiKey = await obtainKey({ url: target.url, timeoutMs }, env, method);
  return { hub: clientFor(target.url, apiKey, timeoutMs), isFromSignIn: true };
}

/** For a key that is about to be saved. */
export function clientFor(url: string, apiKey: string | undefined, timeoutMs: number): HubClient {
  const { key } = resolveTarget({ baseUrl: url, apiKey }, {});
  return new HubClient({ kind: 'remote', url, key: key && { ...key, source: 'credentials' } }, timeoutMs);
}
