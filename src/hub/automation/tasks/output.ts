import type { RouteRequest } from '../../../protocol/routes.ts';
import type { TaskOutput } from '../../../protocol/tasks.ts';
import { within } from '../../../system/time.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Notifier } from '../../db/notifier.ts';
import type { Row } from '../../db/tables.ts';
import { onlineNodeKeys } from '../nodes.ts';
import { findTask, toTask } from './queue.ts';

const PIECES_IN_A_REPLY = 200;

/** What follows `after`. With nothing new, it waits for the next change to the task. */
export async function readOutput(
  actor: Actor,
  request: RouteRequest<'readTaskOutput'>,
  notifier: Notifier,
  stopping: AbortSignal,
): Promise<TaskOutput> {
  const { id } = await findTask(actor, request.id);
  let wake = (): void => {};
  const changed = new Promise<void>((resolve) => (wake = resolve));
  const stopListening = notifier.listen(`task ${id}`, wake);
  stopping.addEventListener('abort', wake);
  try {
    const first = await outputAfter(actor, id, request.after);
    if (first.complete || first.output.length > 0 || request.wait_ms === 0 || stopping.aborted) return first;
    await within(request.wait_ms, changed);
    return await outputAfter(actor, id, request.after);
  } finally {
    stopListening();
    stopping.removeEventListener('abort', wake);
  }
}

async function outputAfter(actor: Actor, id: string, after: number): Promise<TaskOutput> {
  // The task is read first: once it has ended, all of its output is there.
  const task = await findTask(actor, id);
  const output = await actor.db
    .selectFrom('task_output')
    .select(['seq', 'text'])
    .where('task_id', '=', id)
    .where('seq', '>', after)
    .orderBy('seq')
    .limit(PIECES_IN_A_REPLY)
    .execute();
  return {
    task: toTask(task),
    output,
    complete: task.ended_at !== null && output.length < PIECES_IN_A_REPLY,
    ...(await nodeOf(actor, task)),
  };
}

async function nodeOf(actor: Actor, task: Row<'tasks'>): Promise<Pick<TaskOutput, 'node_name' | 'node_online'>> {
  const online = await onlineNodeKeys(actor);
  const nodes = await actor.db
    .selectFrom('nodes')
    .select(['node_key', 'name'])
    .where((where) => where.and({ owner_id: actor.user.id, machine: task.machine }))
    .orderBy('last_heartbeat_at', 'desc')
    .execute();
  return {
    node_name: nodes[0]?.name ?? task.node_key,
    node_online: nodes.some(({ node_key }) => online.has(node_key)),
  };
}
