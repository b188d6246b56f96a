// What stays in memory for a whole session. The server and its libraries take 35 MB, and a user may have twenty sessions
// open, so they run in another process, and only around a call. Each new one is told the session's handshake again.
import { LIMITS } from '../protocol/limits.ts';
import { parseJson } from '../system/json.ts';
import { linesOf } from '../system/streams.ts';
import { Backend, isFailureOfBackend } from './backend.ts';
import { keepReply, knownReply, type Message, replyFileOf } from './known-replies.ts';
import type { McpSession } from './session.ts';

const INITIALIZED = 'notifications/initialized';
const REPLAY_ID = 'memhub-replay';

/** Resolves when stdin has closed and every call is answered. */
export async function serveFront(session: McpSession, command: string[]): Promise<void> {
  const toHost = (message: Message): void =>
    void process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let backend: Backend | undefined;
  let initialize: Message | undefined;
  let initialized: string | undefined;

  function openBackend(): Backend {
    if (backend?.isOpen) return backend;
    backend = new Backend(session, command, toHost);
    if (initialize) backend.ask(JSON.stringify({ ...initialize, id: REPLAY_ID }), REPLAY_ID, () => {});
    if (initialized) backend.tell(initialized);
    return backend;
  }

  function answer(line: string, request: Message): void {
    const file = replyFileOf(request, initialize);
    const known = file && !backend?.isOpen && knownReply(file);
    if (known) toHost({ id: request.id, ...known });
    else
      openBackend().ask(line, request.id, (reply) => {
        toHost(reply);
        if (file && !isFailureOfBackend(reply)) keepReply(file, reply);
      });
    if (request.method === 'initialize') initialize = request;
  }

  function receive(line: string): void {
    const message = (parseJson(line) ?? {}) as Message;
    if (message.method && message.id !== undefined) return answer(line, message);
    if (message.method === INITIALIZED) initialized = line;
    // The rest is about a call in progress.
    if (!backend?.isOpen) return;
    backend.tell(line);
    if (message.method === 'notifications/cancelled') backend.forget(message.params?.requestId);
  }

  try {
    for await (const line of linesOf(process.stdin, LIMITS.mcpMessageBytes)) {
      if (line.length >= LIMITS.mcpMessageBytes) throw new Error('An MCP message is over the limit of 40 MB.');
      receive(line);
    }
  } finally {
    backend?.close();
    await backend?.ended;
  }
}
