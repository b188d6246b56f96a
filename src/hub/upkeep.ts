// What a hub does for its store in the background: backups, and purges that have yet to reach them.
import { messageOf } from '../protocol/errors.ts';
import type { Log } from '../system/log.ts';
import { BackgroundJob } from './background-job.ts';
import type { BackgroundLane } from './background-lane.ts';
import { backUpIfDue } from './db/automatic-backups.ts';
import type { Database } from './db/database.ts';
import type { Purger } from './memory/purge/purger.ts';

/** After the rush of hooks that starts a hub, or of saves. */
const SETTLE_MS = 25_000;
const EVERY_MS = 5 * 60_000;
const AFTER_FAILURE_MS = 60 * 60_000;

export interface Upkeep {
  /** The store has grown, and may soon be worth another backup. */
  onGrowth(): void;
  stop(): void;
}

export function startUpkeep(database: Database, purger: Purger, lane: BackgroundLane, log: Log): Upkeep {
  const catchUp = restingAfterFailure('purge', () => purger.catchUp(), log);
  const backUp = restingAfterFailure('no backup was made', () => lane.run(() => backUpIfDue(database)), log);
  // PostgreSQL has its own tools for backups, and a replica may have no disk.
  const job = new BackgroundJob(() => catchUp().then(database.replicas ? undefined : backUp), EVERY_MS, log);
  let timer: NodeJS.Timeout | undefined;
  function runInAWhile(): void {
    timer ??= setTimeout(() => ((timer = undefined), job.runSoon()), SETTLE_MS).unref();
  }
  runInAWhile();
  return { onGrowth: runInAWhile, stop: () => (clearTimeout(timer), job.stop()) };
}

/** Each attempt may copy the whole database, and its cause of failure seldom passes in minutes. */
function restingAfterFailure(label: string, work: () => Promise<unknown>, log: Log): () => Promise<void> {
  let failedAt = -Infinity;
  return async () => {
    if (performance.now() - failedAt < AFTER_FAILURE_MS) return;
    await work().catch((error) => {
      failedAt = performance.now();
      log(`${label}: ${messageOf(error)}`);
    });
  };
}
