// Kills every process that a task started. Agents give commands their own process groups, and daemons detach from their
// parents, so processes are found by the MEMHUB_TASK_ID that they inherit, and by their ancestry.
import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { TASK_VARIABLE } from '../../client/machine.ts';
import { DAEMON_VARIABLE } from '../../client/program.ts';
import { poll } from '../../system/time.ts';
import { runSystemProgram } from '../../system/windows.ts';

const GRACE_MS = 2000;

interface Process {
  pid: number;
  parent: number;
  /** The start time, which tells this process from a later one with the same pid. */
  started: string;
  environment: string;
}

/**
 * `children` are the caller's running child processes. Only Windows needs them, as it hides other processes' variables.
 */
export async function endTaskProcesses(taskId: string, children: number[]): Promise<void> {
  if (process.platform === 'win32') {
    for (const pid of children) killQuietly(() => runSystemProgram('taskkill', '/T', '/F', '/PID', String(pid)));
    return;
  }
  const known = new Set<string>();
  const identityOf = ({ pid, started }: Process): string => `${pid} ${started}`;

  async function remaining(): Promise<Process[]> {
    const all = (await listProcesses()).filter(({ pid }) => pid !== process.pid);
    const isOwn = (one: Process): boolean =>
      one.environment.includes(`${TASK_VARIABLE}=${taskId}`) || known.has(identityOf(one));
    const found = new Set(all.filter(isOwn));
    // Spare a hub or Runtime that the agent happened to start: other sessions use it too.
    const killable = all.filter(({ environment }) => !environment.includes(`${DAEMON_VARIABLE}=`));
    for (const { pid } of found) for (const one of killable) if (one.parent === pid) found.add(one);
    for (const one of found) known.add(identityOf(one));
    return [...found];
  }

  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    const signalled = new Set<string>();
    const isOver = async (): Promise<boolean> => {
      const left = await remaining();
      for (const one of left.filter((other) => !signalled.has(identityOf(other)))) {
        signalled.add(identityOf(one));
        killQuietly(() => process.kill(one.pid, signal));
      }
      return left.length === 0;
    };
    if (await poll(isOver, GRACE_MS, 50)) return;
  }
}

function killQuietly(kill: () => unknown): void {
  try {
    kill();
  } catch {
    // The process has already exited.
  }
}

async function listProcesses(): Promise<Process[]> {
  if (process.platform !== 'linux') return listWithPs();
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const read = (pid: string, file: string): Promise<string> =>
    readFile(`/proc/${pid}/${file}`, 'latin1').catch(() => '');
  const processes: Process[] = [];
  for (const pid of pids) {
    const [stat, environment] = await Promise.all([read(pid, 'stat'), read(pid, 'environ')]);
    // The fields after the program's name, which may itself hold spaces and brackets.
    const [state, parent, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (state && state !== 'Z') processes.push({ pid: +pid, parent: Number(parent), started: rest[17]!, environment });
  }
  return processes;
}

async function listWithPs(): Promise<Process[]> {
  const columns = ['pid', 'ppid', 'stat', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`]);
  // ps must not inherit the task's variable, or it would list itself as one of the task's processes.
  const options = { env: { LC_ALL: 'C' }, maxBuffer: 256 * 1024 * 1024 };
  const { stdout } = await promisify(execFile)('/bin/ps', ['-AEww', ...columns], options);
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.{24})(.*)$/gm)].map(
    ([, pid, parent, started = '', environment = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      started,
      environment,
    }),
  );
}
