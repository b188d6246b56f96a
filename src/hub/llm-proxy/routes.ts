// The routes of the LLM proxy, which users know as the LLM gateway.
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono } from 'hono';
import { describeError, HTTP_STATUS, MemhubError } from '../../protocol/errors.ts';
import type { Log } from '../../system/log.ts';
import { readAll } from '../../system/streams.ts';
import type { Authenticate } from '../accounts/authenticate.ts';
import { findEndpoint } from './endpoints.ts';
import { relay } from './relay.ts';
import { upstreamFor, type UpstreamSettings } from './upstreams.ts';

/** An agent sends its whole conversation each time, images included. */
const MAX_REQUEST_MB = 64;

export interface LlmProxyOptions {
  authenticate: Authenticate;
  settings(): Promise<UpstreamSettings>;
  /** Ends the calls that are under way. */
  deadline: AbortSignal;
  log: Log;
}

export function llmProxyRoutes({
  authenticate,
  settings,
  deadline,
  log,
}: LlmProxyOptions): Hono<{ Bindings: HttpBindings }> {
  const routes = new Hono<{ Bindings: HttpBindings }>();

  // Node's own request and response: a web stream has no way to break a connection, or to leave a path as it was sent.
  routes.all('/*', async ({ env: { incoming, outgoing } }) => {
    const memhubKey = keyIn(incoming.headers);
    const actor = await authenticate(`Bearer ${memhubKey}`, 'llm-proxy');
    const [path = '', query = ''] = (incoming.url ?? '').split(/\?(.*)/s);
    const endpoint = findEndpoint(incoming.method ?? '', path);
    if (!endpoint) {
      throw new MemhubError(
        'not_found',
        `${incoming.method} ${path} is not passed on.`,
        'Use POST /v1/responses, /v1/messages or /v1/chat/completions, or GET /v1/models.',
      );
    }
    const upstream = upstreamFor(await settings(), endpoint, incoming.headers);
    const body = await readBody(incoming);
    if (body) await relay(actor, { incoming, outgoing, endpoint, upstream, query, body, memhubKey }, deadline, log);
    return RESPONSE_ALREADY_SENT;
  });

  // One shape that suits memhub's, OpenAI's and Anthropic's clients. Agents show only the message, so it has the hint.
  routes.onError((cause, http) => {
    const { code, message, hint } = describeError(cause);
    const status = HTTP_STATUS[code as keyof typeof HTTP_STATUS] ?? 500;
    if (status === 500) log(`LLM gateway: ${cause.stack}`);
    const nextStep =
      code === 'auth_failed' ? 'Run `memhub doctor`, or get a key with `memhub key create --gateway-only`.' : hint;
    const error = { type: code, code, message: `memhub's LLM gateway: ${message} ${nextStep ?? ''}`.trim() };
    return http.json({ ok: false, type: 'error', error }, status, {
      'x-should-retry': String(code === 'upstream_failed'),
    });
  });
  return routes;
}

/** Claude Code may send both headers, with a key of Anthropic's in one of them. */
function keyIn(headers: IncomingHttpHeaders): string {
  const keys = [/^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1], headers['x-api-key']?.toString()];
  return keys.find((key) => key?.startsWith('mh_')) ?? keys.find(Boolean) ?? '';
}

/** Read whole, so that an upstream never gets part of a request. Undefined if the client left meanwhile. */
async function readBody(incoming: IncomingMessage): Promise<Buffer | undefined> {
  const maxBytes = MAX_REQUEST_MB * 1024 * 1024;
  const refuse = (): never => {
    const hint = 'Compact the conversation, or start one with fewer images.';
    throw new MemhubError('too_large', `The request is over the limit of ${MAX_REQUEST_MB} MB.`, hint);
  };
  if (Number(incoming.headers['content-length']) > maxBytes) refuse();
  // The connection must outlive the reading, to carry the refusal.
  return readAll(incoming.iterator({ destroyOnReturn: false }), maxBytes, 'The request').catch((error) =>
    error instanceof MemhubError ? refuse() : undefined,
  );
}
