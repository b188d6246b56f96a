// Which hub to talk to, and as whom.
import { join } from 'pathe';
import { MemhubError } from '../protocol/errors.ts';
import { isProxyKey } from '../protocol/proxy-keys.ts';
import { fingerprint } from '../system/hash.ts';
import { readJsonFile } from './json-file.ts';
import { type Env, homePath, resolveUserPath } from './paths.ts';

export const TARGET_VARIABLES = ['MEMHUB_BASE_URL', 'MEMHUB_API_KEY', 'MEMHUB_STORE'];

export interface TargetFlags {
  baseUrl?: string;
  apiKey?: string;
  store?: string;
}

export interface Key {
  value: string;
  source: 'flag' | 'env' | 'credentials';
  /** Known for a saved key that the hub confirmed. */
  userId?: string;
}

/** A local hub needs no key: its owner's is in its store. */
export type Target = { kind: 'local'; store: string; key?: Key } | RemoteTarget;

export interface RemoteTarget {
  kind: 'remote';
  url: string;
  key?: Key;
}

export interface Credentials {
  base_url?: string;
  api_key?: string;
  user_id?: string;
  /** The local store, if it is not the default one. */
  store?: string;
  /** The team's hub that the local hub follows. */
  team_url?: string;
  team_api_key?: string;
  team_syncs_private: boolean;
}

export function readCredentials(): Credentials {
  const saved = readJsonFile(homePath('credentials'));
  const text = (name: string): string | undefined => {
    const value = saved[name] ?? '';
    if (typeof value === 'string') return value.trim() || undefined;
    throw new MemhubError(
      'invalid_file',
      `"${name}" in ${homePath('credentials')} should be text.`,
      'Correct or remove it.',
    );
  };
  const [address, teamAddress] = [text('base_url'), text('team_url')];
  return {
    base_url: address && normaliseUrl(address),
    api_key: text('api_key'),
    user_id: text('user_id'),
    store: text('store'),
    team_url: teamAddress && normaliseUrl(teamAddress),
    team_api_key: text('team_api_key'),
    team_syncs_private: saved.team_syncs_private === true,
  };
}

export function defaultStore(): string {
  return join(homePath('stores'), 'default');
}

export function localStore(flags: TargetFlags, env: Env): string {
  return resolveUserPath(flags.store || env.MEMHUB_STORE || readCredentials().store || defaultStore());
}

/** With `--gateway-auth env`, MEMHUB_API_KEY holds Codex's key for the LLM proxy. memhub's own commands ignore it. */
export function withoutProxyKey(env: Env): Env {
  return isProxyKey(env.MEMHUB_API_KEY) ? { ...env, MEMHUB_API_KEY: undefined } : env;
}

export function resolveTarget(flags: TargetFlags, env: Env): Target {
  if (flags.baseUrl && flags.store)
    throw new MemhubError('usage', '--base-url and --store name two different hubs.', 'Give one of them.');
  const given = keyFrom(flags.apiKey, 'flag') ?? keyFrom(withoutProxyKey(env).MEMHUB_API_KEY, 'env');
  const local: Target = { kind: 'local', store: localStore(flags, env), key: given };
  const address = flags.baseUrl || (flags.store ? undefined : env.MEMHUB_BASE_URL);
  if (!address && (flags.store || env.MEMHUB_STORE)) return local;

  const saved = readCredentials();
  const url = address ? normaliseUrl(address) : saved.base_url;
  return url ? { kind: 'remote', url, key: given ?? savedKeyFor(url, saved) } : local;
}

/** A saved key goes only to the address that it was saved with. */
export function savedKeyFor(url: string, saved: Credentials): Key | undefined {
  const text = url === saved.base_url ? saved.api_key : url === saved.team_url ? saved.team_api_key : undefined;
  const key = keyFrom(text, 'credentials');
  return key && { ...key, userId: saved.user_id };
}

export function hubNameOf(target: Target): string {
  return target.kind === 'local' ? target.store : target.url;
}

/** A fingerprint of the hub and the key, for naming state files. */
export function identityOf(target: Target): string {
  return fingerprint(`${hubNameOf(target)}\n${target.key?.value ?? ''}`);
}

/** Like `identityOf`, and also the same on each machine that shares this home, wherever it is mounted. */
export function portableIdentityOf(target: Target): string {
  const home = `${homePath('home')}/`;
  const isInHome = target.kind === 'local' && target.store.startsWith(home);
  return identityOf(isInHome ? { ...target, store: target.store.slice(home.length) } : target);
}

export function normaliseUrl(address: string): string {
  const typed = address.trim();
  const assumed = /^(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/.test(typed) ? 'http' : 'https';
  const url = URL.parse(typed.includes('://') ? typed : `${assumed}://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new MemhubError(
      'invalid_input',
      `"${address}" is not a hub's address.`,
      'Write it like https://memhub.example.com.',
    );
  }
  if (url.username || url.password) {
    throw new MemhubError(
      'invalid_input',
      "A hub's address takes no user name or password.",
      'Give the key with --api-key.',
    );
  }
  return url.origin + url.pathname.replace(/(\/api)?\/*$/, '');
}

function keyFrom(text: string | undefined, source: Key['source']): Key | undefined {
  const value = text?.trim();
  if (!value) return undefined;
  if (/^[!-~]+$/.test(value)) return { value, source };
  throw new MemhubError(
    'invalid_input',
    `The API key (from ${source}) holds spaces or other characters that no key has.`,
    'Copy it again.',
  );
}
