import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { NODE_LINK_PATH } from '../../../src/protocol/node-link.ts';
import { sha256 } from '../../../src/system/hash.ts';
import { EVENT_STREAM, gatewayTo, setUpstream, sse, UPSTREAM_KEY } from '../../support/llm-gateway.ts';
import { describeWith, PROGRAMS, testFrom } from '../../support/programs.ts';
import { answer, deadAddress, hang, mockServer } from '../../support/servers.ts';
import { eventually } from '../../support/user.ts';

const FIRST = sse({ type: 'response.created', response: { model: 'answering' } });
const LAST = sse({
  type: 'response.completed',
  response: { usage: { input_tokens: 1200, input_tokens_details: { cached_tokens: 1000 }, output_tokens: 34 } },
});
const MB = 1024 * 1024;

/** An upstream that has sent its first event, and the client's end once that has arrived. */
async function midStream({ upstream, open }, first = FIRST) {
  let response;
  upstream.handle = (_, opened) => (response = opened).writeHead(200, EVENT_STREAM).write(first);
  const reply = await open('/v1/responses');
  await once(reply, 'readable');
  expect(reply.read().toString()).toBe(first);
  return { reply, response };
}

async function expectStreaming(gateway) {
  const whole = await midStream(gateway);
  whole.response.end(LAST);
  expect((await buffer(whole.reply)).toString()).toBe(LAST);

  const left = await midStream(gateway);
  left.reply.destroy();
  await once(left.response, 'close');

  const died = await midStream(gateway);
  died.response.destroy();
  await expect(buffer(died.reply)).rejects.toThrow('aborted');
  expect((await gateway.recorded(3)).map((call) => call.outcome)).toEqual(['completed', 'cancelled', 'failed']);
}

describe('passing a call on', () => {
  test('bytes, query and headers cross unchanged, and only the key is swapped', async () => {
    const { upstream, key, call } = await gatewayTo(async (request, response) => {
      const headers = { 'x-request-id': 'r1', 'set-cookie': 'a=b', 'retry-after': '3' };
      response.writeHead(429, headers).end(await buffer(request));
    });
    const body = randomBytes(12 * MB);
    const passed = { 'anthropic-beta': 'a,b', 'anthropic-version': '2023-06-01', 'x-codex-turn-metadata': '{"a":1}' };
    const dropped = { cookie: 'c=d', connection: 'x-hop', 'x-hop': '1', 'proxy-authorization': 'p', 'api-key': key };
    const reply = await call(`/v1/messages?beta=true&q=%20+&key=${key}`, {
      body,
      headers: { 'x-api-key': key, authorization: 'Bearer of-another-service', ...passed, ...dropped },
    });
    expect(reply).toMatchObject({ status: 429, headers: { 'x-request-id': 'r1', 'retry-after': '3' } });
    expect(reply.headers).not.toHaveProperty('set-cookie');
    expect(reply.bytes.equals(body)).toBe(true);
    expect(upstream.requests[0].url).toBe('/v1/messages?beta=true&q=%20+');
    expect({ ...upstream.requests[0].headers }).toEqual({
      ...passed,
      host: new URL(upstream.url).host,
      connection: 'keep-alive',
      'content-length': String(body.length),
      'accept-encoding': 'identity',
      authorization: `Bearer ${UPSTREAM_KEY}`,
      'x-api-key': UPSTREAM_KEY,
    });
  });

  test('events arrive as they are sent, a hang-up cancels the call, and a dead upstream looks dead', async () => {
    const gateway = await gatewayTo();
    await expectStreaming(gateway);
    const { upstream, start, open, recorded, user } = gateway;

    upstream.handle = hang;
    const waiting = start('/v1/responses').end('{}');
    const [, unanswered] = await once(upstream.server, 'request');
    waiting.destroy();
    await once(unanswered, 'close');

    (await midStream(gateway, FIRST + LAST)).reply.destroy();
    await recorded(5);

    upstream.handle = async (request) => {
      await buffer(request);
      request.socket.end(`HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n${FIRST}`);
    };
    await expect(open('/v1/responses').then(buffer)).rejects.toThrow(/aborted|hang up/);

    const stopped = await midStream(gateway);
    const broken = expect(buffer(stopped.reply)).rejects.toThrow('aborted');
    await Promise.all([user.json(['hub', 'stop']), once(stopped.response, 'close'), broken]);
    const outcomes = (await recorded(7)).slice(3).map((call) => call.outcome);
    expect(outcomes).toEqual(['cancelled', 'completed', 'failed', 'failed']);
  });

  test('a client that does not read holds the upstream back', async () => {
    let sent = 0;
    const { user, open } = await gatewayTo(async (_, response) => {
      response.writeHead(200, EVENT_STREAM);
      for (; sent < 64; sent++) if (!response.write(Buffer.alloc(MB, 'x'))) await once(response, 'drain');
      response.end(`\n\n${LAST}`);
    });
    const reply = await open('/v1/responses');
    await eventually(async () => {
      const before = sent;
      await user.json(['key', 'list']);
      expect(sent).toBe(before);
    });
    expect(sent).toBeLessThan(64);
    expect((await buffer(reply)).length).toBe(64 * MB + 2 + LAST.length);
    await eventually(async () => expect((await user.json(['gateway', 'usage'])).totals.output_tokens).toBe(34));
  });

  test.each([
    ['anthropic_upstream_url', '/anthropic', '/v1/messages', '/anthropic/v1/messages'],
    [
      'anthropic_upstream_url',
      '/v1/team/anthropic/',
      '/v1/messages/count_tokens',
      '/v1/team/anthropic/v1/messages/count_tokens',
    ],
    ['upstream_url', '/anthropic', '/v1/messages', '/anthropic/v1/messages'],
    ['upstream_url', '/v1beta/openai/', '/v1/chat/completions', '/v1beta/openai/chat/completions'],
    ['upstream_url', '', '/v1/responses', '/v1/responses'],
  ])('%s ending in "%s" gets %s where its SDK would send it', async (setting, base, path, expected) => {
    const { user, upstream, call } = await gatewayTo(answer(200, '{}'));
    setUpstream(user, upstream.url, { [setting]: upstream.url + base });
    await call(path);
    expect(upstream.requests.map(({ url }) => url)).toEqual([expected]);
  });

  test('only the listed paths are passed on, each with the key of its own upstream', async () => {
    const { user, upstream, key, call } = await gatewayTo(answer(200, '{}'));
    const anthropic = await mockServer(answer(200, '{}'));
    setUpstream(user, upstream.url, { anthropic_upstream_url: `${anthropic.url}/api/v1/?region=eu` });
    const posted = ['/v1/responses', '/v1/responses/compact', '/v1/chat/completions'];
    const got = ['/v1/models?client_version=1', '/v1/models/vendor/name-1.5:latest'];
    for (const path of [...posted, '/v1/messages?beta=true', '/v1/messages/count_tokens']) await call(path);
    for (const path of got) await call(path, { method: 'GET' });
    await call('/v1/models', { method: 'GET', headers: { 'x-api-key': key, 'anthropic-version': '2023-06-01' } });

    const others = ['files', 'responses/r1', 'models/../files', 'models/%2e%2e/files', 'models/a%2F..%2F..%2Ffiles'];
    for (const path of [...others, 'models/a%252F..', 'models//files'])
      for (const method of ['GET', 'POST'])
        expect((await call(`/v1/${path}`, { method })).status, path).toBeOneOf([400, 404]);
    expect((await call('/v1/models/mine', { method: 'DELETE', body: '' })).status).toBe(404);

    const seen = ({ requests }) =>
      requests.map(({ url, headers }) => [url, headers.authorization, headers['x-api-key']]);
    expect(seen(upstream)).toEqual([...posted, ...got].map((path) => [path, `Bearer ${UPSTREAM_KEY}`, undefined]));
    expect(seen(anthropic)).toEqual(
      ['messages?region=eu&beta=true', 'messages/count_tokens?region=eu', 'models?region=eu'].map((path) => [
        `/api/v1/${path}`,
        undefined,
        undefined,
      ]),
    );

    await user.json(['config', 'set', 'upstream_url', `${upstream.url}/other`]);
    expect(user.read('.memhub/config.jsonc')).toContain(UPSTREAM_KEY);
    const moved = await user.run(['config', 'set', 'upstream_url', anthropic.url]);
    expect(moved.stderr).toContain('upstream_key was for the old address');
    await call('/v1/responses');
    await user.json(['config', 'set', 'upstream_key', '-'], { input: 'piped\n' });
    await call('/v1/responses');
    expect(seen(anthropic).slice(-2)).toEqual(
      [undefined, 'Bearer piped'].map((sent) => ['/v1/responses', sent, undefined]),
    );
  });

  testFrom('ci', 'an upstream beyond loopback is reached through the proxy', async () => {
    const proxy = await mockServer(answer(200, 'proxied'));
    const { user, call } = await gatewayTo(hang, { env: { HTTP_PROXY: proxy.url } });
    setUpstream(user, 'http://models.invalid');
    expect((await call('/v1/responses')).text).toBe('proxied');
    expect(proxy.requests[0].url).toBe('http://models.invalid/v1/responses');
  });
});

describeWith(['deno', 'a current Node'], 'on other runtimes', () => {
  test.each([
    ['Deno', [PROGRAMS.deno, 'run', '-A', '--quiet']],
    ['a current Node', [PROGRAMS['a current Node']]],
  ])('%s streams, cancels and breaks in the same way', async (_, runtime) => {
    await expectStreaming(await gatewayTo(hang, { runtime }));
  });
});

test("the upstream's key is in no reply, and in no file but the settings", async () => {
  const { user, upstream, open, call, recorded } = await gatewayTo();
  const stars = '*'.repeat(UPSTREAM_KEY.length);
  const echo = (key) => JSON.stringify({ model: key, error: { message: `Incorrect key: ${key}` } });
  for (const encoding of ['identity', 'gzip']) {
    const body = encoding === 'gzip' ? gzipSync(echo(UPSTREAM_KEY)) : Buffer.from(echo(UPSTREAM_KEY));
    const headers = { 'x-echo': UPSTREAM_KEY, 'content-encoding': encoding, 'content-length': body.length };
    upstream.handle = (_, response) => response.writeHead(401, headers).end(body);
    expect(await call('/v1/responses')).toMatchObject({ status: 401, text: echo(stars), headers: { 'x-echo': stars } });
  }

  const split = await midStream({ upstream, open });
  split.response.write(`data: ${UPSTREAM_KEY.slice(0, 10)}`);
  await once(split.reply, 'readable');
  expect(split.reply.read().toString()).toBe('data: ');
  split.response.end(`${UPSTREAM_KEY.slice(10)}\n\n`);
  expect((await buffer(split.reply)).toString()).toBe(`${stars}\n\n`);

  upstream.handle = (_, response) => response.writeHead(200, { 'content-encoding': UPSTREAM_KEY }).end('unreadable');
  expect(await call('/v1/responses')).toMatchObject({ status: 502, text: expect.stringContaining(stars) });

  await recorded(4);
  expect(JSON.stringify([await user.json(['config', 'list']), await user.json(['gateway'])])).not.toContain(
    UPSTREAM_KEY,
  );
  const holders = Object.entries(user.stored(user.home)).filter(([, bytes]) => bytes.includes(UPSTREAM_KEY));
  expect(holders.map(([name]) => name)).toEqual(['.memhub/config.jsonc']);

  setUpstream(user, upstream.url, { upstream_key: 'ollama' });
  upstream.handle = answer(200, 'run ollama serve');
  expect((await call('/v1/responses')).text).toBe('run ollama serve');
});

test("the gateway's own errors say the cause and the next step", async () => {
  const elsewhere = await mockServer(answer(200, '{}'));
  const { user, upstream, key, start, call } = await gatewayTo((_, response) =>
    response.writeHead(307, { location: elsewhere.url }).end(),
  );
  const refusal = async (...request) => {
    const { status, text } = await call(...request);
    return `${status} ${JSON.parse(text).error.message}`;
  };
  expect(await refusal('/v1/responses')).toMatch(/^502 .*redirects \(HTTP 307\)/);
  expect(await refusal('/v1/responses', { headers: {} })).toMatch(/^401 .*needs an API key.*--gateway-only/);
  expect(await refusal('/v1/messages', { headers: { 'x-api-key': 'wrong' } })).toMatch(/^401 .*unknown to this hub/);

  const authorization = `Bearer ${key}`;
  const declared = { headers: { authorization, 'content-length': 65 * MB } };
  expect(await refusal('/v1/responses', declared)).toMatch(/^413 .*limit of 64 MB/);
  const undeclared = start('/v1/responses');
  undeclared.write(Buffer.alloc(64 * MB + 1));
  expect((await once(undeclared, 'response'))[0].statusCode).toBe(413);
  expect([upstream.requests.length, elsewhere.requests.length]).toEqual([1, 0]);

  setUpstream(user, await deadAddress());
  expect(await refusal('/v1/responses')).toMatch(/^502 .*ECONNREFUSED.*memhub config list/);
  await user.json(['config', 'unset', 'upstream_url']);
  expect(await refusal('/v1/responses')).toMatch(/^503 .*no upstream.*memhub config set upstream_url/);
});

test('usage is recorded for each API, streamed or not, and bodies are not', async () => {
  const { user, upstream, id, call, recorded } = await gatewayTo();
  const text = 'a private thought';
  const anthropic = { input_tokens: 150, cache_read_input_tokens: 1000, cache_creation_input_tokens: 50 };
  const chat = { prompt_tokens: 1200, prompt_tokens_details: { cached_tokens: 1000 }, completion_tokens: 34 };
  const responses = JSON.parse(LAST.slice('data:'.length)).response.usage;
  const model = 'answering';
  const replies = [
    ['/v1/responses', FIRST + LAST],
    ['/v1/responses', { model, text, usage: responses, error: null }],
    [
      '/v1/chat/completions',
      sse({ model, choices: [{ finish_reason: 'stop' }], usage: null }, { usage: chat }, '[DONE]'),
    ],
    ['/v1/chat/completions', { model, text, usage: chat }],
    [
      '/v1/messages',
      sse(
        { type: 'message_start', message: { model, usage: { ...anthropic, output_tokens: 1 } } },
        { type: 'message_delta', usage: { output_tokens: 34 } },
        { type: 'message_stop' },
      ),
    ],
    ['/v1/messages', { model, text, usage: { ...anthropic, output_tokens: 34 } }],
  ];
  for (const [path, reply] of replies) {
    const isStream = typeof reply === 'string';
    upstream.handle = (_, response) =>
      response.writeHead(200, isStream ? EVENT_STREAM : {}).end(isStream ? reply : JSON.stringify(reply));
    await call(path, { body: JSON.stringify({ input: text }) });
  }
  upstream.handle = (_, response) => response.writeHead(200, EVENT_STREAM).end(sse({ type: 'error' }));
  await call('/v1/messages');

  const counts = { input_tokens: 1200, cached_tokens: 1000, output_tokens: 34 };
  expect(await recorded(7)).toMatchObject([
    ...replies.map(([path]) => ({ path, model, key_id: id, status: 200, outcome: 'completed', ...counts })),
    { model: 'asked-for', outcome: 'failed', input_tokens: null },
  ]);
  expect((await user.run(['gateway', 'usage'])).stdout).toMatch(/^answering +6 +0 +0 +7,200 +6,000 +204$/m);
  expect((await user.run(['gateway', 'status'])).stdout).toContain('7 calls in the last 24 hours (1 failed)');
  expect(Object.values(user.stored(user.home)).filter((bytes) => bytes.includes(text))).toEqual([]);
});

test('a gateway-only key opens nothing else, and can be revoked', async () => {
  const { user, url, key, id, call } = await gatewayTo(answer(200, '{}'));
  const full = await user.api();
  const { paths } = await full.call('GET', '/openapi.json');
  const routes = Object.entries(paths);
  expect(routes.length).toBeGreaterThan(40);
  for (const [path, methods] of routes)
    for (const method of Object.keys(methods).flatMap((name) => (methods[name].security ? [] : name.toUpperCase())))
      expect((await call(path.replace(/[{}]/g, ''), { method, body: '' })).status, `${method} ${path}`).toBe(403);
  const socket = new WebSocket(url + NODE_LINK_PATH, { headers: { authorization: `Bearer ${key}` } });
  await expect(once(socket, 'open')).rejects.toThrow('403');
  expect((await call('/v1/responses', { headers: { 'x-api-key': full.key } })).status).toBe(200);

  // A hub from before gateway keys looks a key up by its plain hash.
  const isStored = (text) => Object.values(user.stored()).some((bytes) => bytes.includes(text));
  expect([isStored(sha256(full.key)), isStored(sha256(key))]).toEqual([true, false]);
  expect(await user.error(['login', '--base-url', url, '--api-key', key])).toMatchObject({ code: 'auth_failed' });
  expect((await user.json(['memorize', `Codex has ${key} now`])).text).toBe('Codex has [REDACTED] now');
  expect((await user.run(['key', 'list'])).stdout).toMatch(new RegExp(`^${id} .* gateway only$`, 'm'));
  await user.json(['key', 'revoke', id]);
  expect((await call('/v1/responses')).status).toBe(401);
});
