// Runs a hub's long work in a process of its own, at low priority.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { type ErrorDetail, MemhubError } from '../protocol/errors.ts';
import { parseJson } from '../system/json.ts';
import { lowerPriority } from '../system/priority.ts';
import { cleanEnvironment, DAEMON_VARIABLE, leanCommandToRun, RUNNING_FILE } from './program.ts';

function startHelper(args: string[]): ChildProcessByStdio<Writable, Readable, null> {
  // Its own version where that is still there: a rollback may have installed one that lacks this command.
  const file = existsSync(RUNNING_FILE) ? RUNNING_FILE : undefined;
  const child = spawn(...leanCommandToRun(args, file), {
    env: { ...cleanEnvironment(), [DAEMON_VARIABLE]: '1' },
    stdio: ['pipe', 'pipe', 'ignore'],
    windowsHide: true,
  });
  lowerPriority(child);
  return child;
}

export function startModelProcess(modelsDir: string): ReturnType<typeof startHelper> {
  return startHelper(['model', 'work', modelsDir]);
}

/** For work on a copy of the database. The job goes on stdin, since it may quote what is being purged. */
export async function offload(job: object): Promise<void> {
  const child = startHelper(['store', 'work', '--json']);
  child.stdin.on('error', () => {}).end(JSON.stringify(job));
  const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  if (code === 0) return;
  const { error } = (parseJson(output) ?? {}) as { error?: ErrorDetail };
  throw error ? MemhubError.from(error) : new Error(`The process that works on backups ended with ${signal ?? code}.`);
}
