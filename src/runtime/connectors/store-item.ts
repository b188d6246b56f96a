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
import type { OpenConnection } from './connection.ts';
import type { Item, Outcome } from './connector.ts';

const TITLE_BYTES = 300;
const LEFT_OUT = { status: 'skipped', reason: 'You forgot or replaced it in memhub, so it stays out.' } as const;

export interface Destination {
  hub: HubClient;
  connection: OpenConnection;
  origin: string;
}

export function receiptKey(key: string): string {
  return sha256(key).slice(0, 16);
}

function hashOf({ edition, title, text }: Item): string {
  return fingerprint(edition ?? JSON.stringify([title, text]));
}

export function isStored({ connection }: Destination, item: Item): boolean {
  const [key, hash] = [receiptKey(item.key), hashOf(item)];
  const receipt = connection.receipts.get(key) ?? connection.receiptOfAnotherAccount(key, hash);
  if (receipt) connection.receipts.set(key, receipt);
  return receipt?.hash === hash;
}

export async function storeItem(destination: Destination, item: Item, place: Place): Promise<Omit<Outcome, 'source'>> {
  const { hub, connection, origin } = destination;
  const [key, hash] = [receiptKey(item.key), hashOf(item)];
  const receipt = connection.receipts.get(key);
  const where = { scope: item.repository ? 'repo' : 'global', ...place } as const;
  const { uri, memory } = receipt
    ? { uri: item.uri, memory: await findMemory(hub, { ref: receipt.id }) }
    : await claimUri(destination, item.uri, where);
  const writes = receipt?.writes ?? 0;
  // Any save would bring it back. A purge leaves only the receipt to tell.
  if (memory ? memory.deleted_at || memory.superseded_by : receipt) {
    if (memory && !receipt) connection.receipts.set(key, { id: memory.id, hash, writes });
    return LEFT_OUT;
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
  // After a kill has lost the receipt, the same id makes the hub skip the write, whatever became of the memory.
  const writeId = uuidFrom([connection.id, key, writes, hash, draft.uri].join(' '), uuidFrom.URL);
  const saved = await hub.call('saveMemory', draft, { ...SLOW, writeId });
  connection.receipts.set(key, { ...receipt, id: saved.id, hash, writes: writes + 1 });
  if (saved.deleted_at) return LEFT_OUT;
  return { status: memory?.version === saved.version ? 'unchanged' : saved.status };
}

/** A reworded entry takes its URI along, and the old wording may come back beside it. */
async function claimUri(
  destination: Destination,
  wanted: string,
  where: Omit<MemoryRef, 'ref'>,
): Promise<{ uri: string; memory?: Memory }> {
  for (let count = 1; ; count++) {
    const uri = maskSecrets(count === 1 ? wanted : `${wanted}-${count}`);
    const memory = await findMemory(destination.hub, { ref: uri, ...where });
    const isTaken = memory && [...destination.connection.receipts.values()].some(({ id }) => id === memory.id);
    if (!isTaken) return { uri, memory };
  }
}

/** A forgotten one too, but not a purged one. */
export async function findMemory(hub: HubClient, ref: MemoryRef): Promise<Memory | undefined> {
  try {
    return await hub.call('getMemory', { ...ref, history: true }, SLOW);
  } catch (error) {
    if (error instanceof MemhubError && error.code === 'not_found') return undefined;
    throw error;
  }
}

const MIN_OVERLAP = 0.5;

/** Hands the receipt of each entry that has left the list to the new entry that is most like it. */
export async function followRewording({ hub, connection }: Destination, list: string, items: Item[]): Promise<void> {
  const { receipts } = connection;
  const present = new Set(items.map(({ key }) => receiptKey(key)));
  const gone = [...receipts].filter(([key, receipt]) => receipt.list === list && !present.has(key));
  const added = items
    .map((item) => ({ key: receiptKey(item.key), words: wordsOf(item.text), repo: item.repository?.place.repo }))
    .filter(({ key }) => !receipts.has(key));

  const pairs: { from: string; to: string; overlap: number }[] = [];
  for (const [from, { id }] of added.length > 0 ? gone : []) {
    const memory = await findMemory(hub, { ref: id });
    if (!memory) continue;
    const before = wordsOf(memory.text);
    for (const { key, words, repo = null } of added)
      if (repo === memory.repo && !swapsWord(before, words))
        pairs.push({ from, to: key, overlap: overlapOf(before, words) });
  }
  // What is gone without a successor must not be overwritten by a lookalike of some later day.
  for (const [, receipt] of gone) delete receipt.list;
  for (const { from, to, overlap } of pairs.toSorted((a, b) => b.overlap - a.overlap)) {
    const receipt = receipts.get(from);
    if (overlap < MIN_OVERLAP || !receipt || receipts.has(to)) continue;
    receipts.set(to, receipt);
    receipts.delete(from);
  }
}

/** "The test database" for "the staging database" is another fact. More words, fewer, or another number is the same. */
function swapsWord(before: Set<string>, after: Set<string>): boolean {
  const lacksWordOf = (one: Set<string>, other: Set<string>): boolean =>
    [...other].some((word) => !one.has(word) && !/\d/.test(word));
  return lacksWordOf(before, after) && lacksWordOf(after, before);
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu));
}
