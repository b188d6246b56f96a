// Running Lark's own CLI, which keeps the user's tokens, and reading its replies.
import { type ChildProcess, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import which from 'which';
import * as z from 'zod';
import { type ErrorCode, MemhubError } from '../../../protocol/errors.ts';
import { maskSecrets } from '../../../protocol/secrets/mask.ts';
import { clipBytes, oneLine } from '../../../protocol/text.ts';
import { parseJson } from '../../../system/json.ts';

const SCOPES = ['search:read', 'basic:read', 'artifacts:read', 'transcript:export'].map(
  (scope) => `minutes:minutes.${scope}`,
);
export const SIGN_IN = `Run \`lark-cli auth login --scope "${SCOPES.join(' ')}"\`.`;

const TIMEOUT_MS = 180_000;
const CODE_OF_EXIT: Record<number, ErrorCode> = { 3: 'auth_failed', 4: 'server_unreachable' };
const EXIT_FOR_API_ERROR = 1;

const Failure = z.object({ error: z.object({ message: z.string(), hint: z.string().nullish() }) });

export interface CallOptions {
  signal?: AbortSignal;
  /** Where it writes its files. */
  cwd?: string;
  timeoutMs?: number;
}

/** Lark's API rejected this one request. Other requests may still succeed. */
export class LarkApiError extends MemhubError {}

export async function callLark<Reply>(args: string[], Reply: z.ZodType<Reply>, options: CallOptions): Promise<Reply> {
  const { code, stdout, stderr } = await runLark(args, options);
  const [stdoutJson, stderrJson] = [lastJsonIn(stdout), lastJsonIn(stderr)];
  const failure = (Failure.safeParse(stderrJson).data ?? Failure.safeParse(stdoutJson).data)?.error;
  // When every item of a batch fails, the exit code says so, and the list is still printed.
  const reply = Reply.safeParse(stdoutJson).data ?? Reply.safeParse(stderrJson).data;
  if (reply) return reply;

  const command = `lark-cli ${args.slice(0, 2).join(' ')}`;
  const cause = failure?.message ?? (code === 0 ? 'its reply is not what memhub expects' : stderr || `exit ${code}`);
  const usualHint = code === 3 ? SIGN_IN : 'Check that lark-cli works by itself, and is up to date.';
  throw new (failure && code === EXIT_FOR_API_ERROR ? LarkApiError : MemhubError)(
    CODE_OF_EXIT[code] ?? 'bad_reply',
    `${command}: ${clipBytes(oneLine(maskSecrets(cause)), 600)}`,
    failure?.hint ? maskSecrets(failure.hint) : usualHint,
  );
}

/** Progress lines and notices share a stream with the JSON, which is on one line or indented over many. */
export function lastJsonIn(output: string): unknown {
  const blocks = output.match(/^\{.*\}[ \t]*$|^\{[ \t]*\r?\n(?:[ \t].*\r?\n)*\}/gm) ?? [];
  return parseJson(output) ?? blocks.map(parseJson).findLast(Boolean);
}

async function runLark(
  args: string[],
  { signal, cwd, timeoutMs = TIMEOUT_MS }: CallOptions,
): Promise<{ code: number; stdout: string; stderr: string }> {
  const program = await which('lark-cli', { nothrow: true });
  if (!program) {
    const hint = 'Run `npm install -g @larksuite/cli`, `lark-cli config init` and `lark-cli auth login`.';
    throw new MemhubError('not_found', 'lark-cli is not installed, or not on the PATH.', hint);
  }
  signal?.throwIfAborted();
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('MEMHUB_'));
  const child = spawn(program, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), LARKSUITE_CLI_NO_UPDATE_NOTIFIER: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const end = (): void => killProcessTree(child);
  let hasTimedOut = false;
  const timer = setTimeout(() => ((hasTimedOut = true), end()), timeoutMs);
  signal?.addEventListener('abort', end);
  try {
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout!),
      text(child.stderr!),
      once(child, 'close'),
    ]);
    signal?.throwIfAborted();
    if (!hasTimedOut) return { code: code ?? -1, stdout, stderr };
    const message = `lark-cli did not answer within ${timeoutMs / 1000} s.`;
    throw new MemhubError('server_unreachable', message, 'Check the network, and that lark-cli works by itself.');
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
  }
}

/** Kills the whole process tree: npm installs a wrapper script, and the real program would outlive it. */
function killProcessTree({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // The process has already exited.
  }
}
