import { once } from 'node:events';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { describeOnBothDrivers } from '../../support/programs.ts';
import { eventually, newUser } from '../../support/user.ts';

const connect = (url, key) =>
  new WebSocket(`${url.replace('http', 'ws')}/api/runtime/gateway`, { headers: { authorization: `Bearer ${key}` } });

describeOnBothDrivers('the HTTP API', { from: 'slow' }, (options) => {
  test('every route in the OpenAPI document exists', async () => {
    const { call, send } = await newUser(options).api();
    const { paths, openapi } = await call('GET', '/openapi.json');
    expect(openapi).toBe('3.1.0');
    expect(paths['/api/memories'].post.requestBody.content['application/json'].schema.required).toEqual(['text']);
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{\w+\}/g, 'x')]),
    );
    expect(routes.length).toBeGreaterThan(20);

    for (const [method, path] of [...routes, ['GET', '/api/openapi.json']]) {
      const reply = await send(method, path.slice('/api'.length));
      expect(reply.status, path).toBeLessThan(500);
      expect(await reply.text()).not.toContain('There is no route');
    }
  });

  test('bad input gets an error that names the cause', async () => {
    const { url, key, send } = await newUser(options).api();
    const failure = async (reply) => [reply.status, (await reply.json()).error.message];
    const post = (body) =>
      fetch(`${url}/api/memories`, { method: 'POST', headers: { authorization: `Bearer ${key}` }, body });
    expect(await failure(await post('{"text":'))).toEqual([400, 'The request body is not valid JSON in UTF-8.']);
    expect(await failure(await post('[]'))).toEqual([400, 'The request body must be a JSON object.']);
    expect(await failure(await post('{"text":" "}'))).toEqual([400, 'text: is empty']);
    expect(await failure(await post('{"text":"x","uri":"no scheme"}'))).toEqual([
      400,
      expect.stringContaining('uri: must look like'),
    ]);
    expect(await failure(await post('{"text":"x","kb":"nope"}'))).toEqual([404, 'No knowledge base is called "nope".']);
    expect(await failure(await send('GET', '/memories?cursor=x'))).toEqual([400, expect.stringContaining('cursor')]);
    expect(await failure(await send('POST', '/hub/stop'))).toEqual([403, expect.any(String)]);
    for (let n = 0; n < 3; n++)
      expect(await failure(await post(' '.repeat(11 * 2 ** 20)))).toEqual([413, expect.stringContaining('10 MB')]);
  });

  test('a repeated idempotency key is applied once, even after later edits', async () => {
    const { call, save } = await newUser(options).api();
    const first = () => call('POST', '/memories', { text: 'one', uri: 'note://x' }, { 'idempotency-key': 'k' });
    await first();
    await save('two', { uri: 'note://x' });
    expect(await first()).toMatchObject({ text: 'two', version: 2 });
  });

  test('a node is online while its connection lasts, and revoking the key ends both', async () => {
    const user = newUser(options);
    const { url, key, call, flags } = await user.api();
    expect((await once(connect(url, 'wrong'), 'error'))[0].message).toContain('401');

    const socket = connect(url, key);
    const exchange = async (message) => (
      socket.send(JSON.stringify(message)),
      JSON.parse((await once(socket, 'message'))[0])
    );
    await once(socket, 'open');
    socket.send('not json');
    const { session_id } = await exchange({
      type: 'hello',
      node_key: 'n1',
      name: 'box',
      platform: 'linux',
      version: '1.0.0',
    });
    expect(await exchange({ type: 'heartbeat' })).toEqual({ type: 'heartbeat_ack' });
    expect((await call('GET', '/runtime/nodes')).items).toMatchObject([{ node_key: 'n1', status: 'online' }]);

    const [listed] = (await user.json(['key', 'list'])).items;
    expect(JSON.stringify(listed)).not.toContain(key);
    const closed = once(socket, 'close');
    await user.json(['key', 'revoke', listed.id]);
    expect(await user.error(['list', ...flags])).toMatchObject({
      code: 'auth_failed',
      message: expect.stringMatching(/^HTTP 401: /),
    });
    await closed;
    await eventually(async () =>
      expect((await user.json(['request', 'GET', '/api/runtime/sessions'])).items).toMatchObject([
        { id: session_id, status: 'closed' },
      ]),
    );
    expect((await user.json(['request', 'GET', 'runtime/nodes'])).items[0].status).toBe('offline');
  });
});
