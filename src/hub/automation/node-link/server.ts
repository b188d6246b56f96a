import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { describeError, type ErrorCode } from '../../../protocol/errors.ts';
import { NODE_LINK_PATH } from '../../../protocol/node-link.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import type { Log } from '../../../system/log.ts';
import type { Authenticate } from '../../accounts/authenticate.ts';
import type { Notifier } from '../../db/notifier.ts';
import type { Db } from '../../db/tables.ts';
import { type Changes, serveNodeLink } from './connection.ts';
import { Heartbeats } from './heartbeats.ts';

const REFUSALS: Partial<Record<ErrorCode, string>> = { auth_failed: '401 Unauthorized', forbidden: '403 Forbidden' };
/** A Runtime must not take the hub's own trouble for a revoked key. */
const UNAVAILABLE = '503 Service Unavailable';

/** The hub's end of the Runtimes' WebSockets. */
export class NodeLinkServer {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: LIMITS.requestBytes });
  private readonly links = new Set<Promise<void>>();
  private readonly heartbeats: Heartbeats;
  private isClosed = false;

  constructor(
    db: Db,
    private readonly authenticate: Authenticate,
    private readonly notifier: Notifier,
    private readonly changes: Changes,
    private readonly log: Log,
  ) {
    // In case a notification was missed.
    this.heartbeats = new Heartbeats(db, () => changes.afterWrite(), log);
  }

  get connections(): number {
    return this.server.clients.size;
  }

  async upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.on('error', () => socket.destroy());
    const refuse = (status: string): void =>
      void socket.end(`HTTP/1.1 ${status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`);
    if (request.url?.split('?')[0] !== NODE_LINK_PATH) return refuse('404 Not Found');
    const { authorization } = request.headers;
    const refusal = await this.authenticate(authorization, 'user').then(() => undefined, describeError);
    if (refusal) return refuse(REFUSALS[refusal.code] ?? UNAVAILABLE);
    if (this.isClosed) return refuse(UNAVAILABLE);
    this.server.handleUpgrade(request, socket, head, (connection) => {
      const link = serveNodeLink(
        connection,
        () => this.authenticate(authorization, 'user'),
        this.notifier,
        this.changes,
        this.heartbeats,
        this.log,
      );
      this.links.add(link);
      void link.then(() => this.links.delete(link));
    });
  }

  /** Resolves once the ends of the sessions are recorded. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const connection of this.server.clients) connection.terminate();
    await Promise.all(this.links);
    await this.heartbeats.close();
  }
}
