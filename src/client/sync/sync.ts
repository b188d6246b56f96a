// A whole sync: the two hubs, the lock, and each pair of knowledge bases in turn.
import { join } from 'pathe';
import { describeError, MemhubError } from '../../protocol/errors.ts';
import { readState, writeState } from '../../system/files.ts';
import { fingerprint } from '../../system/hash.ts';
import { type OwnerLock, tryLock } from '../../system/owner-lock.ts';
import { poll } from '../../system/time.ts';
import { HubClient, SLOW } from '../hub-client.ts';
import { keepsCues, NO_CUES_NOTE } from '../hub-version.ts';
import { drain, rejectedWritesNote } from '../outbox.ts';
import { localStore, resolveTarget } from '../target.ts';
import type { Caller } from '../workspace.ts';
import { type Carried, carryMoves } from './moves.ts';
import {
  accountAt,
  type Copies,
  isPair,
  knownPairs,
  namedPair,
  type Pair,
  privatePairs,
  type Skipped,
} from './pairs.ts';
import { type Effect, type Outcome, Reconciler } from './reconcile.ts';
import { type RuleCounts, syncRules } from './rules.ts';
import { Side } from './side.ts';

const LOCK_WAIT_MS = 2000;
const FIRST_REPLY_MS = 15_000;

export interface SyncRequest {
  kb?: string;
  repo?: string;
  dryRun: boolean;
  /** Sends nothing to the hub, and leaves the rules. */
  onlyPulls?: boolean;
  onProgress(kb: string, done: number, total: number): void;
  onWarning(text: string): void;
}

export type Counts = Record<Effect, number>;
type ValueOf<Collection> = Collection extends Map<string, infer Value> ? Value : never;

export interface KbReport {
  name: string;
  shared: boolean;
  pushed: Counts;
  pulled: Counts;
  /** How many local changes were not sent, because the user may only read this knowledge base. */
  unsent: number;
  /** How many memories' votes, review or use count went either way. */
  usage: number;
  conflicts: ValueOf<Outcome['conflicts']>[];
  failures: ValueOf<Outcome['failures']>[];
}

export interface SyncReport {
  base_url: string;
  account: string;
  dry_run: boolean;
  knowledge_bases: KbReport[];
  skipped: Skipped[];
  /** Only when all private knowledge bases are synced. */
  rules?: RuleCounts;
}

export async function sync({ flags = {}, env }: Caller, request: SyncRequest): Promise<SyncReport> {
  // Unlike other commands, sync takes both a store and an address: they are its two ends.
  const target = resolveTarget({ ...flags, store: undefined }, { ...env, MEMHUB_STORE: undefined });
  if (target.kind === 'local') {
    const hint = 'Link one with `memhub login --base-url URL`, and run this again.';
    throw new MemhubError('wrong_hub', 'No hub is linked, so there is nothing to sync with.', hint);
  }
  const store = localStore(flags, env);
  const hub = new HubClient(target, SLOW.timeoutMs!);
  const local = new HubClient({ kind: 'local', store }, SLOW.timeoutMs!);
  const remoteUser = (await hub.call('me', {}, { timeoutMs: FIRST_REPLY_MS })).user;

  const folder = join(store, 'sync');
  const lock = request.dryRun ? undefined : await takeLock(folder);
  try {
    for (const client of request.dryRun ? [] : [local, hub]) {
      const note = rejectedWritesNote(await drain(client));
      if (note) request.onWarning(note);
    }
    const [here, there] = await Promise.all([accountAt(local), accountAt(hub)]);
    const copiesFile = join(folder, 'shared.json');
    const copies: Copies = { ...readState<Copies>(copiesFile) };
    const chosen =
      request.kb === undefined ? privatePairs(here, there, copies) : [namedPair(request.kb, here, there, copies)];
    const pairs = chosen.filter(isPair).filter((pair) => pair.hub || !request.onlyPulls);
    for (const pair of pairs) {
      if (pair.isShared && !request.dryRun) {
        const draft = { name: pair.name, description: pair.hub!.description };
        pair.local ??= await local.call('createKnowledgeBase', draft);
        writeState(copiesFile, { ...copies, [pair.hub!.id]: pair.local.id });
      }
    }
    const known = [...pairs, ...knownPairs(here, there, copies)];
    const carried =
      !request.onlyPulls && (await hub.call('health', {})).capabilities.includes('moves')
        ? await carryMoves({ local, hub }, { ...request, chosen: pairs, known }).catch(explainInterruption)
        : [];
    const reports: KbReport[] = [];
    for (const pair of pairs)
      reports.push(await syncPair(pair, local, hub, carried, request).catch(explainInterruption));
    const isWhole = request.kb === undefined && request.repo === undefined && !request.onlyPulls;
    const record = join(folder, `rules-${fingerprint(remoteUser.id)}.json`);
    const rules = isWhole ? await syncRules(local, hub, record, request.dryRun).catch(explainInterruption) : undefined;
    const skipped = chosen.filter((pair) => 'reason' in pair);
    return {
      base_url: target.url,
      account: remoteUser.name,
      dry_run: request.dryRun,
      knowledge_bases: reports,
      skipped,
      rules,
    };
  } finally {
    lock?.release();
  }
}

function explainInterruption(cause: unknown): never {
  const { code, message } = describeError(cause);
  throw new MemhubError(code, message, 'What was synced so far stays. Run the sync again for the rest.');
}

export async function takeLock(folder: string, waitMs = LOCK_WAIT_MS): Promise<OwnerLock> {
  const lock = await poll(() => tryLock(folder), waitMs, 100);
  if (lock) return lock;
  throw new MemhubError('store_in_use', 'Another sync of this store is running.', 'Run this again when it has ended.');
}

async function syncPair(
  pair: Pair,
  local: HubClient,
  hub: HubClient,
  carried: Carried[],
  request: SyncRequest,
): Promise<KbReport> {
  const { name, isShared } = pair;
  const { description } = (pair.hub ?? pair.local)!;
  const sides = {
    local: new Side(local, pair.local?.id, name, description),
    hub: new Side(hub, pair.hub?.id, name, description),
  };
  const { effects, conflicts, failures, unsent, usage } = await new Reconciler(sides, {
    isShared,
    mayPush: pair.hub?.role !== 'reader' && !request.onlyPulls,
    keepsUsage: request.onlyPulls,
    repo: request.repo,
    onlyThisRepo: request.repo !== undefined,
    dryRun: request.dryRun,
    skipped: new Set(carried.filter(({ skippedIn }) => skippedIn.includes(pair)).map(({ id }) => id)),
    onProgress: (done, total) => request.onProgress(name, done, total),
  }).run();
  for (const { id, uri, side, effect, failure } of carried.filter((move) => move.pair === pair)) {
    if (effect) effects[side].set(id, effect);
    if (failure) failures.set(id, { id, uri, message: failure });
  }
  if (sides.hub.hasSentCues && !keepsCues(await hub.call('health', {}))) request.onWarning(NO_CUES_NOTE);
  return {
    name,
    shared: isShared,
    pushed: countsOf(effects.hub),
    pulled: countsOf(effects.local),
    unsent: unsent.size,
    usage: usage.size,
    conflicts: [...conflicts.values()],
    failures: [...failures.values()],
  };
}

function countsOf(effects: Map<string, Effect>): Counts {
  const counts = { created: 0, updated: 0, forgotten: 0, purged: 0 };
  for (const effect of effects.values()) counts[effect]++;
  return counts;
}
