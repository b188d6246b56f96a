import { statSync } from 'node:fs';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { testFrom } from '../support/programs.ts';
import { answer, deadAddress, mockServer, passTo } from '../support/servers.ts';
import { newUser } from '../support/user.ts';

test('login saves a good key, keeps it over a refused one, and logout removes only the key', async () => {
  const { url, key } = await newUser().api();
  const user = newUser();
  user.write('.memhub/credentials.json', '{ "note": "mine" }');
  expect(
    await user.json(['login', '--base-url', `${url}/api/`, '--with-api-key'], { input: `${key}\r\n` }),
  ).toMatchObject({ verified: true });
  expect(statSync(user.path('.memhub/credentials.json')).mode & 0o777).toBe(0o600);
  expect((await user.error(['login', '--with-api-key'], { input: 'wrong' })).message).toMatch(/^HTTP 401: /);
  expect(await user.json(['me'])).toMatchObject({
    base_url: url,
    user: { name: 'owner' },
    key: { source: 'credentials' },
  });
  expect(
    (await user.json(['auth', 'status', '--api-token', key], { env: { MEMHUB_API_KEY: 'wrong' } })).key.source,
  ).toBe('flag');

  const linked = user.read(`${user.store}/store.toml`);
  expect(linked).toMatch(/^\[identity]\nlocal_tenant = ".+"\nlinked_at = ".+"\nlinked_account = ".+"\n$/);
  await user.json(['auth', 'logout']);
  expect(user.read(`${user.store}/store.toml`)).toBe(linked.replace(/linked_.*\n/g, ''));
  expect(user.readJson('.memhub/credentials.json')).toEqual({ note: 'mine', base_url: url });
  expect(await user.json(['me'], { code: 1 })).toMatchObject({
    key: { present: false },
    error: { code: 'auth_failed' },
  });
});

test('a saved key goes only to its own address, and an unchecked one is called unverified', async () => {
  const user = newUser();
  expect(await user.json(['login', '--base-url', await deadAddress(), '--api-key', 'saved-key'])).toMatchObject({
    verified: false,
  });
  const other = await mockServer(answer(503, ''));
  await user.error(['list', '--base-url', other.url]);
  await user.error(['list'], { env: { MEMHUB_BASE_URL: other.url } });
  await user.json(['install', '--base-url', other.url]);
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined, undefined]);
  expect(user.readJson('.memhub/credentials.json')).toEqual({ base_url: other.url });
});

test('a server that quotes the key back does not get it printed, and a redirect is not followed', async () => {
  const user = newUser();
  const elsewhere = await mockServer(answer(200, '{}'));
  const hub = await mockServer(
    answer(401, JSON.stringify({ error: { code: 'auth_failed', message: 'bad key opaque-value' } })),
  );
  const list = ['list', '--base-url', hub.url, '--api-key', 'opaque-value'];
  expect((await user.error(list)).message).toBe('HTTP 401: bad key [REDACTED]');
  hub.handle = (_, response) => response.writeHead(307, { location: elsewhere.url }).end();
  expect((await user.error(list)).message).toMatch(/^HTTP 307: /);
  expect(elsewhere.requests).toEqual([]);
});

testFrom('ci', 'HTTP_PROXY carries requests and the gateway to a remote hub, and never those to loopback', async () => {
  const { url, key } = await newUser().api();
  const proxy = await mockServer(passTo(url));
  const toHub = (socket) =>
    socket.on('error', () => {}).pipe(connect(new URL(url).port, '127.0.0.1').on('error', () => socket.destroy()));
  proxy.server.on('connect', (_, socket) => socket.write('HTTP/1.1 200 OK\r\n\r\n', () => toHub(socket).pipe(socket)));
  const user = newUser({ env: { HTTP_PROXY: proxy.url } });

  await user.json(['memorize', 'direct']);
  await user.json(['list', '--base-url', url, '--api-key', key]);
  expect(proxy.requests).toEqual([]);
  const { runtime } = await user.json(['setup', '--yes', '--base-url', 'http://hub.invalid', '--api-key', key]);
  expect(proxy.requests[0].url).toBe('http://hub.invalid/api/auth/me');
  expect(runtime.gateway).toMatchObject({ connected: true });
});

test('the local hub works with a key that is left over from another hub, but not with a wrong --api-key', async () => {
  const user = newUser({ env: { MEMHUB_API_KEY: 'mh_from_another_hub' } });
  expect((await user.json(['memorize', 'Deploys need the blue runner'])).status).toBe('created');
  expect((await user.json(['runtime', 'start', '--no-startup'])).gateway.connected).toBe(true);
  expect((await user.error(['list', '--api-key', 'mh_wrong'])).code).toBe('auth_failed');
});

test('setup saves --store, for commands and for hooks, until another is given', async () => {
  const user = newUser();
  await user.json(['setup', '--yes', '--agent', 'claude', '--no-startup', '--store', '../elsewhere']);
  const { uri } = await user.json(['memorize', 'Refund webhooks need an idempotency key']);
  expect(await user.uris('refund', { env: { MEMHUB_STORE: `${user.dir}/elsewhere` } })).toEqual([uri]);
  expect(await user.recalled('why do refund webhooks need idempotency?')).toContain(uri);
  const { stderr } = await user.run(['install', '--agent', 'claude', '--store', user.store]);
  expect(stderr).toContain('stay behind');
  expect(await user.uris('refund')).toEqual([]);
});
