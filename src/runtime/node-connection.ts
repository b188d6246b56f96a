// One connection of a node link, from its hello to its end.
import { hostname } from 'node:os';
import NodeWebSocket from 'ws';
import { machineId } from '../client/machine.ts';
import { messageOf } from '../protocol/errors.ts';
import {
  HEARTBEAT_MS,
  HubMessage,
  NODE_LINK_PATH,
  type NodeMessage,
  parseMessage,
  SILENCE_MS,
} from '../protocol/node-link.ts';
import { VERSION } from '../protocol/version.ts';
import { dispatcherFor, isLoopback, proxyNote } from '../system/transport.ts';
import type { TaskRunner } from './tasks/runner.ts';

/** A whole team connects at once after a restart. Those who gave up and came again would only add to the queue. */
const WELCOME_MS = { alone: 5000, following: 20_000 };

interface ConnectionOptions {
  url: URL;
  key: string | undefined;
  nodeKey: string;
  /** Identifies the hub, even if `url` points elsewhere. */
  hub: string;
  tasks: TaskRunner;
  signal: AbortSignal;
  /** Called on the welcome, and on each answered heartbeat. */
  onAlive(sessionId: string): void;
  /** With no knowledge bases on the welcome, since any may have changed meanwhile. */
  onChanged?(kbs?: string[]): void;
}

/** `https://hub` becomes `wss://hub/api/runtime/gateway`. A ws: or wss: address with a path is used unchanged. */
export function nodeLinkUrl(address: string): URL {
  const url = new URL(address);
  const isComplete = url.protocol.startsWith('ws') && url.pathname !== '/';
  return new URL(url.href.replace(/^http/, 'ws').replace(/\/$/, '') + (isComplete ? '' : NODE_LINK_PATH));
}

async function open(url: URL, headers: Record<string, string>): Promise<NodeWebSocket> {
  if (isLoopback(url)) return new NodeWebSocket(url, { headers });
  // undici's client has the same interface, and goes through the same proxies as every other request.
  const { WebSocket } = await import('undici');
  return new WebSocket(url, { headers, dispatcher: await dispatcherFor(url) }) as unknown as NodeWebSocket;
}

/** Runs one connection, from hello to close. Resolves with the reason that it ended. */
export async function runConnection(options: ConnectionOptions): Promise<string> {
  const { url, key, nodeKey, hub, tasks, signal, onAlive, onChanged } = options;
  const socket = await open(url, key ? { authorization: `Bearer ${key}` } : {});
  const send = (message: NodeMessage): void => socket.send(JSON.stringify(message));
  let sessionId: string | undefined;
  let isOver = false;
  let silence: NodeJS.Timeout | undefined;
  const heartbeat = setInterval(() => sessionId && send({ type: 'heartbeat' }), HEARTBEAT_MS);

  const reason = await new Promise<string>((end) => {
    const expectMessageWithin = (ms: number): void => {
      clearTimeout(silence);
      silence = setTimeout(end, ms, 'the gateway does not answer');
    };
    expectMessageWithin(WELCOME_MS[onChanged ? 'following' : 'alone']);
    signal.addEventListener('abort', () => end('closed by this Runtime'));
    socket.addEventListener('error', (event) =>
      end(messageOf(event.message || 'the connection failed') + proxyNote(url)),
    );
    socket.addEventListener('close', () => end('the gateway closed the connection'));
    socket.addEventListener('open', () => {
      send({
        type: 'hello',
        node_key: nodeKey,
        name: hostname() || 'unnamed',
        platform: process.platform,
        version: VERSION,
        machine: machineId(),
        slots: tasks.slots,
        follows: onChanged !== undefined,
      });
    });
    socket.addEventListener('message', ({ data }) => {
      const message = parseMessage(HubMessage, data);
      if (isOver) return;
      if (message?.type === 'welcome') {
        sessionId = message.session_id;
        tasks.connect(hub, send);
        onChanged?.();
      }
      if (!message || !sessionId) return;
      expectMessageWithin(SILENCE_MS);
      if (message.type === 'task' || message.type === 'task_ack') tasks.receive(hub, message);
      else if (message.type === 'changed') onChanged?.(message.kbs);
      else onAlive(sessionId);
    });
  });
  isOver = true;
  tasks.connect(hub);
  clearInterval(heartbeat);
  clearTimeout(silence);
  socket.close();
  return reason;
}
