// Tasks as a node sees them: what it is given, and what it reports.
import type { Hello, TaskOrder, TaskReport } from '../../../protocol/node-link.ts';
import { daysAgo, now } from '../../../system/time.ts';
import { type Actor, transactOwn } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import type { Notifier } from '../../db/notifier.ts';
import type { Row } from '../../db/tables.ts';
import { QUEUED_DAYS } from './abandoned.ts';
import { publishChange } from './queue.ts';

/** Gives the node queued tasks while it has room, and returns all that it should be running. */
export async function claimOrders(
  actor: Actor,
  { node_key, machine, slots = 0 }: Hello,
  notifier: Notifier,
): Promise<TaskOrder[]> {
  if (!machine) return [];
  const { db, user } = actor;
  const open = await db
    .selectFrom('tasks')
    .selectAll()
    .where('status', 'in', ['queued', 'running'])
    .where('owner_id', '=', user.id)
    .where('machine', '=', machine)
    .orderBy('id')
    .execute();
  const running = open.filter(({ status }) => status === 'running');
  const waiting = open.filter(({ status, created_at }) => status === 'queued' && created_at > daysAgo(QUEUED_DAYS));
  for (const { id } of waiting.slice(0, Math.max(0, slots - running.length))) {
    // Committed before the order is sent, and never undone, so that no task runs twice.
    const claimed = await transactOwn(actor, (tx) =>
      tx.db
        .updateTable('tasks')
        .set({ status: 'running', node_key, started_at: now() })
        .where((where) => where.and({ id, status: 'queued' }))
        .returningAll()
        .executeTakeFirst(),
    );
    if (!claimed) continue;
    running.push(claimed);
    notifier.notify(`task ${id}`);
  }
  return running.map(toOrder);
}

function toOrder({ id, prompt, agent, cwd, timeout_s, progress, cancelled_at }: Row<'tasks'>): TaskOrder {
  return {
    type: 'task',
    id,
    prompt,
    agent,
    cwd,
    timeout_s,
    is_new: progress === 'none',
    cancel: cancelled_at !== null,
  };
}

/** A report may come twice. It overrides the hub's own guess that the task was lost. */
export async function recordReport(
  actor: Actor,
  { machine = '' }: Hello,
  report: TaskReport,
  notifier: Notifier,
): Promise<void> {
  const { id, output, ending } = report;
  const task = await transactOwn(actor, async (tx) => {
    const state = ending
      ? ({ progress: 'ended', answer: null, reason: null, ...ending, ended_at: now() } as const)
      : ({ progress: 'started', status: 'running', reason: null, ended_at: null } as const);
    const reported = await tx.db
      .updateTable('tasks')
      .set(state)
      .where((where) => where.and({ id, machine, owner_id: tx.user.id }))
      .where('started_at', 'is not', null)
      .where('progress', '!=', 'ended')
      .returningAll()
      .executeTakeFirst();
    if (reported && output.length > 0)
      await tx.db
        .insertInto('task_output')
        .values(output.map((piece) => ({ task_id: id, ...piece })))
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    if (reported && ending) await audit(tx, 'task.ended', id, { status: ending.status });
    return reported;
  });
  if (task && (ending || task.cancelled_at)) publishChange(notifier, task);
  else notifier.notify(`task ${id}`);
}
