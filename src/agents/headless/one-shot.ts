// Asks the user's own agent one question at a time, on their login, in an empty folder.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import spawn from 'cross-spawn';
import { attempt, omitBy } from 'es-toolkit';
import type { Env } from '../../client/paths.ts';
import { MemhubError, messageOf } from '../../protocol/errors.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipBytes, oneLine } from '../../protocol/text.ts';
import { writePrivate } from '../../system/files.ts';
import { runSystemProgram } from '../../system/windows.ts';
import type { Host, OneShotReply } from '../host.ts';
import { programOf } from '../machine.ts';

const MAX_OUTPUT_BYTES = 16 * 2 ** 20;
const [STDERR_CHARS, SHOWN_BYTES, GRACE_MS] = [4000, 400, 2000];
const IS_WINDOWS = process.platform === 'win32';

export interface OneShotOptions {
  role: string;
  model?: string;
  env: Env;
  /** For each call. */
  timeoutMs: number;
  signal: AbortSignal;
}

export interface Asker {
  /** Throws if the agent fails. */
  ask(prompt: string): Promise<OneShotReply>;
  close(): void;
}

interface Ended {
  stdout: string;
  /** Unless it exited with 0. */
  failure?: string;
}

export async function openOneShot(host: Host, options: OneShotOptions): Promise<Asker> {
  const [program, { oneShot }] = [programOf(host), host];
  const failed = (why: string): MemhubError =>
    new MemhubError(
      'model_failed',
      `${host.name} failed: ${clipBytes(oneLine(maskSecrets(why)), SHOWN_BYTES)}`,
      `Check that \`${host.programs[0]}\` is up to date, is logged in and answers, or choose another agent with --agent.`,
    );
  if (!program || !oneShot) throw failed('it is not on the PATH.');
  const folder = mkdtempSync(join(tmpdir(), 'memhub-learn-'));
  const close = (): void => void attempt(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  const cwd = join(folder, 'empty');
  // Should a hook run after all, such as an administrator's, memhub's own stays silent.
  const inherited = omitBy(options.env, (_, name) => Boolean(oneShot.sessionVariables?.test(String(name))));
  const env = { ...inherited, PWD: cwd, MEMHUB_ENABLED: 'false' };
  const run = (args: string[], input = ''): Promise<Ended> => runToEnd(program, args, input, { ...options, env, cwd });

  try {
    mkdirSync(cwd);
    const args = await oneShot.args({
      role: options.role,
      file: (name, text) => (writePrivate(join(folder, name), text), join(folder, name)),
      async query(words) {
        const { stdout, failure } = await run(words);
        if (failure) throw failed(failure);
        return stdout;
      },
    });
    if (options.model) args.push('--model', options.model);
    async function ask(prompt: string): Promise<OneShotReply> {
      const { stdout, failure } = await run(args, oneShot!.escape?.(prompt) ?? prompt);
      const reply = oneShot!.read(stdout);
      // The agent's own account says more than its exit code.
      if (reply && 'failure' in reply) throw failed(reply.failure);
      if (failure || !reply) throw failed(failure ?? 'it ended without a reply.');
      return reply;
    }
    return { ask, close };
  } catch (error) {
    close();
    throw error instanceof MemhubError ? error : failed(messageOf(error));
  }
}

function runToEnd(
  program: string,
  args: string[],
  input: string,
  { cwd, env, timeoutMs, signal }: OneShotOptions & { cwd: string },
): Promise<Ended> {
  signal.throwIfAborted();
  // In a group of its own, since an agent's command is often a script that starts the real program.
  const child = spawn(program, args, { cwd, env, detached: !IS_WINDOWS, windowsHide: true });
  const kill = (name: NodeJS.Signals): unknown =>
    attempt(() =>
      IS_WINDOWS
        ? runSystemProgram('taskkill', '/T', '/F', '/PID', String(child.pid))
        : process.kill(-child.pid!, name),
    );
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let [bytes, stderr, stopped] = [0, '', undefined as string | undefined];
    function stop(why: string): void {
      if (stopped) return;
      stopped = why;
      kill('SIGTERM');
      timers.push(setTimeout(() => end(why), GRACE_MS));
    }
    function end(failure?: string): void {
      for (const timer of timers) clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
      if (stopped) kill('SIGKILL');
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
      if (signal.aborted && stopped) reject(signal.reason);
      else resolve({ stdout: stopped ? '' : Buffer.concat(chunks).toString(), failure: stopped ?? failure });
    }
    const onAbort = (): void => stop('it was interrupted.');
    const timers = [setTimeout(() => stop(`it gave no reply within ${timeoutMs / 1000} s.`), timeoutMs)];
    signal.addEventListener('abort', onAbort);
    child.stdout!.on('data', (chunk: Buffer) =>
      (bytes += chunk.length) > MAX_OUTPUT_BYTES ? stop('its reply is too long.') : chunks.push(chunk),
    );
    child.stderr!.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_CHARS)));
    child.stdin!.on('error', () => {}).end(input);
    child.on('error', ({ message }) => end(message));
    child.on('close', (code, name) =>
      end(code === 0 ? undefined : causeIn(stderr) || `it ended with ${code ?? name}.`),
    );
  });
}

function causeIn(stderr: string): string {
  const lines = stderr.split('\n').filter((line) => line.trim() && !/^\W*warn/i.test(line));
  return lines
    .slice(
      Math.max(
        0,
        lines.findIndex((line) => /^\W*error\b/i.test(line)),
      ),
    )
    .join(' ');
}
