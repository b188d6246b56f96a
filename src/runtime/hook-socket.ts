// The Runtime's private socket. The launcher sends `POST /hook/<host>`. Its body is the caller's folder and NAME=value
// variables, each ended by a NUL, then one more NUL, then the host's payload; so no key appears in argv. Commands send
// `POST /stop`, `POST /ping`, and `POST /loan` with the variables for tasks as JSON (see tasks/environment.ts).
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { json } from 'node:stream/consumers';
import { handleHook } from '../agents/hooks/handle-hook.ts';
import { DeniedAccess } from '../client/denied-access.ts';
import type { Env } from '../client/paths.ts';
import { SessionStates } from '../client/session-states.ts';
import type { Caller } from '../client/workspace.ts';
import { messageOf } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Log } from '../system/log.ts';
import { withShortPath } from '../system/sockets.ts';
import { readAll } from '../system/streams.ts';
import { hookSocketFile, targetFingerprint } from './state.ts';
import type { TaskEnvironment } from './tasks/environment.ts';

/** Tells the launcher to handle the hook itself. */
const USE_FALLBACK = 409;

interface Controls {
  stop(): void;
  taskEnvironment: TaskEnvironment;
  onEvent: Caller['onEvent'];
}

export async function openHookSocket(
  { stop, taskEnvironment, onEvent }: Controls,
  log: Log,
): Promise<{ server: Server; socket: string }> {
  const ownTarget = targetFingerprint(process.env);
  const sessions = new SessionStates();

  async function answer(request: IncomingMessage): Promise<[status: number, output: string]> {
    const startedAt = performance.now();
    const [, action, host = ''] = (request.url ?? '').split('/');
    if (action === 'stop') setImmediate(stop);
    if (action === 'loan') taskEnvironment.receive((await json(request)) as Env);
    if (action !== 'hook') return [['stop', 'loan', 'ping'].includes(action ?? '') ? 200 : 404, ''];

    const body = await readAll(request, LIMITS.hookPayloadBytes, 'The payload');
    const headEnd = body.indexOf('\0\0');
    const [cwd = '', ...variables] = body.toString('utf8', 0, Math.max(0, headEnd)).split('\0');
    const env = Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s, 2)));
    if (headEnd < 0 || targetFingerprint(env) !== ownTarget) return [USE_FALLBACK, ''];
    return [
      200,
      await handleHook(host, body.subarray(headEnd + 2), { cwd, env, hasFallback: true, sessions, onEvent }, startedAt),
    ];
  }

  const server = createServer(async (request, response) => {
    const [status, output] = await answer(request).catch((error): [number, string] => {
      if (error instanceof DeniedAccess) return [USE_FALLBACK, ''];
      log(`hook: ${messageOf(error)}`);
      return [500, ''];
    });
    response.writeHead(status, { 'content-length': Buffer.byteLength(output), connection: 'close' }).end(output);
  });

  if (process.platform === 'win32') {
    const pipe = `\\\\.\\pipe\\memhub-${randomBytes(16).toString('hex')}`;
    await once(server.listen(pipe), 'listening');
    return { server, socket: pipe };
  }
  // Renamed into place: it replaces a dead Runtime's socket, and closing it later cannot delete a successor's.
  const fresh = `${hookSocketFile()}.${randomBytes(3).toString('hex')}`;
  await withShortPath(fresh, (path) => once(server.listen(path), 'listening'));
  renameSync(fresh, hookSocketFile());
  return { server, socket: hookSocketFile() };
}
