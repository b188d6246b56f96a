// Runs the tasks that the hub sends. They keep running while the hub is unreachable, and are reported on reconnection.
import { expandHome } from '../../client/paths.ts';
import { describeError, messageOf } from '../../protocol/errors.ts';
import type { NodeMessage, TaskAck, TaskOrder } from '../../protocol/node-link.ts';
import type { Ending } from '../../protocol/tasks.ts';
import type { Log } from '../../system/log.ts';
import { poll } from '../../system/time.ts';
import { findAdapter } from '../adapters/registry.ts';
import { requireAllowed } from './allowed-folders.ts';
import { findSecretValues, type TaskEnvironment } from './environment.ts';
import { type JournalEntry, readJournal, writeJournal } from './journal.ts';
import { endTaskProcesses } from './processes.ts';
import { TaskReporter } from './reporter.ts';
import { superviseWorker } from './supervise.ts';

const NOT_AGAIN = 'The task may have done some of its work, and is not run again.';
const DIED: Ending = { status: 'lost', reason: `The node's Runtime died while the task was running. ${NOT_AGAIN}` };
const UNKNOWN: Ending = { status: 'lost', reason: `The node has no record of this task. ${NOT_AGAIN}` };
const CANCELLED: Ending = { status: 'cancelled', reason: 'It was cancelled.' };
const SHUT_DOWN: Ending = { status: 'cancelled', reason: 'The Runtime on its node was stopped or restarted.' };
const LAST_REPORTS_MS = 3500;

interface OpenTask {
  hub: string;
  reporter: TaskReporter;
  stop?(ending: Ending): void;
}

export class TaskRunner {
  /** Tasks that are running, or whose ending the hub has not yet acknowledged. */
  private readonly open = new Map<string, OpenTask>();
  /** By the hub: a member of a team is connected to two. */
  private readonly links = new Map<string, (message: NodeMessage) => void>();
  private isClosing = false;

  constructor(
    readonly slots: number,
    private readonly taskEnvironment: TaskEnvironment,
    private readonly log: Log,
  ) {}

  /** Cleans up and reports the tasks that an earlier Runtime left unfinished. */
  async recover(): Promise<void> {
    for (const [id, { hub, ending, settled }] of readJournal()) {
      if (settled) continue;
      if (!ending) await endTaskProcesses(id, []).catch((error) => this.log(`task ${id}: ${messageOf(error)}`));
      this.end(id, this.track(id, hub), ending ?? DIED);
    }
  }

  /** Called with no `send` when the connection ends. */
  connect(hub: string, send?: (message: NodeMessage) => void): void {
    if (send) this.links.set(hub, send);
    else this.links.delete(hub);
    for (const { reporter } of this.open.values()) reporter.sendAll();
  }

  receive(hub: string, message: TaskOrder | TaskAck): void {
    const task = this.open.get(message.id);
    if (task && task.hub !== hub) return;
    if (message.type === 'task_ack') return task && this.acknowledge(task, message);
    if (task) return message.cancel ? task.stop?.(CANCELLED) : undefined;
    // While shutting down, ignore it: the hub sends it again to the next Runtime.
    if (!this.isClosing) void this.runAndReport(message, this.track(message.id, hub));
  }

  async close(): Promise<void> {
    this.isClosing = true;
    for (const send of this.links.values()) send({ type: 'leaving' });
    for (const task of this.open.values()) task.stop?.(SHUT_DOWN);
    const isDone = ({ hub, reporter }: OpenTask): boolean => reporter.ending !== undefined && !this.links.has(hub);
    await poll(() => [...this.open.values()].every(isDone), LAST_REPORTS_MS);
  }

  private track(id: string, hub: string): OpenTask {
    const task = { hub, reporter: new TaskReporter(id, (report) => this.links.get(hub)?.(report)) };
    this.open.set(id, task);
    return task;
  }

  private async runAndReport(order: TaskOrder, task: OpenTask): Promise<void> {
    const failure = (error: unknown): Ending => ({ status: 'failed', reason: messageOf(error) });
    this.end(order.id, task, await this.run(order, task).catch(failure));
  }

  private async run(order: TaskOrder, task: OpenTask): Promise<Ending> {
    const { id, prompt, agent, timeout_s } = order;
    const earlier = readJournal().get(id);
    if (earlier || !order.is_new) return earlier?.ending ?? UNKNOWN;
    if (order.cancel) return CANCELLED;
    let cwd, adapter;
    try {
      [cwd, adapter] = [requireAllowed(expandHome(order.cwd)), findAdapter(agent)];
    } catch (error) {
      const { message, hint } = describeError(error);
      return { status: 'refused', reason: [message, hint].filter(Boolean).join(' ') };
    }

    const stopped = new Promise<Ending>((resolve) => (task.stop = resolve));
    const env = await this.taskEnvironment.build();
    writeJournal(id, { hub: task.hub });
    this.log(`task ${id}: ${agent} starts in ${cwd}`);
    task.reporter.secrets = findSecretValues(env);
    task.reporter.sendAll();
    const timeUp: Ending = { status: 'timed_out', reason: `It was stopped at its time limit of ${timeout_s} s.` };
    const timer = setTimeout(() => task.stop?.(timeUp), timeout_s * 1000);
    const onOutput = (text: string): void => task.reporter.add(text);
    return superviseWorker({ id, prompt, adapter }, { cwd, env, stopped, onOutput }).finally(() => clearTimeout(timer));
  }

  private end(id: string, { hub, reporter }: OpenTask, ending: Ending): void {
    this.record(id, { hub, ending: reporter.close(ending) });
    this.log(`task ${id}: ${ending.status}`);
    reporter.sendAll();
  }

  private acknowledge({ hub, reporter }: OpenTask, ack: TaskAck): void {
    reporter.acknowledge(ack);
    if (!ack.ended || !reporter.ending) return;
    this.open.delete(ack.id);
    const reason = 'The task already ran on this node, with this result. It is not run again.';
    this.record(ack.id, { hub, ending: { status: reporter.ending.status, reason }, settled: true });
  }

  /** Never throws: the hub must still get the report when the disk is full. */
  private record(id: string, entry: JournalEntry): void {
    try {
      writeJournal(id, entry);
    } catch (error) {
      this.log(`task ${id}: ${messageOf(error)}`);
    }
  }
}
