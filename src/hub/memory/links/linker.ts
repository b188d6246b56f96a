// When notes are compared: a few before the write's reply, and a backlog in the background, newest first.
import { messageOf } from '../../../protocol/errors.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import type { Log } from '../../../system/log.ts';
import { type BackgroundLane, thenRest } from '../../background-lane.ts';
import { isPostgres } from '../../db/database.ts';
import { giveWay } from '../../db/give-way.ts';
import { transactOn } from '../../db/locks.ts';
import { countRows } from '../../db/paging.ts';
import type { Db } from '../../db/tables.ts';
import { compareBatch } from './compare-batch.ts';

/** Hooks wait for a batch. */
const BATCH = { thorough: 12, quick: 100 };
/** Others may have saved in the same moment. */
const NEWEST = 3;
const MAX_THOROUGH_BACKLOG = 2000;
/** Replies wait this long in all, and then for only a share of the time, so a bulk write in small batches is not slowed. */
const WAITING = { maxMs: 2000, share: 0.05 };
/** So long after a write, an import may still be going on. */
const QUIET_MS = 1500;

export class Linker {
  private lastWrite = -Infinity;
  /** From when the backlog grows long until it is empty. */
  private isInBulk = false;
  private creditMs = WAITING.maxMs;

  constructor(
    private readonly db: Db,
    private readonly stopping: AbortSignal,
    private readonly log: Log,
  ) {}

  /** Compares the note that was saved, or else finishes a short backlog. The write has succeeded, so this never throws. */
  async afterWrite(savedId?: string): Promise<void> {
    const start = performance.now();
    this.creditMs = Math.min(WAITING.maxMs, this.creditMs + WAITING.share * (start - this.lastWrite));
    this.lastWrite = start;
    try {
      if (savedId) await transactOn(this.db, [], (db) => compareSaved(db, savedId));
      else if ((await this.backlog(LIMITS.importRows)) < LIMITS.importRows) {
        await this.finish(this.creditMs);
        this.creditMs -= performance.now() - start;
      }
    } catch (error) {
      this.log(`comparing notes: ${messageOf(error)}`);
    }
  }

  /** It gives way to a run of writes. */
  async inBackground(lane: BackgroundLane): Promise<{ againInMs: number } | void> {
    while (!this.stopping.aborted) {
      if (performance.now() - this.lastWrite < QUIET_MS) return { againInMs: QUIET_MS };
      if ((await lane.run(() => thenRest(() => this.step()))) === 0) return;
    }
  }

  async finish(withinMs = Infinity): Promise<void> {
    const deadline = performance.now() + withinMs;
    while (!this.stopping.aborted && performance.now() < deadline && (await this.step()) > 0) await giveWay();
  }

  private async step(): Promise<number> {
    const backlog = await this.backlog(MAX_THOROUGH_BACKLOG + 1);
    this.isInBulk = backlog > (this.isInBulk ? 0 : MAX_THOROUGH_BACKLOG);
    if (backlog === 0) return 0;
    const isThorough = !this.isInBulk;
    return transactOn(this.db, [], (db) => compareBatch(db, BATCH[isThorough ? 'thorough' : 'quick'], isThorough));
  }

  private backlog(max: number): Promise<number> {
    return countRows(
      this.db.selectFrom(this.db.selectFrom('uncompared_passages').select('passage_id').limit(max).as('some')),
    );
  }
}

async function compareSaved(db: Db, id: string): Promise<void> {
  const passages = db.selectFrom('passages').select('id').where('memory_id', '=', id);
  const queued = db.selectFrom('uncompared_passages').select('passage_id').where('passage_id', 'in', passages);
  // This waits for a batch that has taken it already.
  if (isPostgres(db)) await queued.forUpdate().execute();
  await compareBatch(db, NEWEST, true);
}
