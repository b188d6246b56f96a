// Ends the tasks whose node never took them, or went offline.
import { SILENCE_MS } from '../../../protocol/node-link.ts';
import { daysAgo, now, timeIn } from '../../../system/time.ts';
import { transactOn } from '../../db/locks.ts';
import type { Notifier } from '../../db/notifier.ts';
import type { Db, Row } from '../../db/tables.ts';
import { publishChange } from './queue.ts';

export const QUEUED_DAYS = 1;
/** Longer than a Runtime's longest pause between two attempts to connect. */
const GRACE_MS = 25_000;
const JUMP_MS = 5000;

const NEVER_TAKEN = 'Its node did not take it within a day.';
const NODE_GONE = 'Its node went offline while it ran. It may have done some of its work, and is not run again.';

/** Returns the job. It waits a grace period after the hub starts, wakes or has its clock set, so that nodes can reconnect. */
export function watchForAbandonedTasks(db: Db, notifier: Notifier): () => Promise<void> {
  const clockOffset = (): number => Date.now() - performance.now();
  let stable = { since: performance.now(), offset: clockOffset() };
  return async () => {
    if (Math.abs(clockOffset() - stable.offset) > JUMP_MS) stable = { since: performance.now(), offset: clockOffset() };
    if (performance.now() - stable.since < GRACE_MS) return;
    for (const task of await transactOn(db, ['tasks'], endAbandonedTasks)) publishChange(notifier, task);
  };
}

async function endAbandonedTasks(db: Db): Promise<Row<'tasks'>[]> {
  const tasks = db.updateTable('tasks').returningAll();
  const expired = await tasks
    .set({ status: 'failed', reason: NEVER_TAKEN, ended_at: now() })
    .where('status', '=', 'queued')
    .where('created_at', '<', daysAgo(QUEUED_DAYS))
    .execute();
  const lost = await tasks
    .set({ status: 'lost', reason: NODE_GONE, ended_at: now() })
    .where('status', '=', 'running')
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('node_sessions')
            .innerJoin('nodes', (join) =>
              join
                .onRef('nodes.owner_id', '=', 'node_sessions.owner_id')
                .onRef('nodes.node_key', '=', 'node_sessions.node_key'),
            )
            .select('node_sessions.id')
            .whereRef('nodes.owner_id', '=', 'tasks.owner_id')
            .whereRef('nodes.machine', '=', 'tasks.machine')
            .where('node_sessions.last_heartbeat_at', '>', timeIn(-SILENCE_MS - GRACE_MS))
            .where((where) => where('closed_at', 'is', null).or('closed_at', '>', timeIn(-GRACE_MS))),
        ),
      ),
    )
    .execute();
  return [...expired, ...lost];
}
