import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { testFrom, testOnSqlite } from '../../support/programs.ts';
import { serve } from '../../support/serving.ts';
import { callerOf, newTeam, rawRequest, tokenIn } from '../../support/team.ts';
import { newUser } from '../../support/user.ts';

const PASSWORD = 'correct horse 电池';

describe('signing in', () => {
  test('a new hub has no password, only a link for its first admin, which works once', async () => {
    const user = newUser();
    const first = await serve(user);
    const [anyone, token] = [callerOf(first.url), tokenIn(first.setup_url)];
    expect(await anyone.status('POST', '/auth/session', { name: 'owner', password: 'owner' })).toBe(401);
    expect(await anyone.call('POST', '/auth/links/read', { token })).toEqual({ purpose: 'first_admin', name: 'owner' });
    for (const password of [undefined, 'short'])
      expect(await anyone.status('POST', '/auth/links/use', { token, password })).toBe(400);
    const uses = [1, 2].map(() => anyone.status('POST', '/auth/links/use', { token, name: 'Ops', password: PASSWORD }));
    expect((await Promise.all(uses)).toSorted()).toEqual([200, 401]);

    const session = await anyone.call('POST', '/auth/session', { name: 'ops', password: PASSWORD });
    const browser = callerOf(first.url, session.token);
    expect((await browser.call('GET', '/auth/me')).user).toMatchObject({ name: 'Ops', role: 'admin' });
    expect((await browser.call('GET', '/keys')).items).toEqual([]);
    await browser.call('DELETE', '/auth/session');
    expect(await browser.status('GET', '/auth/me')).toBe(401);

    const { stderr } = await first.stop();
    for (const kept of [stderr, ...Object.values(user.stored(user.home))])
      for (const secret of [PASSWORD, token, session.token]) expect(kept.includes(secret)).toBe(false);
    expect((await serve(user)).setup_url).toBeUndefined();
  });

  testFrom('ci', 'a new password ends other sessions and links, and guessing is cut off', async () => {
    const { url, admin, one, two } = await newTeam();
    const anyone = callerOf(url);
    const use = (link) => anyone.send('POST', '/auth/links/use', { token: tokenIn(link.url), password: PASSWORD });
    const again = await admin.call('POST', '/users/one/reset', {});
    expect((await use(one)).status).toBe(401);
    const [browser] = [callerOf(url, (await use(again)).json.token), await use(two)];
    const link = await one.call('POST', '/auth/links', {});

    expect(await one.status('POST', '/auth/password', { current: 'wrong', password: `${PASSWORD}!` })).toBe(403);
    await one.call('POST', '/auth/password', { current: PASSWORD, password: `${PASSWORD}!` });
    expect([await browser.status('GET', '/auth/me'), (await use(link)).status]).toEqual([401, 401]);

    const signIn = (name, password) => anyone.send('POST', '/auth/session', { name, password });
    const guesses = await Promise.all(
      Array.from({ length: 12 }, (_, n) => signIn(n % 2 ? 'TWO' : two.id, `guess ${n}`)),
    );
    expect(guesses.map(({ status }) => status).toSorted()).toEqual([...Array(10).fill(401), 429, 429]);
    const locked = await signIn('two', PASSWORD);
    expect([locked.status, Number(locked.headers['retry-after']) > 800]).toEqual([429, true]);
    expect((await signIn('one', `${PASSWORD}!`)).status).toBe(200);
    expect((await signIn('nobody', PASSWORD)).text).toBe(guesses.find(({ status }) => status === 401).text);
  });

  test('a code gives one key, to whoever asked for it', async () => {
    const { url, one } = await newTeam();
    async function post(path, form) {
      const body = new URLSearchParams({ client_id: 'memhub-cli', ...form }).toString();
      return JSON.parse((await rawRequest(`${url}/oauth/${path}`, { method: 'POST', body })).text);
    }
    const code_verifier = 'v'.repeat(43);
    const asked = {
      redirect_uri: 'http://127.0.0.1:1/callback',
      code_challenge: createHash('sha256').update(code_verifier).digest('base64url'),
    };
    const newCode = () => one.call('POST', '/auth/authorizations', asked);
    const exchange = (form) => post('token', { grant_type: 'authorization_code', ...asked, code_verifier, ...form });
    for (const wrong of [{ code_verifier: 'other' }, { redirect_uri: 'http://127.0.0.1:2/callback' }])
      expect(await exchange({ ...(await newCode()), ...wrong })).toEqual({ error: 'invalid_grant' });
    const code = await newCode();
    expect((await callerOf(url, (await exchange(code)).access_token).call('GET', '/auth/me')).user.name).toBe('one');
    expect(await exchange(code)).toEqual({ error: 'invalid_grant' });
    expect(
      await one.status('POST', '/auth/authorizations', { ...asked, redirect_uri: 'http://127.0.0.1:1@example.com/' }),
    ).toBe(400);

    const poll = ({ device_code }) =>
      post('token', { grant_type: 'urn:ietf:params:oauth:grant-type:device_code', device_code });
    const [approved, denied] = [
      await post('device_authorization', { key_name: 'box' }),
      await post('device_authorization'),
    ];
    expect(approved).toMatchObject({ user_code: expect.stringMatching(/^[A-Z]{4}-[A-Z]{4}$/), expires_in: 600 });
    expect(await poll(approved)).toEqual({ error: 'authorization_pending' });
    await one.call('POST', `/auth/devices/${approved.user_code.toLowerCase().replace('-', '')}`, { approve: true });
    await one.call('POST', `/auth/devices/${denied.user_code}`, { approve: false });
    expect((await callerOf(url, (await poll(approved)).access_token).call('GET', '/auth/me')).key.name).toBe('box');
    expect([await poll(approved), await poll(denied)]).toEqual([
      { error: 'invalid_grant' },
      { error: 'access_denied' },
    ]);
    const tries = [];
    for (let count = 0; count < 11; count++) tries.push(await one.status('GET', '/auth/devices/BBBB-BBBB'));
    expect(tries).toEqual([...Array(10).fill(404), 429]);
  });
});

testOnSqlite(
  'the local hub answers no other origin and no other name; a served one needs public_url for a name',
  async () => {
    const { user, url, admin } = await newTeam();
    const status = (headers) => admin.status('GET', '/auth/me', undefined, headers);
    for (const origin of ['http://127.0.0.1:1', 'https://example.com', 'null'])
      expect(await status({ origin }), origin).toBe(403);
    expect([
      await status({ origin: url }),
      await status({ host: 'localhost:1' }),
      await status({ host: 'hub.test' }),
    ]).toEqual([200, 200, 403]);
    await user.json(['hub', 'stop']);

    const behindProxy = { host: 'hub.test', origin: 'https://hub.test', authorization: `Bearer ${admin.key}` };
    const statuses = ({ url: address }) =>
      Promise.all(
        ['/api/auth/me', '/console'].map(
          async (path) => (await rawRequest(address + path, { headers: behindProxy })).status,
        ),
      );
    const plain = await serve(user);
    expect(await statuses(plain)).toEqual([200, 403]);
    await plain.stop();
    const named = await serve(user, [], { env: { MEMHUB_PUBLIC_URL: 'https://hub.test/memory' } });
    expect([await statuses(named), named.setup_url]).toEqual([
      [200, 200],
      expect.stringContaining('https://hub.test/memory/console#'),
    ]);
  },
);
