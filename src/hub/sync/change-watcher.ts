// Tells followers which knowledge bases have changed. It looks only when asked to, so an idle hub does nothing.
import { messageOf } from '../../protocol/errors.ts';
import { ACCESS_CLOCK } from '../../protocol/node-link.ts';
import type { Log } from '../../system/log.ts';
import type { Notifier } from '../db/notifier.ts';
import type { Db } from '../db/tables.ts';
import { clockOf } from './changes.ts';

/** A bulk write thus wakes followers a few times a second, and not for each batch. */
const GATHER_MS = 100;

type Follower = (kbs: string[]) => void;

export class ChangeWatcher {
  private readonly followers = new Set<Follower>();
  private seen = new Map<string, number>();
  private timer?: NodeJS.Timeout;
  private tellsReplicas = false;
  /** Apart from `seen`: a look that another replica asked for may be the first to see this one's write. */
  private told = new Map<string, number>();
  private looking = Promise.resolve();

  constructor(
    private readonly db: Db,
    private readonly notifier: Notifier,
    private readonly hasReplicas: boolean,
    private readonly log: Log,
  ) {
    notifier.listen('changes', () => this.lookSoon());
  }

  /** Returns the function that ends it. Changes from before it resolves are not told. */
  async follow(follower: Follower): Promise<() => void> {
    await clockOf(this.db, ACCESS_CLOCK);
    if (this.followers.size === 0) await this.look();
    this.followers.add(follower);
    return () => void this.followers.delete(follower);
  }

  /** Call it after anything that may have written. */
  afterWrite(): void {
    this.tellsReplicas = this.hasReplicas;
    this.lookSoon();
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.followers.clear();
    await this.looking;
  }

  private lookSoon(): void {
    if (this.followers.size > 0 || this.tellsReplicas) this.timer ??= setTimeout(() => this.look(), GATHER_MS).unref();
  }

  private look(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.looking = this.looking
      .then(() => this.compare())
      .catch((error) => this.log(`changes: ${messageOf(error)}`)));
  }

  private async compare(): Promise<void> {
    const { tellsReplicas } = this;
    this.tellsReplicas = false;
    const clocks = await this.db.selectFrom('kb_clocks').select(['kb_id', 'seq']).execute();
    const changedSince = (before: Map<string, number>): string[] =>
      clocks.filter(({ kb_id, seq }) => seq !== (before.get(kb_id) ?? 0)).map(({ kb_id }) => kb_id);
    const changed = changedSince(this.seen);
    this.seen = new Map(clocks.map(({ kb_id, seq }) => [kb_id, seq]));
    if (changed.length > 0) for (const follower of this.followers) follower(changed);
    if (!tellsReplicas || changedSince(this.told).length === 0) return;
    this.told = this.seen;
    this.notifier.notify('changes');
  }
}
