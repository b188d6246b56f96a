// Getting a key from the person, for `login` and `setup`. Nothing is saved here.
import { HubClient } from '../client/hub-client.ts';
import type { Env } from '../client/paths.ts';
import { keyByBrowser } from '../client/sign-in/by-browser.ts';
import { type DeviceCodes, keyByDevice } from '../client/sign-in/by-device.ts';
import type { OAuthHub } from '../client/sign-in/oauth.ts';
import { hasBrowser, openBrowser } from '../system/browser.ts';
import { bold } from './style.ts';
import { hasTerminal, messages } from './terminal.ts';

export type Way = 'browser' | 'device';

/** Whether there is likely a person to do the signing in. */
export function isAttended(env: Env): boolean {
  return hasTerminal() || (Boolean(env.BROWSER) && hasBrowser(env));
}

/** Signs in, and returns the key that the hub made for this machine. */
export async function obtainKey(hub: OAuthHub, env: Env, asked?: Way): Promise<string> {
  // Fails early if the hub is unreachable or too old, before anyone is sent to a browser.
  await new HubClient({ kind: 'remote', url: hub.url }, hub.timeoutMs).call('health', {});
  const way = asked ?? (hasBrowser(env) ? 'browser' : 'device');
  return way === 'device' ? keyByDevice(hub, showCode) : keyByBrowser(hub, (url) => showAddress(url, env));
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
