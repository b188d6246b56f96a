// Brings one local knowledge base and one on the hub to the same state. Each write leaves both sides valid, and each
// pass starts from what they hold, so a sync that is cut off needs only to be run again.
import { SYNC_BATCH, type SyncEntry, type SyncOutcome, type SyncState } from '../../protocol/sync.ts';
import { now } from '../../system/time.ts';
import { conflictUriOf, forgotten, hasCurrentOf, isLive, merge } from './merge.ts';
import { type Difference, entriesOf, type Manifest, plan, type SyncPolicy } from './plan.ts';
import type { StoredState, Job, Side } from './side.ts';
import { chunksBySize, stepsTo } from './steps.ts';
import { missingUsage } from './usage.ts';

/** A conflict's copy is sent in the next pass, and so is a memory that changed during this one. */
const MAX_PASSES = 5;

export type Effect = 'created' | 'updated' | 'forgotten' | 'purged';
export type SideName = 'local' | 'hub';

export interface Outcome {
  /** By id, for the side that changed. */
  effects: Record<SideName, Map<string, Effect>>;
  conflicts: Map<string, { uri: string; other_uri: string; other_id: string }>;
  failures: Map<string, { id: string; uri: string; message: string }>;
  /** Local changes that a reader cannot send. */
  unsent: Set<string>;
  /** Memories whose votes, review or use count went either way. */
  usage: Set<string>;
}

export interface Options extends SyncPolicy {
  repo?: string;
  dryRun: boolean;
  /** The ids of memories to leave alone. */
  skipped?: Set<string>;
  /** The memories to compare, if not all. In later passes `pending` names those that are left. */
  manifests?(pending?: string[]): Promise<Record<SideName, Manifest>>;
  /** Votes, reviews and use counts stay on their own side. */
  keepsUsage?: boolean;
  onProgress(done: number, total: number): void;
}

/** The planned change to one memory. */
interface Move extends Partial<Record<SideName, StoredState>> {
  difference: Difference;
  state: SyncState;
  copy?: SyncState;
  /** Its URI before the sync, for messages. */
  uri: string;
}

export class Reconciler {
  readonly outcome: Outcome = {
    effects: { local: new Map(), hub: new Map() },
    conflicts: new Map(),
    failures: new Map(),
    unsent: new Set(),
    usage: new Set(),
  };
  /** Ids and URIs that need another pass. */
  private readonly pending = new Map<string, string>();

  constructor(
    private readonly sides: Record<SideName, Side>,
    private readonly options: Options,
  ) {}

  async run(): Promise<Outcome> {
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const pending = pass > 0 ? [...this.pending.keys()] : undefined;
      this.pending.clear();
      await this.pass(await (this.options.manifests?.(pending) ?? this.wholeManifests()));
      if (this.pending.size === 0 || this.options.dryRun) return this.outcome;
    }
    const message = 'It kept changing during the sync, or another memory has its URI.';
    for (const [id, uri] of this.pending) this.outcome.failures.set(id, { id, uri, message });
    return this.outcome;
  }

  private async wholeManifests(): Promise<Record<SideName, Manifest>> {
    const { sides, options } = this;
    const [local, hub] = await Promise.all([sides.local.manifest(options.repo), sides.hub.manifest(options.repo)]);
    return { local, hub };
  }

  private async pass({ local, hub }: Record<SideName, Manifest>): Promise<void> {
    const { options } = this;
    for (const manifest of [local, hub]) for (const id of options.skipped ?? []) manifest.delete(id);
    const stages = plan(local, hub, options).map((stage) => stage.filter(({ id }) => !this.outcome.failures.has(id)));
    const sizeOf = (one: Difference): number => Math.max(...entriesOf(one).map(({ size }) => size));
    const total = stages.flat().length;
    let done = 0;
    for (const batch of stages.flatMap((stage) => chunksBySize(stage, sizeOf, SYNC_BATCH.bytes, SYNC_BATCH.memories))) {
      options.onProgress(done, total);
      await this.applyMoves(await this.movesFor(batch));
      done += batch.length;
    }
    if (options.keepsUsage) return;
    await this.sendUsage(local, 'hub', hub);
    await this.sendUsage(hub, 'local', local);
  }

  /** The manifests are from the start of the pass, so they lack the memories that it created. */
  private async sendUsage(from: Map<string, SyncEntry>, side: SideName, before: Map<string, SyncEntry>): Promise<void> {
    const { onlyThisRepo, mayPush, dryRun } = this.options;
    const used = [...from.values()].filter(({ usage, in_repo }) => usage && (in_repo || !onlyThisRepo));
    const created = used.filter(({ id }) => this.outcome.effects[side].has(id));
    const held = new Map([...created.map((entry) => [entry.id, { ...entry, usage: undefined }] as const), ...before]);
    const missing = missingUsage(used, held, mayPush || side === 'local');
    if (!dryRun) await this.sides[side].addUsage(missing);
    for (const { id } of missing) this.outcome.usage.add(id);
  }

  private async movesFor(batch: Difference[]): Promise<Move[]> {
    const { mayPush, dryRun } = this.options;
    const unsendable = batch.filter((one) => !mayPush && !one.hub && !one.losesUri);
    for (const { id } of unsendable) this.outcome.unsent.add(id);
    const wanted = batch.filter((one) => !unsendable.includes(one));
    const read = (side: SideName): Promise<Map<string, StoredState | 'changed'>> =>
      this.sides[side].read(
        wanted.filter((one) => one[side]).map(({ id }) => id),
        dryRun,
      );
    const [locals, hubs] = await Promise.all([read('local'), read('hub')]);
    return wanted.flatMap((difference): Move[] => {
      const { id, losesUri } = difference;
      const [local, hub] = [locals.get(id), hubs.get(id)];
      const { uri } = entriesOf(difference).find(({ status }) => status !== 'purged') ?? entriesOf(difference)[0]!;
      if (local === 'changed' || hub === 'changed') return this.postpone(id, uri);
      if (local?.hash !== difference.local?.hash || hub?.hash !== difference.hub?.hash) return this.postpone(id, uri);
      const { state, copy } = merge(local, hub);
      const placed = losesUri ? { ...state, uri: conflictUriOf(id, state.uri) } : state;
      return [{ difference, uri, local, hub, copy, state: losesUri?.isDuplicate ? forgotten(placed, now()) : placed }];
    });
  }

  private postpone(id: string, uri: string): [] {
    this.pending.set(id, uri);
    return [];
  }

  private async applyMoves(moves: Move[]): Promise<void> {
    // Local versions are replaced only once their copy is whole.
    const safe = await this.keepCopies(moves);
    const applied = await this.write('local', safe);
    for (const { difference, state, copy, uri } of applied) {
      const aside = [copy && isLive(copy) && copy, difference.losesUri?.isConflict && isLive(state) && state];
      for (const other of aside)
        if (other) this.outcome.conflicts.set(other.id, { uri, other_uri: other.uri, other_id: other.id });
    }
    if (this.options.mayPush) {
      const isWithheld = ({ hub, state }: Move): boolean => this.options.isShared && !hub && state.deleted_at !== null;
      await this.write(
        'hub',
        applied.filter((move) => !isWithheld(move)),
      );
    } else {
      for (const { state, hub } of applied) if (stepsTo(state, hub).length > 0) this.outcome.unsent.add(state.id);
    }
  }

  private async keepCopies(moves: Move[]): Promise<Move[]> {
    const copies = moves.flatMap(({ copy }) => copy ?? []);
    const existing = await this.sides.local.read(
      copies.map(({ id }) => id),
      this.options.dryRun,
    );
    const jobs = copies.map((copy): Job => {
      const found = existing.get(copy.id);
      const held = found === 'changed' ? undefined : found;
      // An earlier sync may have made it, or a part of it.
      const isWhole = held && (held.purged || hasCurrentOf(held, copy));
      const steps = isWhole ? [] : stepsTo(copy, held).map(({ state }) => ({ state }));
      return { id: copy.id, expected: held?.hash ?? null, steps };
    });
    const outcomes = await this.send('local', jobs);
    return moves.filter((move) => {
      if (!move.copy) return true;
      if (!this.succeeded(move, outcomes.get(move.copy.id))) return false;
      this.postpone(move.copy.id, move.copy.uri);
      if (this.options.dryRun && this.options.mayPush) this.note('hub', move.copy, undefined);
      return true;
    });
  }

  /** Returns the moves that were applied on this side, or needed no write. */
  private async write(side: SideName, moves: Move[]): Promise<Move[]> {
    const jobs = moves.map(({ state, [side]: held }): Job => ({
      id: state.id,
      expected: held?.hash ?? null,
      steps: stepsTo(state, held),
    }));
    const outcomes = await this.send(side, jobs);
    return moves.filter((move, index) => {
      if (!this.succeeded(move, outcomes.get(move.state.id))) return false;
      if (jobs[index]!.steps.length > 0) this.note(side, move.state, move[side]);
      return true;
    });
  }

  private async send(side: SideName, jobs: Job[]): Promise<Map<string, SyncOutcome>> {
    return this.options.dryRun ? new Map() : this.sides[side].write(jobs);
  }

  /** No outcome means that there was nothing to write. */
  private succeeded({ state: { id }, uri }: Move, outcome: SyncOutcome | undefined): boolean {
    if (outcome?.status === 'stale') this.postpone(id, uri);
    if (outcome?.status === 'refused') this.outcome.failures.set(id, { id, uri, message: outcome.message });
    return !outcome || outcome.status === 'applied';
  }

  private note(side: SideName, state: SyncState, held: StoredState | undefined): void {
    const isRemoved = state.deleted_at !== null && !held?.deleted_at;
    const effect = state.purged ? 'purged' : isRemoved ? 'forgotten' : held ? 'updated' : 'created';
    const effects = this.outcome.effects[side];
    if (effect !== 'updated' || !effects.has(state.id)) effects.set(state.id, effect);
  }
}
