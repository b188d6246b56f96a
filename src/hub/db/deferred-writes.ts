import { messageOf } from '../../protocol/errors.ts';
import type { Log } from '../../system/log.ts';
import { within } from '../../system/time.ts';
import { transactOn } from './locks.ts';
import type { Db } from './tables.ts';

/** Any sooner, and the write competes for a core with the processes that pass the reply on. */
const AFTER_REPLY_MS = 5;
const MAX_WAIT_MS = 250;

/** Writes that a read leaves behind, such as the recall log. The reply does not wait for them, and a full disk does not fail it. */
export class DeferredWrites {
  private readonly latestByUser = new Map<string, { written: Promise<unknown>; hurry(): void }>();
  private readonly tracked = new Set<Promise<unknown>>();

  constructor(private readonly log: Log) {}

  /** Runs `work` in a transaction, once the current reply is sent. It may change only that user's own records. */
  add<Owner extends { db: Db; user: { id: string } }>(owner: Owner, work: (tx: Owner) => Promise<unknown>): void {
    const { id } = owner.user;
    const earlier = this.latestByUser.get(id);
    let start = (): void => {};
    const written: Promise<unknown> = within(AFTER_REPLY_MS, new Promise<void>((resolve) => (start = resolve)))
      .then(() => transactOn(owner.db, [`user ${id}`], (db) => work({ ...owner, db })))
      .catch((error) => this.log(`not recorded: ${messageOf(error)}`))
      .finally(() => this.latestByUser.get(id)?.written === written && this.latestByUser.delete(id));
    this.latestByUser.set(id, { written, hurry: () => (earlier?.hurry(), start()) });
  }

  /** Only `flush` waits for it. It must not reject. */
  track(work: Promise<unknown>): void {
    this.tracked.add(work);
    void work.then(() => this.tracked.delete(work));
  }

  /** Lets a user's next request see what the last one wrote, unless the database is too busy to wait for. */
  async settle(userId: string): Promise<void> {
    const latest = this.latestByUser.get(userId);
    latest?.hurry();
    if (latest) await within(MAX_WAIT_MS, latest.written);
  }

  /** Call it before the database is closed. */
  async flush(): Promise<void> {
    await Promise.all([...this.latestByUser.keys()].map((userId) => this.settle(userId)));
    await within(MAX_WAIT_MS, Promise.all(this.tracked));
  }
}
