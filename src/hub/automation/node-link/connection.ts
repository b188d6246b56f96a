// The hub's side of one Runtime's connection, from its hello to its end.
import { sortBy } from 'es-toolkit';
import type { WebSocket } from 'ws';
import { messageOf } from '../../../protocol/errors.ts';
import {
  ACCESS_CLOCK,
  type Hello,
  type HubMessage,
  NodeMessage,
  parseMessage,
  SILENCE_MS,
} from '../../../protocol/node-link.ts';
import { fingerprint } from '../../../system/hash.ts';
import type { Log } from '../../../system/log.ts';
import { reachableKbs } from '../../accounts/access.ts';
import { type Actor, transactOwn } from '../../accounts/actor.ts';
import { nodeTopic, type Notifier } from '../../db/notifier.ts';
import type { Row } from '../../db/tables.ts';
import { listRules } from '../command-rules.ts';
import { closeSessions, openSession } from '../nodes.ts';
import { claimOrders, recordReport } from '../tasks/node-work.ts';
import type { Heartbeats } from './heartbeats.ts';

/** The part of the hub's `ChangeWatcher` that a link needs. */
export interface Changes {
  follow(follower: (kbs: string[]) => void): Promise<() => void>;
  afterWrite(): void;
}

/** `authenticate` runs for each message, so that revoking a key ends its connections. Resolves once the connection has closed. */
export function serveNodeLink(
  connection: WebSocket,
  authenticate: () => Promise<Actor>,
  notifier: Notifier,
  changes: Changes,
  heartbeats: Heartbeats,
  log: Log,
): Promise<void> {
  const send = (message: HubMessage): void => connection.send(JSON.stringify(message));
  const silence = setTimeout(() => connection.terminate(), SILENCE_MS);
  let opened: { hello: Hello; session: Row<'node_sessions'>; close(): Promise<void> } | undefined;
  /** The orders that this connection has carried, and whether each said to cancel. */
  let ordered = new Map<string, boolean>();
  let access = { readable: [] as string[], digest: '' };
  /** While any is under way, `access` may lack a knowledge base. */
  let accessChecks = 0;
  let queue = Promise.resolve();
  let hasFailed = false;

  function enqueue(step: (actor: Actor) => Promise<void>): void {
    // After a report that was not stored, a later one would close a gap.
    queue = queue.then(async () => (hasFailed ? undefined : step(await authenticate()))).catch(fail);
  }

  function fail(error: unknown): void {
    hasFailed = true;
    log(`node link: ${messageOf(error)}`);
    connection.terminate();
  }

  async function sendOrders(actor: Actor): Promise<void> {
    if (!opened || connection.readyState !== connection.OPEN) return;
    const orders = await claimOrders(actor, opened.hello, notifier);
    for (const order of orders) if (ordered.get(order.id) !== order.cancel) send(order);
    ordered = new Map(orders.map(({ id, cancel }) => [id, cancel]));
  }

  function tell(kbs: string[], hasNewAccess = false): void {
    const own = kbs.filter((kb) => (kb === ACCESS_CLOCK ? hasNewAccess : access.readable.includes(kb)));
    if (own.length > 0) send({ type: 'changed', kbs: own });
  }

  /** Most changes cost a follower no query, and those to other people's access wake nobody. */
  function onChange(kbs: string[]): void {
    if (!kbs.includes(ACCESS_CLOCK) && accessChecks === 0) return tell(kbs);
    accessChecks++;
    enqueue(async (actor) => {
      const before = access.digest;
      if (kbs.includes(ACCESS_CLOCK)) access = await accessOf(actor);
      tell(kbs, access.digest !== before);
      accessChecks--;
    });
  }

  /** Ends a link at once when its user is shut out, and not at the next heartbeat. */
  function checkKey(kbs: string[]): void {
    if (kbs.includes(ACCESS_CLOCK)) enqueue(async () => {});
  }

  async function open(actor: Actor, hello: Hello): Promise<void> {
    const session = await openSession(actor, hello);
    const stopListening = notifier.listen(nodeTopic({ ...session, ...hello }), () => enqueue(sendOrders));
    const stopFollowing = await changes.follow(hello.follows ? onChange : checkKey);
    if (hello.follows) access = await accessOf(actor);
    opened = {
      hello,
      session,
      close: () => (stopListening(), stopFollowing(), transactOwn(actor, ({ db }) => closeSessions(db, session.id))),
    };
    send({ type: 'welcome', session_id: session.id });
    await sendOrders(actor);
  }

  async function receive(actor: Actor, message: NodeMessage | undefined): Promise<void> {
    if (!opened) return message?.type === 'hello' ? open(actor, message) : undefined;
    if (message?.type === 'leaving') opened.hello.slots = 0;
    else if (message?.type === 'heartbeat') {
      heartbeats.add(opened.session.id);
      send({ type: 'heartbeat_ack' });
      await sendOrders(actor);
    } else if (message?.type === 'task_report') {
      await recordReport(actor, opened.hello, message, notifier);
      const seq = message.output.at(-1)?.seq ?? 0;
      send({ type: 'task_ack', id: message.id, seq, ended: message.ending !== undefined });
    }
  }

  connection.on('message', (data) => {
    silence.refresh();
    enqueue((actor) => receive(actor, parseMessage(NodeMessage, data)));
  });
  connection.on('error', () => connection.terminate());
  return new Promise((resolve) => connection.on('close', resolve))
    .then(() => (clearTimeout(silence), queue))
    .then(() => opened?.close())
    .catch(fail);
}

async function accessOf(actor: Actor): Promise<{ readable: string[]; digest: string }> {
  const [kbs, rules] = [sortBy(await reachableKbs(actor), ['id']), await listRules(actor)];
  return {
    readable: kbs.map(({ id }) => id),
    digest: fingerprint(JSON.stringify([actor.user.role, kbs, rules.digest])),
  };
}
