import { DAY_MS, daysAgo } from '../../system/time.ts';
import { readMeta, writeMeta } from './meta.ts';
import type { Db } from './tables.ts';

export interface Retention {
  promptDays: number;
  auditDays: number;
  observationDays: number;
}

const SESSION_DAYS = 30;

/** `applied_writes` is kept for good: an outbox may be sent again after any length of time. */
export async function dropExpiredRows(db: Db, { promptDays, auditDays, observationDays }: Retention): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    const promptsBefore = daysAgo(promptDays);
    const oldRecalls = transaction.selectFrom('recalls').select('id').where('created_at', '<', promptsBefore);
    await transaction.deleteFrom('recall_hits').where('recall_id', 'in', oldRecalls).execute();
    await transaction.deleteFrom('recalls').where('created_at', '<', promptsBefore).execute();
    // A task holds a prompt too. One that has just ended stays a day, since a client may still be reading its output.
    const endedBefore = daysAgo(Math.max(1, promptDays));
    const oldTasks = transaction.selectFrom('tasks').select('id').where('ended_at', '<', endedBefore);
    await transaction.deleteFrom('task_output').where('task_id', 'in', oldTasks).execute();
    await transaction.deleteFrom('tasks').where('ended_at', '<', endedBefore).execute();
    await transaction
      .deleteFrom('deliveries')
      .where('status', '!=', 'pending')
      .where('created_at', '<', promptsBefore)
      .execute();
    const auditBefore = await auditCutoff(transaction, auditDays);
    await transaction.deleteFrom('activities').where('created_at', '<', auditBefore).execute();
    await transaction.deleteFrom('llm_calls').where('created_at', '<', auditBefore).execute();
    const observedBefore = daysAgo(observationDays);
    await transaction.deleteFrom('observations').where('created_at', '<', observedBefore).execute();
    await transaction
      .deleteFrom('proposals')
      .where('status', '=', 'proposed')
      .where('change', 'is', null)
      .where('reason', '!=', 'lesson')
      .where('created_at', '<', observedBefore)
      .execute();
    for (const table of ['tickets', 'attempts', 'api_keys'] as const)
      await transaction.deleteFrom(table).where('expires_at', '<', daysAgo(1)).execute();
    await transaction.deleteFrom('shown_texts').where('created_at', '<', daysAgo(SESSION_DAYS)).execute();
    await transaction.deleteFrom('session_starts').where('created_at', '<', daysAgo(SESSION_DAYS)).execute();
    await transaction.deleteFrom('handoffs').where('created_at', '<', daysAgo(SESSION_DAYS)).execute();
    await transaction.deleteFrom('node_sessions').where('last_heartbeat_at', '<', daysAgo(SESSION_DAYS)).execute();
  });
}

/** The cutoff advances by at most a day in each sweep, so that a wrong system clock cannot wipe the audit trail. */
async function auditCutoff(db: Db, days: number): Promise<string> {
  const last = await readMeta(db, 'audit_clock');
  const time = Math.min(Date.now(), last ? Date.parse(last) + DAY_MS : Infinity);
  await writeMeta(db, 'audit_clock', new Date(time).toISOString());
  return new Date(time - days * DAY_MS).toISOString();
}
