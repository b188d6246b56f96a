// Brings one knowledge base and its copy in step, by what has changed in each since its cursor.
import { chunk } from 'es-toolkit';
import { type MoveOrder, SYNC_BATCH, type SyncChanges, type SyncEntry } from '../../protocol/sync.ts';
import type { HubClient } from '../hub-client.ts';
import { carryMoves } from '../sync/moves.ts';
import type { Pair } from '../sync/pairs.ts';
import { type Outcome, Reconciler, type SideName } from '../sync/reconcile.ts';
import { Side } from '../sync/side.ts';
import { manifestsAround } from './neighbourhood.ts';
import type { Cursors } from './progress.ts';

export interface Following {
  clients: Record<SideName, HubClient>;
  /** Each has both of its knowledge bases. */
  pairs: Pair[];
  /** The user's id on the team's hub. */
  user: string;
  /** By the id of the knowledge base here. */
  cursors: Record<string, Cursors>;
  /** Called when a cursor has moved. */
  checkpoint(): Promise<void>;
  onCompared(outcome: Outcome): void;
  onKept(uris: string[]): void;
}

export class PairFollower {
  private readonly cursors: Cursors;
  private readonly sides: Record<SideName, Side>;

  constructor(
    private readonly pair: Pair,
    private readonly following: Following,
  ) {
    const { clients, user, cursors } = following;
    this.cursors = cursors[pair.local!.id] ??= {};
    this.sides = {
      local: new Side(clients.local, pair.local!.id, pair.name, '', pair.isShared ? user : undefined),
      hub: new Side(clients.hub, pair.hub!.id, pair.name, ''),
    };
  }

  /** One page, and then the user's own changes, so a long first sync does not hold them up. Returns whether there is more. */
  async pull(): Promise<boolean> {
    const page = await this.changesOf('hub');
    // The team's hub was restored from a backup, and may lack what was sent before.
    if (page.is_restart) this.cursors.local = undefined;
    await this.compare('hub', page);
    await this.push(new Map(page.entries.map(({ id, hash }) => [id, hash])), page.cursor);
    return page.has_more;
  }

  /** What has just been pulled is a change here too. It has the hashes of `pulled`. */
  async push(pulled = new Map<string, string>(), hubCursor = this.cursors.hub): Promise<void> {
    for (let page: SyncChanges | undefined; page?.has_more !== false;) {
      page = await this.changesOf('local');
      await this.compare('local', { ...page, entries: page.entries.filter(({ id, hash }) => pulled.get(id) !== hash) });
      if (page.cursor === this.cursors.local && hubCursor === this.cursors.hub) continue;
      Object.assign(this.cursors, { local: page.cursor, hub: hubCursor });
      await this.following.checkpoint();
    }
  }

  private changesOf(side: SideName): Promise<SyncChanges> {
    return this.following.clients[side].call('listSyncChanges', { kb: this.pair[side]!.id, after: this.cursors[side] });
  }

  private async compare(side: SideName, { entries, has_moves }: SyncChanges): Promise<void> {
    const { pair } = this;
    const { clients, pairs } = this.following;
    const beforeWithdrawing = (orders: MoveOrder[]): Promise<void> => this.withdraw(orders);
    const moves = has_moves
      ? await carryMoves(clients, { chosen: pairs, known: pairs, dryRun: false, isTeamCopy: true, beforeWithdrawing })
      : [];
    const skipped = new Set(moves.filter(({ skippedIn }) => skippedIn.includes(pair)).map(({ id }) => id));
    // A move may just have changed some of them.
    const known = has_moves ? {} : { [side]: entries };
    const { failures, unsent } = await this.reconcile(
      entries.map(({ id }) => id),
      skipped,
      known,
    );
    // A copy must not show what the team does not have.
    const refused = pair.isShared ? [...new Set([...failures.keys(), ...unsent])] : [];
    await this.release(pair.local!.id, refused);
    if (refused.length > 0) await this.reconcile(refused, skipped, {});
  }

  /** A memory that was moved to where the user cannot read must not stay here to be restored. */
  private async withdraw(orders: MoveOrder[]): Promise<void> {
    const { pairs, cursors } = this.following;
    for (const kb of pairs.flatMap(({ isShared, local }) => (isShared ? local!.id : []))) {
      const ids = orders.flatMap(({ id, from }) => (from.includes(kb) ? id : []));
      await this.release(kb, ids, cursors[kb]?.local);
    }
  }

  private async release(kb: string, all: string[], sent?: string): Promise<void> {
    const { clients, onKept } = this.following;
    for (const ids of chunk(all, SYNC_BATCH.entries))
      onKept((await clients.local.call('releaseTeamMemories', { kb, ids, sent })).kept);
  }

  private async reconcile(
    ids: string[],
    skipped: Set<string>,
    known: Partial<Record<SideName, SyncEntry[]>>,
  ): Promise<Outcome> {
    const { pair, sides } = this;
    const outcome = await new Reconciler(sides, {
      isShared: pair.isShared,
      mayPush: pair.hub!.role !== 'reader',
      keepsUsage: pair.isShared,
      onlyThisRepo: false,
      dryRun: false,
      skipped,
      manifests: (pending) => (pending ? manifestsAround(sides, pending) : manifestsAround(sides, ids, known)),
      onProgress() {},
    }).run();
    this.following.onCompared(outcome);
    return outcome;
  }
}
