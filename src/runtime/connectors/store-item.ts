// Saves a connector's item as a memory, once. A memory that the user has since forgotten or replaced is not saved again.
import { v5 as uuidFrom } from 'uuid';
import { type HubClient, SLOW } from '../../client/hub-client.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Place } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Memory, MemoryRef } from '../../protocol/memories.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipBytes } from '../../protocol/text.ts';
import { overlapOf } from '../../system/collections.ts';
import { fingerprint, sha256 } from '../../system/hash.ts';
import type { ConnectorRecord } from './connection.ts';
import type { Item, Outcome } from './connector.ts';

const TITLE_BYTES = 300;
const REMOVED_BY_USER = {
  status: 'skipped',
  reason: 'You forgot or replaced it in memhub, so it is not imported again.',
} as const;

export interface Destination {
  hub: HubClient;
  connection: ConnectorRecord;
  origin: string;
}

export function itemKey(key: string): string {
  return sha256(key).slice(0, 16);
}

function hashOf({ changeKey, title, text }: Item): string {
  return fingerprint(changeKey ?? JSON.stringify([title, text]));
}

export function isStored({ connection }: Destination, item: Item): boolean {
  const [key, hash] = [itemKey(item.key), hashOf(item)];
  const synced = connection.syncedItems.get(key) ?? connection.findInOtherAccounts(key, hash);
  if (synced) connection.syncedItems.set(key, synced);
  return synced?.hash === hash;
}

export async function storeItem(destination: Destination, item: Item, place: Place): Promise<Omit<Outcome, 'source'>> {
  const { hub, connection, origin } = destination;
  const [key, hash] = [itemKey(item.key), hashOf(item)];
  const synced = connection.syncedItems.get(key);
  const where = { scope: item.repository ? 'repo' : 'global', ...place } as const;
  const { uri, memory } = synced
    ? { uri: item.uri, memory: await findMemory(hub, { ref: synced.id }) }
    : await findFreeUri(destination, item.uri, where);
  const writes = synced?.writes ?? 0;
  // Saving would revive a memory that the user forgot or replaced. A synced item with no memory was purged.
  if (memory ? memory.deleted_at || memory.superseded_by : synced) {
    if (memory && !synced) connection.syncedItems.set(key, { id: memory.id, hash, writes });
    return REMOVED_BY_USER;
  }

  const draft = {
    ...where,
    uri: memory?.uri ?? uri,
    text: clipBytes(maskSecrets(item.text), LIMITS.documentBytes),
    title: item.title && clipBytes(maskSecrets(item.title), TITLE_BYTES),
    // A later version keeps the tags that the user has added.
    tags: memory ? undefined : item.tags,
    format: item.isDocument ? ('markdown' as const) : undefined,
    origin,
  };
  // The id is deterministic: if a kill lost the record of this write, the hub recognises the retry and skips it.
  const writeId = uuidFrom([connection.id, key, writes, hash, draft.uri].join(' '), uuidFrom.URL);
  const saved = await hub.call('saveMemory', draft, { ...SLOW, writeId });
  connection.syncedItems.set(key, { ...synced, id: saved.id, hash, writes: writes + 1 });
  if (saved.deleted_at) return REMOVED_BY_USER;
  return { status: memory?.version === saved.version ? 'unchanged' : saved.status };
}

/** Adds `-2`, `-3`… if the URI is taken: a reworded entry keeps its URI, and the old wording may later return. */
async function findFreeUri(
  destination: Destination,
  wanted: string,
  where: Omit<MemoryRef, 'ref'>,
): Promise<{ uri: string; memory?: Memory }> {
  for (let count = 1; ; count++) {
    const uri = maskSecrets(count === 1 ? wanted : `${wanted}-${count}`);
    const memory = await findMemory(destination.hub, { ref: uri, ...where });
    const isTaken = memory && [...destination.connection.syncedItems.values()].some(({ id }) => id === memory.id);
    if (!isTaken) return { uri, memory };
  }
}

/** Also finds a forgotten memory, but not a purged one. */
export async function findMemory(hub: HubClient, ref: MemoryRef): Promise<Memory | undefined> {
  try {
    return await hub.call('getMemory', { ...ref, history: true }, SLOW);
  } catch (error) {
    if (error instanceof MemhubError && error.code === 'not_found') return undefined;
    throw error;
  }
}

const MIN_OVERLAP = 0.5;

/**
 * A list's entries are keyed by their text, so an edit looks like one entry removed and another added. This moves the
 * record of each removed entry to the most similar new one, which is then saved as a new version.
 */
export async function matchRewordedItems({ hub, connection }: Destination, list: string, items: Item[]): Promise<void> {
  const { syncedItems } = connection;
  const present = new Set(items.map(({ key }) => itemKey(key)));
  const gone = [...syncedItems].filter(([key, synced]) => synced.list === list && !present.has(key));
  const added = items
    .map((item) => ({ key: itemKey(item.key), words: wordsOf(item.text), repo: item.repository?.place.repo }))
    .filter(({ key }) => !syncedItems.has(key));

  const pairs: { from: string; to: string; overlap: number }[] = [];
  for (const [from, { id }] of added.length > 0 ? gone : []) {
    const memory = await findMemory(hub, { ref: id });
    if (!memory) continue;
    const before = wordsOf(memory.text);
    for (const { key, words, repo = null } of added)
      if (repo === memory.repo && !replacesWord(before, words))
        pairs.push({ from, to: key, overlap: overlapOf(before, words) });
  }
  // Match a removed entry only in this sync, so that a similar entry added much later does not overwrite its memory.
  for (const [, synced] of gone) delete synced.list;
  for (const { from, to, overlap } of pairs.toSorted((a, b) => b.overlap - a.overlap)) {
    const synced = syncedItems.get(from);
    if (overlap < MIN_OVERLAP || !synced || syncedItems.has(to)) continue;
    syncedItems.set(to, synced);
    syncedItems.delete(from);
  }
}

/**
 * Replacing a word ("test database" to "staging database") makes a new fact. Adding one or changing a number does not.
 */
function replacesWord(before: Set<string>, after: Set<string>): boolean {
  const lacksWordOf = (one: Set<string>, other: Set<string>): boolean =>
    [...other].some((word) => !one.has(word) && !/\d/.test(word));
  return lacksWordOf(before, after) && lacksWordOf(after, before);
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu));
}
