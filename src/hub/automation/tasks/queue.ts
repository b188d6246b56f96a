// The task queue. A task is visible only to its owner, and runs only on that owner's nodes.
import { sql } from 'kysely';
import { MemhubError } from '../../../protocol/errors.ts';
import type { Page } from '../../../protocol/fields.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import { maskSecrets } from '../../../protocol/secrets/mask.ts';
import { SHORT_ID_CHARS, type Task, type TaskDraft } from '../../../protocol/tasks.ts';
import { now } from '../../../system/time.ts';
import { type Actor, newRow, transact } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import { nodeTopic, type Notifier } from '../../db/notifier.ts';
import { countRows, mapPage, newestFirst } from '../../db/paging.ts';
import type { Row } from '../../db/tables.ts';
import { chooseNode } from './choose-node.ts';

/** A rule on every command could otherwise queue hours of work. */
const WAITING_FOLLOW_UPS = 10;

export function toTask({ owner_id: _owner, machine: _machine, progress: _progress, ...task }: Row<'tasks'>): Task {
  return task;
}

/** Wakes the task's node, and clients that are waiting for its output. */
export function publishChange(notifier: Notifier, task: Row<'tasks'>): Task {
  notifier.notify(`task ${task.id}`);
  notifier.notify(nodeTopic(task));
  return toTask(task);
}

export async function queueTask(
  actor: Actor,
  draft: TaskDraft,
  notifier: Notifier,
  rule_id: string | null = null,
): Promise<Task> {
  const { cwd, timeout_s } = draft;
  const { node_key, machine } = await chooseNode(actor, draft);
  const fields = {
    prompt: maskSecrets(draft.prompt),
    agent: draft.agent.toLowerCase(),
    cwd,
    timeout_s,
    node_key,
    machine,
  };
  const queued = await transact(actor, async (tx) => {
    if (rule_id) await requireRoomForFollowUp(tx, rule_id);
    const task = await tx.db
      .insertInto('tasks')
      .values({ ...newRow(tx), ...fields, rule_id, status: 'queued', progress: 'none' })
      .returningAll()
      .executeTakeFirstOrThrow();
    await audit(tx, 'task.queued', task.id, { agent: task.agent, cwd, node_key, rule_id });
    return task;
  });
  return publishChange(notifier, queued);
}

async function requireRoomForFollowUp({ db, user }: Actor, rule_id: string): Promise<void> {
  const waiting = db.selectFrom('tasks').where((where) => where.and({ status: 'queued', owner_id: user.id, rule_id }));
  if ((await countRows(waiting)) >= WAITING_FOLLOW_UPS)
    throw new MemhubError('too_large', `${WAITING_FOLLOW_UPS} tasks of this rule are waiting already.`);
}

export async function findTask({ db, user }: Actor, id: string): Promise<Row<'tasks'>> {
  const own = db.selectFrom('tasks').selectAll().where('owner_id', '=', user.id);
  // An id starts with the time, so its end is what tells it from others.
  const isShort = id.length >= SHORT_ID_CHARS && /^[\da-f]+$/i.test(id);
  const [task, another] = await own
    .where((where) => (isShort ? where(sql.ref('id'), 'like', `%${id.toLowerCase()}`) : where('id', '=', id)))
    .limit(2)
    .execute();
  if (another) throw new MemhubError('invalid_input', `Several tasks' ids end in ${id}.`, 'Give the whole id.');
  if (!task) throw new MemhubError('not_found', `No task has the id ${id}.`, 'See `memhub task list`.');
  return task;
}

export async function listTasks(
  { db, user }: Actor,
  { status, ...paging }: RouteRequest<'listTasks'>,
): Promise<Page<Task>> {
  const tasks = db
    .selectFrom('tasks')
    .selectAll()
    .where((where) => where.and({ owner_id: user.id, status }));
  return mapPage(await newestFirst(tasks, 'created_at', paging), toTask);
}

/** A running task is only asked to stop. It counts as cancelled when its node reports that. */
export async function cancelTask(actor: Actor, ref: string, notifier: Notifier): Promise<Task> {
  const { id } = await findTask(actor, ref);
  await transact(actor, async (tx) => {
    const uncancelled = tx.db.updateTable('tasks').where('id', '=', id).where('cancelled_at', 'is', null);
    const changes = [
      uncancelled
        .set({ status: 'cancelled', reason: 'It was cancelled before it began.', cancelled_at: now(), ended_at: now() })
        .where('status', '=', 'queued'),
      // A task that is marked as lost may still be running.
      uncancelled.set({ cancelled_at: now() }).where('started_at', 'is not', null).where('progress', '!=', 'ended'),
    ];
    for (const change of changes)
      if (await change.returning('id').executeTakeFirst()) await audit(tx, 'task.cancelled', id);
  });
  return publishChange(notifier, await findTask(actor, id));
}
