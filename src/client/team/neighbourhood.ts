// The two manifests of a few memories, with any other that wants the URI of one of them.
import type { SyncEntry } from '../../protocol/sync.ts';
import type { Manifest } from '../sync/plan.ts';
import type { SideName } from '../sync/reconcile.ts';
import type { Side } from '../sync/side.ts';

const SIDES: SideName[] = ['local', 'hub'];

const slotOf = ({ uri, latest_repo, branch }: SyncEntry): string => JSON.stringify([uri, latest_repo, branch]);

/** A side is not asked for what is `known` of it. */
export async function manifestsAround(
  sides: Record<SideName, Side>,
  ids: string[],
  known: Partial<Record<SideName, SyncEntry[]>> = {},
): Promise<Record<SideName, Manifest>> {
  const manifests = { local: new Map<string, SyncEntry>(), hub: new Map<string, SyncEntry>() };
  const [wanted, slots] = [new Set(ids), new Set<string>()];
  const asked = { local: new Set<string>(), hub: new Set<string>() };
  function add(side: SideName, entries: SyncEntry[]): void {
    for (const entry of entries) if (wanted.has(entry.id)) slots.add(slotOf(entry));
    for (const entry of entries.filter((each) => slots.has(slotOf(each)))) {
      manifests[side].set(entry.id, entry);
      for (const set of [wanted, asked[side]]) set.add(entry.id);
    }
  }
  for (const side of SIDES) add(side, known[side] ?? []);
  for (let side: SideName | undefined; (side = SIDES.find((each) => asked[each].size < wanted.size));) {
    const answered = asked[side];
    const missing = [...wanted].filter((id) => !answered.has(id));
    const uris = missing.flatMap((id) => SIDES.flatMap((each) => manifests[each].get(id)?.uri ?? []));
    for (const id of missing) answered.add(id);
    add(side, await sides[side].find(missing, [...new Set(uris)]));
  }
  return manifests;
}
