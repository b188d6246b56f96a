// The Runtime's side of a task's worker process: starts it, reads its messages, and kills whatever it leaves running.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import * as z from 'zod';
import { TASK_VARIABLE } from '../../client/machine.ts';
import type { Env } from '../../client/paths.ts';
import { argumentsToRun, DAEMON_VARIABLE, programInCharge } from '../../client/program.ts';
import { parseMessage } from '../../protocol/gateway.ts';
import { Ending } from '../../protocol/tasks.ts';
import { linesOf } from '../../system/streams.ts';
import { within } from '../../system/time.ts';
import { DENO_LOADS_PACKAGES } from '../adapters/load.ts';
import type { AdapterRef } from '../adapters/registry.ts';
import { endTaskProcesses } from './processes.ts';

export interface Job {
  id: string;
  prompt: string;
  adapter: AdapterRef;
}

/** Starts a message on the worker's stdout, where an adapter may print too. JSON never holds it unescaped. */
export const MESSAGE_MARK = '\u001E';
export const PIECE_CHARS = 64_000;

export const WorkerMessage = z.object({ text: z.string().optional(), ending: Ending.optional() });
export type WorkerMessage = z.infer<typeof WorkerMessage>;

/** JSON takes up to six characters for one. */
const LINE_CHARS = 8 * PIECE_CHARS;
const DRAIN_MS = 1000;

export interface Supervision {
  cwd: string;
  env: Env;
  /** Resolves, with the ending to report, if the task must stop early. */
  stopped: Promise<Ending>;
  onOutput(text: string): void;
}

export async function supervise(job: Job, { cwd, env, stopped, onOutput }: Supervision): Promise<Ending> {
  // Detached, so that it outlives a Runtime that is killed, and can then clear up.
  const worker = spawn(
    process.execPath,
    argumentsToRun(programInCharge().file, ['runtime', 'work'], DENO_LOADS_PACKAGES),
    {
      cwd,
      env: { ...env, PWD: cwd, [TASK_VARIABLE]: job.id, [DAEMON_VARIABLE]: undefined },
      detached: true,
      windowsHide: true,
    },
  );
  await once(worker, 'spawn');
  worker.stdin.on('error', () => {}).write(`${JSON.stringify(job)}\n`);

  let reported: Ending | undefined;
  async function read(stream: Readable): Promise<void> {
    for await (const line of linesOf(stream, LINE_CHARS)) {
      const mark = line.lastIndexOf(MESSAGE_MARK);
      const message = mark < 0 ? undefined : parseMessage(WorkerMessage, line.slice(mark + 1));
      if (mark !== 0 || !message) onOutput(`${message ? line.slice(0, mark) : line}\n`);
      if (message?.text) onOutput(message.text);
      reported ??= message?.ending;
    }
  }
  const reading = Promise.allSettled([worker.stdout, worker.stderr].map(read));

  const exited = once(worker, 'exit');
  const early = await Promise.race([exited.then(() => undefined), stopped.then((ending) => reported ?? ending)]);
  await endTaskProcesses(job.id, early ? [worker.pid!] : []).finally(() => worker.kill('SIGKILL'));
  const [code, signal] = await exited;
  await within(DRAIN_MS, reading);
  for (const stream of [worker.stdin, worker.stdout, worker.stderr]) stream.destroy();
  return early ?? reported ?? { status: 'failed', reason: `The adapter's process ended early (${signal ?? code}).` };
}
