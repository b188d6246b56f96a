// Saving and describing the connection to a hub, for `login`, `install`, `setup` and `doctor`.
import { existsSync } from 'node:fs';
import type { HubClient } from '../client/hub-client.ts';
import {
  checkNewKey,
  forgetRemoteHub,
  isRejected,
  type KeyCheck,
  localStoreContents,
  saveConnection,
  saveStore,
} from '../client/login.ts';
import { displayPath } from '../client/paths.ts';
import { localStore, readCredentials, type Target } from '../client/target.ts';
import { previewKey } from '../protocol/secrets/mask.ts';
import { counted } from '../protocol/text.ts';
import { quoteForSh } from '../system/shell-quote.ts';
import { databaseFile } from '../system/store-files.ts';
import { leaveTeamAndSay } from './team/leave.ts';
import { messages } from './terminal.ts';

export interface Connection {
  hub: Target['kind'];
  base_url: string | null;
  store: string | null;
  key: { present: boolean; source: 'flag' | 'env' | 'credentials' | 'local' | null; preview: string | null };
}

const KEY_SOURCES = { flag: '--api-key', env: 'MEMHUB_API_KEY', credentials: 'credentials.json' };

export function connectionOf(target: Target): Connection {
  const isLocal = target.kind === 'local';
  const source = target.key?.source ?? (isLocal ? 'local' : null);
  return {
    hub: target.kind,
    base_url: isLocal ? null : target.url,
    store: isLocal ? target.store : null,
    key: { present: source !== null, source, preview: target.key ? previewKey(target.key.value) : null },
  };
}

export function hubText({ base_url, store }: Connection): string {
  return base_url ?? `this machine (${displayPath(store ?? '')})`;
}

export function keyText({ key: { source, preview } }: Connection): string {
  if (source === 'local') return "the local owner's, kept in the store";
  return source ? `${preview}, from ${KEY_SOURCES[source]}` : 'none';
}

/** A key that the hub refuses is not saved; one that could not be checked is. */
export async function saveConnectionAndWarn(
  hub: HubClient,
  isFromSignIn = false,
): Promise<KeyCheck & { hasLocalMemories?: boolean }> {
  const wasLocal = !readCredentials().base_url;
  const check = await checkNewKey(hub);
  if (isRejected(check)) return check;
  if (hub.target.kind === 'local') {
    if (!check.error) await switchStore(hub.target.store);
    return check;
  }
  const target = hub.target;
  await leaveTeamAndSay();
  saveConnection(target, check, isFromSignIn);
  if (check.error) messages.warn(`The connection is saved, but unverified. ${check.error.message}`);
  if (!wasLocal) return { ...check, hasLocalMemories: false };
  const store = localStore({}, process.env);
  const { hasMemories: hasLocalMemories, rules } = await localStoreContents(store);
  if (rules > 0)
    messages.warn(
      `${counted(rules, 'rule')} of the local hub will no longer apply. \`memhub sync\` copies the deny and warn rules. To see them: memhub rule list --store ${quoteForSh(store)}`,
    );
  if (hasLocalMemories) messages.info('Local memories stay behind. To bring them to this hub, run `memhub sync`.');
  return { ...check, hasLocalMemories };
}

export async function leaveRemoteHub(): Promise<void> {
  await leaveTeamAndSay();
  forgetRemoteHub();
}

async function switchStore(store: string): Promise<void> {
  const before = localStore({}, {});
  if (store === before) return;
  await leaveTeamAndSay();
  saveStore(store);
  if (existsSync(databaseFile(before)))
    messages.info(
      `The memories in ${displayPath(before)} stay behind. To copy them: memhub store migrate --from ${quoteForSh(before)} --to ${quoteForSh(store)}`,
    );
}
