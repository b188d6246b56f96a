// Streams a task's output to the terminal, and cancels it on Ctrl-C.
import { setTimeout as sleep } from 'node:timers/promises';
import type { HubClient } from '../client/hub-client.ts';
import { machineFingerprint } from '../client/machine.ts';
import { hubNameOf, resolveTarget } from '../client/target.ts';
import { teamFollowedBy } from '../client/team/team.ts';
import { MemhubError } from '../protocol/errors.ts';
import { SHORT_ID_CHARS, type Task, type TaskOutput } from '../protocol/tasks.ts';
import { runtimeStatus, wakeRuntime } from '../runtime/control.ts';
import { readSavedStart } from '../runtime/state.ts';
import { ignoreOutputErrors } from '../system/streams.ts';
import { poll } from '../system/time.ts';
import type { Session } from './session.ts';
import { indented, lines, MARKS } from './style.ts';
import { messages, printable, showProgress } from './terminal.ts';

/** The long-poll time: short enough for any proxy, and to notice soon that the node is offline. */
const WAIT_MS = 3000;
const HUB_OUTAGE_MS = 120_000;
/** Longer than a Runtime's longest pause between two attempts to connect. */
const NODE_OUTAGE_MS = 20_000;
const CANCEL_MS = 10_000;

export type TaskLog = Task & { output: string };
export type TaskResult = TaskLog & { ok: boolean; error?: { code: string; message: string } };

interface FollowOptions {
  caller: Session['caller'];
  json: boolean;
  /** This command queued the task, so it cancels the task when it is interrupted or gives up. */
  owns?: boolean;
}

export function shortId({ id }: Task): string {
  return id.slice(-SHORT_ID_CHARS);
}

/** Starts this machine's Runtime unless the user stopped it, and passes it this shell's variables. */
export async function ensureLocalRuntime(hub: HubClient, caller: Session['caller']): Promise<void> {
  // Do not start a Runtime for a hub that only this command's flags name: it would connect to another hub.
  const usual = resolveTarget({}, caller.env);
  const isUsualHub = [usual, teamFollowedBy(usual)?.target ?? usual].map(hubNameOf).includes(hubNameOf(hub.target));
  if (!isUsualHub && !(await runtimeStatus()).running) return;
  await hub.call('me', {});
  await wakeRuntime(caller.env);
}

export async function readLog(hub: HubClient, { id }: Task, json: boolean): Promise<TaskLog> {
  let output = '';
  for (let after = 0; ;) {
    const page = await hub.call('readTaskOutput', { id, after });
    output += show(page, json);
    if (page.output.length === 0) return { ...page.task, output };
    after = page.output.at(-1)!.seq;
  }
}

/** Prints the output as it arrives, until the task ends. It keeps waiting while the hub restarts. */
export async function followTask(
  hub: HubClient,
  { id }: Task,
  { caller, json, owns }: FollowOptions,
): Promise<TaskLog> {
  if (owns) {
    cancelOnInterrupt(hub, id);
    ignoreOutputErrors();
  }
  let [output, after, nodeSeenAt] = ['', 0, performance.now()];
  for (;;) {
    const page = await nextPage(hub, id, after);
    const { task, complete, node_online } = page;
    showProgress();
    output += show(page, json);
    after = page.output.at(-1)?.seq ?? after;
    if (complete) return { ...task, output };

    if (task.status === 'queued') showProgress(node_online ? 'Waiting for a free slot…' : 'Waiting for its node…');
    if (node_online) nodeSeenAt = performance.now();
    else await ensureLocalRuntime(hub, caller).catch(() => {});
    const isNodeGone = performance.now() - nodeSeenAt > NODE_OUTAGE_MS || (!node_online && isStoppedHere(task));
    if (owns && task.status === 'queued' && isNodeGone) {
      await hub.call('cancelTask', { id });
      const hint = 'Run `memhub runtime start` on that machine, or add --detach to have the task wait for it.';
      throw new MemhubError('runtime_worker_not_running', `The node ${task.node_key} is offline.`, hint);
    }
  }
}

function isStoppedHere({ node_key }: Task): boolean {
  const { stopped, nodeKey } = readSavedStart();
  return stopped === true && (node_key === nodeKey || node_key.endsWith(`-${machineFingerprint()}`));
}

async function nextPage(hub: HubClient, id: string, after: number): Promise<TaskOutput> {
  for (const deadline = performance.now() + HUB_OUTAGE_MS; ; await sleep(500)) {
    try {
      return await hub.call('readTaskOutput', { id, after, wait_ms: WAIT_MS }, { timeoutMs: 5 * WAIT_MS });
    } catch (error) {
      if (!(error instanceof MemhubError) || !['server_unreachable', 'bad_reply'].includes(error.code)) throw error;
      const hint = `The task is still running. To follow it again: memhub task logs ${id} --follow`;
      if (performance.now() > deadline) throw new MemhubError(error.code, error.message, hint);
      showProgress('Waiting for the hub…');
    }
  }
}

function show({ output }: TaskOutput, json: boolean): string {
  const text = output.map((piece) => piece.text).join('');
  if (!json) process.stdout.write(printable(text));
  return text;
}

/** A second Ctrl-C ends this command at once. */
function cancelOnInterrupt(hub: HubClient, id: string): void {
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.once(signal, () => {
      messages.info('Cancelling…');
      hub.call('cancelTask', { id }).catch((error) => messages.warn(`It is not cancelled: ${error.message}`));
    });
}

export async function cancelAndWait(hub: HubClient, ref: string): Promise<Task> {
  let task = await hub.call('cancelTask', { id: ref });
  await poll(
    async () => task.ended_at ?? (task = await hub.call('getTask', { id: task.id })).ended_at ?? false,
    CANCEL_MS,
    100,
  );
  return task;
}

export function resultOf(log: TaskLog): TaskResult {
  if (log.status === 'succeeded') return { ok: true, ...log };
  return { ok: false, ...log, error: { code: `task_${log.status}`, message: log.reason ?? log.status } };
}

export function stateText(task: Task): string {
  const { status, reason, cancelled_at, ended_at } = task;
  const name = `Task ${shortId(task)}`;
  if (!ended_at) return `${name} is ${status}${cancelled_at ? ', and stops as soon as its node is reached' : ''}.`;
  if (status === 'succeeded') return `${MARKS.ok} ${name} succeeded.`;
  if (status === 'cancelled' && cancelled_at) return `${MARKS.skip} ${name} was cancelled.`;
  const outcome = status === 'failed' ? status : status === 'timed_out' ? 'ran out of time' : `was ${status}`;
  return lines(`${MARKS.fail} ${name} ${outcome}.`, reason && indented(reason));
}
