// How a command's output gets into its log. Node's own pipes are sockets, which carry nothing in Codex's sandbox.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { within } from '../system/time.ts';
import type { OpenLog } from './logs.ts';

/** How long to wait, after the command ends, for a background process that still holds its output open. */
const LINGER_MS = 500;

/** If the log takes no more, the command must still run to its end. */
const COPY = 'cat || { cat >/dev/null; exit 1; }';

export interface Capture {
  /** For the command's stdout and stderr alike, which keeps their order. */
  fd: number;
  /** Waits for the last bytes. Returns a note if the log is incomplete or still growing. */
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
 * Uses a named pipe, since `echo x > /dev/stderr` would truncate a plain file. `cat` copies it in its own session, so
 * Ctrl-C loses no final output, and a server that the command started can keep writing after memhub exits.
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
