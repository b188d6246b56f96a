// One WebSocket connection to the hub's gateway, from hello to its end.
import { hostname } from 'node:os';
import NodeWebSocket from 'ws';
import { machineId } from '../client/machine.ts';
import { dispatcherFor, isLoopback } from '../system/transport.ts';
import { messageOf } from '../protocol/errors.ts';
import {
  GATEWAY_PATH,
  HEARTBEAT_MS,
  HubMessage,
  type NodeMessage,
  parseMessage,
  SILENCE_MS,
} from '../protocol/gateway.ts';
import { VERSION } from '../protocol/version.ts';
import type { TaskRunner } from './tasks/runner.ts';

const WELCOME_MS = 5000;

export interface LinkOptions {
  url: URL;
  key: string | undefined;
  nodeKey: string;
  /** Names the hub, wherever its gateway is. */
  hub: string;
  tasks: TaskRunner;
  signal: AbortSignal;
  /** Called on the welcome, and on each answered heartbeat. */
  onAlive(sessionId: string): void;
}

/** A hub's address becomes its gateway's; a ws: address with a path is taken as it is. */
export function gatewayUrl(address: string): URL {
  const url = new URL(address);
  const isComplete = url.protocol.startsWith('ws') && url.pathname !== '/';
  return new URL(url.href.replace(/^http/, 'ws').replace(/\/$/, '') + (isComplete ? '' : GATEWAY_PATH));
}

async function open(url: URL, headers: Record<string, string>): Promise<NodeWebSocket> {
  if (isLoopback(url)) return new NodeWebSocket(url, { headers });
  // undici's client has the same interface, and goes through the same proxies as every other request.
  const { WebSocket } = await import('undici');
  return new WebSocket(url, { headers, dispatcher: await dispatcherFor(url) }) as unknown as NodeWebSocket;
}

/** Resolves, with the reason, when the connection is over. */
export async function holdLink({ url, key, nodeKey, hub, tasks, signal, onAlive }: LinkOptions): Promise<string> {
  const socket = await open(url, key ? { authorization: `Bearer ${key}` } : {});
  const send = (message: NodeMessage): void => socket.send(JSON.stringify(message));
  let sessionId: string | undefined;
  let isOver = false;
  let silence: NodeJS.Timeout | undefined;
  const heartbeat = setInterval(() => sessionId && send({ type: 'heartbeat' }), HEARTBEAT_MS);

  const reason = await new Promise<string>((end) => {
    const expectWordWithin = (ms: number): void => {
      clearTimeout(silence);
      silence = setTimeout(end, ms, 'the gateway does not answer');
    };
    expectWordWithin(WELCOME_MS);
    signal.addEventListener('abort', () => end('closed by this Runtime'));
    socket.addEventListener('error', (event) => end(messageOf(event.message || 'the connection failed')));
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
      });
    });
    socket.addEventListener('message', ({ data }) => {
      const message = parseMessage(HubMessage, data);
      if (isOver) return;
      if (message?.type === 'welcome') {
        sessionId = message.session_id;
        tasks.connect({ hub, send });
      }
      if (!message || !sessionId) return;
      expectWordWithin(SILENCE_MS);
      if (message.type === 'task' || message.type === 'task_ack') tasks.receive(message);
      else onAlive(sessionId);
    });
  });
  isOver = true;
  tasks.connect(undefined);
  clearInterval(heartbeat);
  clearTimeout(silence);
  socket.close();
  return reason;
}
