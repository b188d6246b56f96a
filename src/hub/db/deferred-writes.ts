import { setImmediate as afterReply } from 'node:timers/promises';
import { messageOf } from '../../protocol/errors.ts';
import type { Log } from '../../system/log.ts';
import { within } from '../../system/time.ts';
import type { Db } from './tables.ts';

const MAX_WAIT_MS = 250;

/** Writes that a read leaves behind, such as the recall log. The reply does not wait for them, and a full disk does not fail it. */
export class DeferredWrites {
  private readonly latestByUser = new Map<string, Promise<unknown>>();

  constructor(private readonly log: Log) {}

  /** Runs `work` in a transaction, once the current reply is sent. */
  add<Owner extends { db: Db; user: { id: string } }>(owner: Owner, work: (tx: Owner) => Promise<unknown>): void {
    const { id } = owner.user;
    const written: Promise<unknown> = afterReply()
      .then(() => owner.db.transaction().execute((db) => work({ ...owner, db })))
      .catch((error) => this.log(`not recorded: ${messageOf(error)}`))
      .finally(() => this.latestByUser.get(id) === written && this.latestByUser.delete(id));
    this.latestByUser.set(id, written);
  }

  /** Lets a user's next request see what the last one wrote, unless the database is too busy to wait for. */
  async settle(userId: string): Promise<void> {
    const written = this.latestByUser.get(userId);
    if (written) await within(MAX_WAIT_MS, written);
  }

  /** Call it before the database is closed. */
  async flush(): Promise<void> {
    await within(MAX_WAIT_MS, Promise.all(this.latestByUser.values()));
  }
}
