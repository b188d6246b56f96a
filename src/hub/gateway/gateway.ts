import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { messageOf } from '../../protocol/errors.ts';
import { GATEWAY_PATH, type HubMessage, NodeMessage, parseMessage, SILENCE_MS } from '../../protocol/gateway.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Log } from '../../system/log.ts';
import type { Context } from '../context.ts';
import type { Row } from '../db/tables.ts';
import { closeSessions, openSession, recordHeartbeat } from './nodes.ts';

/** The hub's end of the Runtimes' WebSockets. */
export class Gateway {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: LIMITS.requestBytes });

  constructor(
    private readonly contextFor: (authorization: string | undefined) => Promise<Context>,
    private readonly log: Log,
  ) {}

  get connections(): number {
    return this.server.clients.size;
  }

  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy());
    const refuse = (status: string): void =>
      void socket.end(`HTTP/1.1 ${status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`);
    if (request.url?.split('?')[0] !== GATEWAY_PATH) return refuse('404 Not Found');
    const { authorization } = request.headers;
    if (!(await this.contextFor(authorization).catch(() => undefined))) return refuse('401 Unauthorized');
    this.server.handleUpgrade(request, socket, head, (connection) => this.serve(connection, authorization));
  }

  close(): void {
    for (const connection of this.server.clients) connection.terminate();
  }

  private serve(connection: WebSocket, authorization: string | undefined): void {
    const send = (message: HubMessage): void => connection.send(JSON.stringify(message));
    const silence = setTimeout(() => connection.terminate(), SILENCE_MS);
    let opened: { context: Context; session: Row<'node_sessions'> } | undefined;
    let queue = Promise.resolve();
    const inTurn = (step: () => Promise<unknown>): void => {
      queue = queue.then(step).then(
        () => {},
        (error) => {
          this.log(`gateway: ${messageOf(error)}`);
          connection.terminate();
        },
      );
    };

    const receive = async (message: NodeMessage | undefined): Promise<void> => {
      // Checked each time, so that revoking a key ends its connections.
      const context = await this.contextFor(authorization);
      if (message?.type === 'hello' && !opened) {
        opened = { context, session: await openSession(context, message) };
        send({ type: 'welcome', session_id: opened.session.id });
      } else if (message?.type === 'heartbeat' && opened) {
        await recordHeartbeat(context, opened.session);
        send({ type: 'heartbeat_ack' });
      }
    };

    connection.on('message', (data) => {
      silence.refresh();
      inTurn(() => receive(parseMessage(NodeMessage, data)));
    });
    connection.on('error', () => connection.terminate());
    connection.on('close', () => {
      clearTimeout(silence);
      inTurn(async () => opened && closeSessions(opened.context.db, opened.session.id));
    });
  }
}
