// The address of a hub's LLM proxy, and this machine's keys for it: one for each hub, made when first needed.
import { existsSync, rmSync } from 'node:fs';
import type { NewApiKey } from '../protocol/accounts.ts';
import { MemhubError, messageOf } from '../protocol/errors.ts';
import { readState, readText, writeState } from '../system/files.ts';
import { databaseFile } from '../system/store-files.ts';
import { HubClient } from './hub-client.ts';
import { ensureLocalHub } from './local-hub.ts';
import { type Env, homePath, stateFile } from './paths.ts';
import { hubNameOf, resolveTarget, type Target } from './target.ts';
import type { Workspace } from './workspace.ts';

const keysFile = (): string => stateFile('gateway-keys');
const REVOKE_MS = 10_000;
const KEY_NAME = 'LLM gateway';

interface SavedKey extends Pick<NewApiKey, 'id' | 'api_key'> {
  kind: Target['kind'];
}

/** The saved keys, by their hub's address or store. */
function savedKeys(): Record<string, SavedKey> {
  return readState(keysFile()) ?? {};
}

/** The key that shells get with `--gateway-auth env`. */
export function exportedProxyKey(): string | undefined {
  return /^export MEMHUB_API_KEY=(.*)$/m.exec(readText(homePath('env')) ?? '')?.[1];
}

/** The saved key, if the hub lists it among the caller's and it is not revoked. */
export async function validProxyKey(hub: HubClient): Promise<string | undefined> {
  const { items } = await hub.call('listKeys', { limit: 1000 });
  const kept = savedKeys()[hubNameOf(hub.target)];
  return items.some(({ id, revoked_at }) => id === kept?.id && !revoked_at) ? kept?.api_key : undefined;
}

export async function ensureProxyKey(hub: HubClient): Promise<string> {
  const hubName = hubNameOf(hub.target);
  const before = savedKeys()[hubName];
  const working = await validProxyKey(hub);
  if (working) return working;
  const { id, api_key } = await hub.call('createKey', { name: KEY_NAME, access: 'gateway' });
  // Several agents may start at once. The first key to be saved wins, and the others are revoked.
  const meanwhile = savedKeys()[hubName];
  if (meanwhile && meanwhile.id !== before?.id) {
    await hub.call('revokeKey', { id });
    return meanwhile.api_key;
  }
  writeState(keysFile(), { ...savedKeys(), [hubName]: { kind: hub.target.kind, id, api_key } });
  return api_key;
}

/** Revokes and deletes every saved key. Returns a warning for each one that could not be revoked. */
export async function revokeProxyKeys(env: Env): Promise<string[]> {
  const warnings: string[] = [];
  for (const [hubName, { kind, id }] of Object.entries(savedKeys())) {
    if (kind === 'local' && !existsSync(databaseFile(hubName))) continue;
    try {
      const inUse = resolveTarget({}, env);
      const named = (): Target => resolveTarget(kind === 'local' ? { store: hubName } : { baseUrl: hubName }, {});
      const target = kind === 'remote' && hubNameOf(inUse) === hubName ? inUse : named();
      await new HubClient(target, REVOKE_MS).call('revokeKey', { id });
    } catch (error) {
      warnings.push(
        `The gateway key for ${hubName} is deleted here, but not revoked (${messageOf(error)}). With that hub, run: memhub key revoke ${id}`,
      );
    }
  }
  rmSync(keysFile(), { force: true });
  return warnings;
}

type Hubs = Pick<Workspace, 'hub' | 'settings'> & { teamHub?: HubClient };

/** A member uses the team's, unless this machine has an upstream of its own. */
export function chooseLlmProxyHub({ hub, teamHub, settings }: Hubs): HubClient {
  return settings.upstream_url ? hub : (teamHub ?? hub);
}

/** Starts a local hub, since only a running one knows its port. */
export async function llmProxyUrlOf({ target }: HubClient): Promise<string> {
  return `${target.kind === 'remote' ? target.url : (await ensureLocalHub(target.store)).url}/v1`;
}

/**
 * The hub whose LLM proxy is at `url`: that of `store`, or else the team's or the one in use. Throws if that hub has another address,
 * since the agent would send its key to the wrong server.
 */
export async function hubServingProxyAt(
  url: string,
  store: string | undefined,
  { hub: inUse, teamHub }: Hubs,
): Promise<HubClient> {
  const hub = store ? inUse.withTarget({ kind: 'local', store }) : (teamHub ?? inUse);
  const actual = await llmProxyUrlOf(hub);
  if (actual === url.replace(/\/+$/, '')) return hub;
  throw new MemhubError(
    'wrong_hub',
    `The agent sends its model calls to ${url}, but the ${store ? 'local hub' : 'hub in use'} now has its gateway at ${actual}.`,
    'Run `memhub setup --enable-llm-gateway`, or `memhub gateway disable`, and restart the agent.',
  );
}
