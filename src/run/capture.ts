// How a command's output gets into its log. Node's own pipes are sockets, which carry nothing in Codex's sandbox.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { within } from '../system/time.ts';
import type { OpenLog } from './logs.ts';

/** After the command has ended, the wait for a process that it left behind with its output open. */
const LINGER_MS = 500;

/** If the log takes no more, the command must still run to its end. */
const COPY = 'cat || { cat >/dev/null; exit 1; }';

export interface Capture {
  /** For the command's stdout and stderr alike, which keeps their order. */
  fd: number;
  /** Waits for the last bytes. Returns what the reader should know of the log. */
  finish(): Promise<string | undefined>;
  abort(): void;
}

export function startCapture(log: OpenLog): Capture {
  const piped = process.platform === 'win32' ? undefined : startCopier(log);
  if (!piped) return { fd: log.writer, finish: async () => undefined, abort() {} };
  const { fd, copier } = piped;
  const ended = once(copier, 'exit');
  return {
    fd,
    async finish() {
      closeSync(fd);
      if (!(await within(LINGER_MS, ended))) return 'A process that it started is still running, and adds to the log.';
      return copier.exitCode
        ? 'The end of the output is lost, since the log could not be written. Is the disk full?'
        : undefined;
    },
    abort: () => void process.kill(-copier.pid!),
  };
}

/**
 * A real pipe, since `echo x > /dev/stderr` would empty a plain file. `cat` reads it in a session of its own: Ctrl-C
 * loses no last words, and a server that the command started keeps its output after memhub has gone.
 */
function startCopier({ path, writer }: OpenLog): { fd: number; copier: ChildProcess } | undefined {
  const fifo = `${path}.pipe`;
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  if (spawnSync('mkfifo', ['-m', '600', fifo], { env, stdio: 'ignore' }).status !== 0) return undefined;
  // Opening either end waits for the other, unless it is told not to.
  const opener = openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK);
  const fd = openSync(fifo, constants.O_WRONLY);
  const source = openSync(fifo, constants.O_RDONLY);
  rmSync(fifo);
  const copier = spawn('/bin/sh', ['-c', COPY], { env, cwd: '/', detached: true, stdio: [source, writer, 'ignore'] });
  for (const end of [opener, source]) closeSync(end);
  copier.on('error', () => {});
  return copier.pid ? { fd, copier } : undefined;
}
