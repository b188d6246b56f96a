// When notes are compared: a few before the write's reply, and a backlog in the background, newest first.
import { setImmediate as yieldToEventLoop, setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../protocol/errors.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import type { Log } from '../../../system/log.ts';
import { countRows } from '../../db/paging.ts';
import type { Db } from '../../db/tables.ts';
import { compareBatch } from './compare-batch.ts';

/** Hooks wait for a batch. */
const BATCH = { thorough: 12, quick: 100 };
const MAX_THOROUGH_BACKLOG = 2000;
const BEFORE_REPLY_MS = 2000;
/** So long after a write, an import may still be going on. */
const QUIET_MS = 1500;

export class Linker {
  private lastWrite = -Infinity;

  constructor(
    private readonly db: Db,
    private readonly stopping: AbortSignal,
    private readonly log: Log,
  ) {}

  /** Finishes a short backlog. Behind a long one, it takes only the `newest` few. The write has succeeded, so this never throws. */
  async afterWrite(newest = 0): Promise<void> {
    this.lastWrite = performance.now();
    try {
      if ((await this.backlog(LIMITS.importRows)) < LIMITS.importRows) await this.finish(BEFORE_REPLY_MS);
      else if (newest > 0) await this.db.transaction().execute((db) => compareBatch(db, newest, true));
    } catch (error) {
      this.log(`comparing notes: ${messageOf(error)}`);
    }
  }

  /** It rests as long as it works, and gives way to an import. */
  async inBackground(): Promise<{ againInMs: number } | void> {
    while (!this.stopping.aborted) {
      const start = performance.now();
      if (start - this.lastWrite < QUIET_MS) return { againInMs: QUIET_MS };
      if ((await this.step()) === 0) return;
      await sleep(performance.now() - start);
    }
  }

  async finish(withinMs = Infinity): Promise<void> {
    const deadline = performance.now() + withinMs;
    while (!this.stopping.aborted && performance.now() < deadline && (await this.step()) > 0) await yieldToEventLoop();
  }

  private async step(): Promise<number> {
    const backlog = await this.backlog(MAX_THOROUGH_BACKLOG + 1);
    if (backlog === 0) return 0;
    const isThorough = backlog <= MAX_THOROUGH_BACKLOG;
    return this.db
      .transaction()
      .execute((db) => compareBatch(db, BATCH[isThorough ? 'thorough' : 'quick'], isThorough));
  }

  private backlog(max: number): Promise<number> {
    return countRows(
      this.db.selectFrom(this.db.selectFrom('uncompared_passages').select('passage_id').limit(max).as('some')),
    );
  }
}
