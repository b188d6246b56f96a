// The Runtime's tasks. They go on while the hub is away, and it hears of them when it is back.
import { expandHome } from '../../client/paths.ts';
import { describeError, messageOf } from '../../protocol/errors.ts';
import type { NodeMessage, TaskAck, TaskOrder } from '../../protocol/gateway.ts';
import type { Ending } from '../../protocol/tasks.ts';
import type { Log } from '../../system/log.ts';
import { poll } from '../../system/time.ts';
import { findAdapter } from '../adapters/registry.ts';
import { requireAllowed } from './allowed-folders.ts';
import { type Loan, secretsIn } from './environment.ts';
import { type JournalEntry, readJournal, writeJournal } from './journal.ts';
import { endTaskProcesses } from './processes.ts';
import { Report } from './report.ts';
import { supervise } from './supervise.ts';

const NOT_AGAIN = 'It may have done some of its work, and is not run again.';
const DIED: Ending = { status: 'lost', reason: `The Runtime on its node died while it ran. ${NOT_AGAIN}` };
const UNKNOWN: Ending = { status: 'lost', reason: `Its node no longer knows of it. ${NOT_AGAIN}` };
const CANCELLED: Ending = { status: 'cancelled', reason: 'It was cancelled.' };
const SHUT_DOWN: Ending = { status: 'cancelled', reason: 'The Runtime on its node was stopped or restarted.' };
const LAST_REPORTS_MS = 3500;

interface OpenTask {
  hub: string;
  report: Report;
  stop?(ending: Ending): void;
}

export interface HubLine {
  /** Names the hub. */
  hub: string;
  send(message: NodeMessage): void;
}

export class TaskRunner {
  /** Those that run, or whose ending the hub has yet to acknowledge. */
  private readonly open = new Map<string, OpenTask>();
  private line: HubLine | undefined;
  private isClosing = false;

  constructor(
    readonly slots: number,
    private readonly loan: Loan,
    private readonly log: Log,
  ) {}

  /** Takes over what an earlier Runtime left. */
  async recover(): Promise<void> {
    for (const [id, { hub, ending, settled }] of readJournal()) {
      if (settled) continue;
      if (!ending) await endTaskProcesses(id, []).catch((error) => this.log(`task ${id}: ${messageOf(error)}`));
      this.end(id, this.track(id, hub), ending ?? DIED);
    }
  }

  /** Undefined when the connection is over. */
  connect(line: HubLine | undefined): void {
    this.line = line;
    for (const { report } of this.open.values()) report.sendAll();
  }

  receive(message: TaskOrder | TaskAck): void {
    const task = this.open.get(message.id);
    if (!this.line || (task && task.hub !== this.line.hub)) return;
    if (message.type === 'task_ack') return task && this.acknowledge(task, message);
    if (task) return message.cancel ? task.stop?.(CANCELLED) : undefined;
    // The next Runtime is offered it again.
    if (!this.isClosing) void this.take(message, this.track(message.id, this.line.hub));
  }

  async close(): Promise<void> {
    this.isClosing = true;
    this.line?.send({ type: 'leaving' });
    for (const task of this.open.values()) task.stop?.(SHUT_DOWN);
    const isDone = ({ hub, report }: OpenTask): boolean => report.ending !== undefined && hub !== this.line?.hub;
    await poll(() => [...this.open.values()].every(isDone), LAST_REPORTS_MS);
  }

  private track(id: string, hub: string): OpenTask {
    const task = { hub, report: new Report(id, (report) => this.line?.hub === hub && this.line.send(report)) };
    this.open.set(id, task);
    return task;
  }

  private async take(order: TaskOrder, task: OpenTask): Promise<void> {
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
    const env = await this.loan.environment();
    writeJournal(id, { hub: task.hub });
    this.log(`task ${id}: ${agent} starts in ${cwd}`);
    task.report.secrets = secretsIn(env);
    task.report.sendAll();
    const timeUp: Ending = { status: 'timed_out', reason: `It was stopped at its time limit of ${timeout_s} s.` };
    const timer = setTimeout(() => task.stop?.(timeUp), timeout_s * 1000);
    const onOutput = (text: string): void => task.report.add(text);
    return supervise({ id, prompt, adapter }, { cwd, env, stopped, onOutput }).finally(() => clearTimeout(timer));
  }

  private end(id: string, { hub, report }: OpenTask, ending: Ending): void {
    this.record(id, { hub, ending: report.close(ending) });
    this.log(`task ${id}: ${ending.status}`);
    report.sendAll();
  }

  private acknowledge({ hub, report }: OpenTask, ack: TaskAck): void {
    report.acknowledge(ack);
    if (!ack.ended || !report.ending) return;
    this.open.delete(ack.id);
    const reason = 'This is how it ended when it first ran. It is not run again.';
    this.record(ack.id, { hub, ending: { status: report.ending.status, reason }, settled: true });
  }

  /** With a full disk, the hub must still be told. */
  private record(id: string, entry: JournalEntry): void {
    try {
      writeJournal(id, entry);
    } catch (error) {
      this.log(`task ${id}: ${messageOf(error)}`);
    }
  }
}
