// The changes that take a hub from the state that it has to the one that it should have.
import { isDeepStrictEqual } from 'node:util';
import { SYNC_BATCH, type SyncChange, type SyncState } from '../../protocol/sync.ts';
import { currentOf, hasCurrentOf, hasRevision } from './merge.ts';

export type Step = Omit<SyncChange, 'expected'>;

const UNVERSIONED = ['uri', 'tallies', 'moved_at', 'pinned_at', 'unpinned_at'] as const;

/** A history too long for one request is split into steps, each of which leaves a valid earlier state of the memory. */
export function stepsTo(wanted: SyncState, held: SyncState | undefined): Step[] {
  if (held?.purged) return [];
  if (wanted.purged) return [{ state: wanted }];
  if (held && hasCurrentOf(held, wanted) && hasCurrentOf(wanted, held)) {
    const isSame = UNVERSIONED.every((field) => isDeepStrictEqual(held[field], wanted[field]));
    return isSame ? [] : [{ state: { ...wanted, revisions: [] } }];
  }
  const isBehind = !held || hasCurrentOf(wanted, held);
  const lastShared = held && (isBehind ? currentOf(held) : held.revisions.findLast((one) => hasRevision(wanted, one)));
  const from = (lastShared?.version ?? 0) + 1;
  const missing = wanted.revisions.filter(({ version }) => version >= from);
  return chunksBySize(missing, jsonBytes, SYNC_BATCH.bytes).map((revisions, index) => ({
    state: { ...wanted, revisions },
    ...(index === 0 && !isBehind && { discard_from: from }),
  }));
}

/** Keeps the order. An item over `maxSize` gets a chunk of its own. */
export function chunksBySize<Item>(
  items: Item[],
  sizeOf: (item: Item) => number,
  maxSize: number,
  maxItems = Infinity,
): Item[][] {
  const chunks: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const size = sizeOf(item);
    const last = chunks.at(-1);
    if (last && size <= room && last.length < maxItems) last.push(item);
    else {
      chunks.push([item]);
      room = maxSize;
    }
    room -= size;
  }
  return chunks;
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
