// Compares two manifests: which memories differ, and which must give up a URI that another memory has too.
import type { SyncEntry } from '../../protocol/sync.ts';
import { isConflictUri } from '../../protocol/uris.ts';
import { groupBy } from '../../system/collections.ts';
import { laterMoved } from './merge.ts';

export interface Difference {
  id: string;
  local?: SyncEntry;
  hub?: SyncEntry;
  /** Set if another memory keeps this one's URI. If both have the same text, this one is a duplicate. */
  losesUri?: { isDuplicate: boolean; isConflict: boolean };
}

export interface SyncPolicy {
  /** False for a reader. */
  mayPush: boolean;
  isShared: boolean;
  onlyThisRepo: boolean;
}

export type Manifest = Map<string, SyncEntry>;

/** Returns two stages: the changes that free a URI, and then the rest. */
export function plan(local: Manifest, hub: Manifest, terms: SyncPolicy): Difference[][] {
  const ids = [...new Set([...local.keys(), ...hub.keys()])].toSorted();
  const all = ids.map((id): Difference => ({ id, local: local.get(id), hub: hub.get(id) }));
  const named = all.filter((one) => entriesOf(one).every(({ status }) => status !== 'purged'));
  for (const side of ['hub', 'local'] as const) {
    const contenders = named.filter((one) => !one.losesUri && (side === 'local' || one.hub || mayBeSent(one, terms)));
    for (const rivals of groupBy(contenders, (one) => slotOf(one, side)).values())
      if (rivals.length > 1) resolveUriClash(rivals, terms);
  }
  const differences = all.filter(
    (one) =>
      (one.losesUri || (one.local?.hash !== one.hub?.hash && (one.hub || mayBeSent(one, terms)))) &&
      (!terms.onlyThisRepo || entriesOf(one).some((entry) => entry.in_repo)),
  );
  return [differences.filter(freesUri), differences.filter((one) => !freesUri(one))];
}

/** Whether a local-only memory is sent. A forgotten one is not published to a shared knowledge base. */
function mayBeSent({ local }: Difference, { isShared }: SyncPolicy): boolean {
  return !isShared || local?.status === 'live' || local?.status === 'superseded';
}

export function entriesOf({ local, hub }: Difference): SyncEntry[] {
  return [local, hub].filter((entry) => entry !== undefined);
}

function freesUri({ local, hub, losesUri }: Difference): boolean {
  return Boolean(losesUri || (local && hub && (local.uri !== hub.uri || local.moved_at !== hub.moved_at)));
}

/** The memory's URI, repository and branch on that side after the sync. No two memories may share these. */
function slotOf(one: Difference, side: 'local' | 'hub'): string {
  const { local, hub } = one;
  const any = (hub ?? local)!;
  const uri = local && isConflictUri(local.uri) && !isConflictUri(any.uri) ? local.uri : any.uri;
  const placed = local && hub ? laterMoved(local, hub) : any;
  const own = one[side];
  return JSON.stringify([uri, own && own.moved_at === placed.moved_at ? own.repo : placed.latest_repo, placed.branch]);
}

/** A live memory wins the URI over a forgotten one. Next, the hub's wins, since other machines may already have it. */
function resolveUriClash(rivals: Difference[], { mayPush }: SyncPolicy): void {
  const mayBeLive = (one: Difference): boolean => entriesOf(one).some(({ status }) => status === 'live');
  const rank = (one: Difference): number => Number(mayBeLive(one)) * 2 + (one.hub ? (mayPush ? 1 : 4) : 0);
  const [keeper, ...others] = rivals.toSorted((a, b) => rank(b) - rank(a)) as [Difference, ...Difference[]];
  for (const other of others) {
    const entries = [...entriesOf(keeper), ...entriesOf(other)];
    const isDuplicate = entries.every(({ status, wording }) => status === 'live' && wording === entries[0]!.wording);
    other.losesUri = { isDuplicate, isConflict: !isDuplicate && mayBeLive(other) };
  }
}
