// Repeats each side's moves between knowledge bases on the other, before any two are compared. The later move wins.
import { chunk, compact } from 'es-toolkit';
import { type MoveOrder, SYNC_BATCH, type SyncMove } from '../../protocol/sync.ts';
import type { HubClient } from '../hub-client.ts';
import type { Pair } from './pairs.ts';
import type { Effect, SideName } from './reconcile.ts';

const STILL_SHARED = 'It was moved to a knowledge base that this sync does not reach, so it is still shared here.';

/** What became of one moved memory. */
export interface Carried {
  id: string;
  uri: string;
  /** The side that has to follow. */
  side: SideName;
  /** The knowledge base under which it is reported. */
  pair: Pair;
  /** Comparing these would copy it back, or copy it twice. */
  skippedIn: Pair[];
  effect?: Effect;
  failure?: string;
}

interface Options {
  chosen: Pair[];
  /** Every pair, the chosen ones first. */
  known: Pair[];
  repo?: string;
  dryRun: boolean;
  /** The shared ones are copies of a team's. A memory that leaves one for a knowledge base that is not synced is withdrawn. */
  isTeamCopy?: boolean;
  /** Called before local memories are forgotten, since the hub has moved them out of this sync's reach. */
  beforeWithdrawing?(orders: MoveOrder[]): Promise<void>;
}

interface Plan extends Carried {
  target?: Pair;
  order?: MoveOrder;
}

export async function carryMoves(clients: Record<SideName, HubClient>, options: Options): Promise<Carried[]> {
  const movesOn = async (side: SideName): Promise<Map<string, SyncMove>> =>
    new Map((await clients[side].call('listSyncMoves', {})).moves.map((move) => [move.id, move]));
  const [local, hub] = await Promise.all([movesOn('local'), movesOn('hub')]);
  const ids = new Set([...local.keys(), ...hub.keys()]);
  const plans = compact([...ids].map((id) => planFor({ local: local.get(id), hub: hub.get(id) }, options)));

  for (const side of options.dryRun ? [] : (['local', 'hub'] as const)) {
    const due = plans.filter((plan) => plan.side === side && plan.order);
    if (side === 'local') await options.beforeWithdrawing?.(due.flatMap(({ target, order }) => (target ? [] : order!)));
    for (const { target } of due) {
      if (!target || target[side]) continue;
      const { description } = (target.hub ?? target.local)!;
      target[side] = await clients[side].call('createKnowledgeBase', { name: target.name, description });
    }
    for (const batch of chunk(due, SYNC_BATCH.memories)) {
      const moves = batch.map(({ order, target }) => ({ ...order!, to: target?.[side]!.id }));
      const { outcomes } = await clients[side].call(
        side === 'local' && options.isTeamCopy ? 'applyTeamMoves' : 'applySyncMoves',
        { moves },
      );
      for (const [index, outcome] of outcomes.entries()) {
        const plan = batch[index]!;
        if (outcome.status === 'moved')
          plan.effect = !plan.target ? 'forgotten' : plan.target === plan.pair ? 'created' : 'updated';
        if (outcome.status !== 'refused') continue;
        plan.failure = `It could not be moved. ${outcome.message}`;
        if (plan.target) plan.skippedIn.push(plan.target);
      }
    }
  }
  return plans;
}

function planFor(
  moves: Partial<Record<SideName, SyncMove>>,
  { chosen, known, repo, isTeamCopy }: Options,
): Plan | undefined {
  const isLocal = (moves.local?.left_at ?? '') > (moves.hub?.left_at ?? '');
  const [leader, side] = isLocal ? (['local', 'hub'] as const) : (['hub', 'local'] as const);
  const { id, left, left_at, now } = moves[leader]!;
  const own = moves[side];
  const pairOf = (on: SideName, kb?: string): Pair | undefined => known.find((pair) => kb && pair[on]?.id === kb);
  const [target, current] = [pairOf(leader, now?.kb_id), pairOf(side, own?.now?.kb_id)];
  const former = left.length > 0 ? left.map((kb) => pairOf(leader, kb)) : known.filter(({ isShared }) => !isShared);
  const sources = compact([...former, current]);
  const pair = [target, ...sources].find((each) => each && chosen.includes(each));
  if (!pair) return undefined;

  const plan = { id, uri: now?.uri ?? id, side, pair, target, skippedIn: sources.filter((each) => each !== target) };
  const hasFollowed = own?.left_at === left_at && (!target || target === current);
  const isOtherRepo = repo !== undefined && now !== undefined && now.placement.repo !== repo;
  if (hasFollowed || isOtherRepo) return plan;
  const mayWrite = (each: Pair): boolean => side === 'local' || each.hub?.role !== 'reader';
  // Nothing is published to a shared knowledge base that was not named.
  const isReachable = target && mayWrite(target) && (!target.isShared || chosen.includes(target));
  if (side === 'hub' && !isReachable && !(isTeamCopy && !target))
    return { ...plan, ...(pair !== target && pair.isShared && mayWrite(pair) && { failure: STILL_SHARED }) };
  const from = compact(sources.filter(mayWrite).map((each) => each[side]?.id));
  return from.length > 0 ? { ...plan, order: { id, from, left_at, placement: now?.placement } } : plan;
}
