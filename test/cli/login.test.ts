// HTTP calls stand in for the person at the console.
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import * as openid from 'openid-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { keyByBrowser } from '../../src/client/sign-in/by-browser.ts';
import { describeWith, testFrom } from '../support/programs.ts';
import { answer, deadAddress, hangUp, mockServer, passTo } from '../support/servers.ts';
import { onTerminal } from '../support/terminal.ts';
import { eventually, lastingUser, newUser, write } from '../support/user.ts';

const CREDENTIALS = '.memhub/credentials.json';
const USER_CODE = /\b[A-Z]{4}-[A-Z]{4}\b/;
const owner = lastingUser();
let hub, memberKey;

beforeAll(async () => {
  hub = await owner.api();
  await hub.call('POST', '/users', { name: 'member' });
  memberKey = (await hub.call('POST', '/keys', { user: 'member' })).api_key;
});
afterAll(() => owner.close());

const asMember = (method, path, body) => hub.call(method, path, body, { authorization: `Bearer ${memberKey}` });
const statusFor = async (key) =>
  (await hub.send('GET', '/auth/me', undefined, { authorization: `Bearer ${key}` })).status;
const decide = (code, approve) => asMember('POST', `/auth/devices/${code}`, { approve });
const printed = (child, pattern) => eventually(() => pattern.exec(child.output.stderr)[0]);
const startLogin = (user, ...words) => user.begin(['login', '--json', ...words]);

/** What the hub hands the console's page. */
async function requestAt(url) {
  const redirect = await fetch(url, { redirect: 'manual' });
  return Object.fromEntries(new URLSearchParams(redirect.headers.get('location').split('?')[1]));
}

async function approvedAddress(url) {
  const { state, ...request } = await requestAt(url);
  const { code } = await asMember('POST', '/auth/authorizations', request);
  return `${request.redirect_uri}?${new URLSearchParams({ code, state })}`;
}

/** A program that notes its arguments, and then stays, as a browser does. */
function fakeBrowser(user, name) {
  const script = `#!/bin/sh\nprintf '%s\\n' "$@" > "$HOME/opened"\nwhile [ -d "$HOME" ]; do sleep 0.2; done\n`;
  return write(`${user.bin}/${name}`, script, 0o755);
}

function signedInUser(options) {
  const user = newUser(options);
  user.write(CREDENTIALS, { base_url: hub.url, api_key: hub.key });
  return user;
}

/** A hub that answers the polls for a token with these handlers, and then with the last one. */
async function deviceHub(polls, fields = {}) {
  const codes = { device_code: 'd', user_code: 'BCDF-GHJK', verification_uri: 'x', expires_in: 60, interval: 0.05 };
  const routes = {
    '/oauth/device_authorization': () => answer(200, JSON.stringify({ ...codes, ...fields })),
    '/oauth/token': () => (polls.length > 1 ? polls.shift() : polls[0]),
  };
  return mockServer((request, response) => (routes[request.url]?.() ?? passTo(hub.url))(request, response));
}
const refusal = (error) => answer(400, JSON.stringify({ error }));

test('a browser signs in past stray requests, and logout revokes that key', async () => {
  const user = newUser();
  user.env.BROWSER = `not-installed:"${fakeBrowser(user, 'my browser')}" --new-tab=%s $HOME`;
  const login = startLogin(user, '--base-url', hub.url);
  const url = await printed(login, /http:\S+authorize\S+/);
  await eventually(() => expect(user.read('opened')).toBe(`--new-tab=${url}\n$HOME\n`));

  const callback = await approvedAddress(url);
  for (const stray of ['/favicon.ico', '/callback', '/callback?error=access_denied', `${callback}x`])
    expect((await fetch(new URL(stray, callback))).status).toBe(404);
  expect(await (await fetch(callback)).text()).toContain('You are signed in');
  const { code, stdout, stderr } = await login.done;
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { verified: true, user: { name: 'member' } }]);
  const { api_key } = user.readJson(CREDENTIALS);
  expect(stdout + stderr).not.toContain(api_key);
  expect((await asMember('GET', '/keys')).items[0].name).toBe(`memhub on ${hostname()}`);

  // Saving the same key again, as setup does, keeps what is known about it.
  await user.json(['login', '--api-key', api_key]);
  expect(await user.json(['auth', 'logout'])).toMatchObject({ removed: true, revoked: true });
  expect(await statusFor(api_key)).toBe(401);
  expect(user.readJson(CREDENTIALS)).toEqual({ base_url: hub.url });
});

test.each([
  ['error=access_denied', 'refused in the browser'],
  ['code=unknown', 'invalid_grant'],
])('a callback with %s keeps the saved key', async (query, message) => {
  const user = signedInUser({ env: { DISPLAY: ':9', SSH_CONNECTION: 'a' } });
  fakeBrowser(user, 'xdg-open');
  const login = startLogin(user, '--browser');
  const { redirect_uri, state } = await requestAt(await printed(login, /http:\S+/));
  expect(await (await fetch(`${redirect_uri}?${query}&state=${state}`)).text()).toContain('You are not signed in');
  expect(JSON.parse((await login.done).stdout).error.message).toContain(message);
  expect(user.readJson(CREDENTIALS).api_key).toBe(hub.key);
  expect(existsSync(user.path('opened'))).toBe(false);
});

test('a sign-in that nobody finishes ends, and frees its port', async () => {
  let shown;
  const waiting = keyByBrowser({ url: hub.url, timeoutMs: 1000 }, (url) => (shown = new URL(url)), 10);
  await expect(waiting).rejects.toThrow('not approved in time');
  await expect(fetch(shown.searchParams.get('redirect_uri'))).rejects.toThrow('fetch failed');
});

testFrom(
  'ci',
  'a device code signs in through a proxy; a refused one keeps that key; a pasted key is never revoked',
  async () => {
    const forward = passTo(hub.url);
    const proxy = await mockServer((request, response) => {
      request.headers.host = new URL(hub.url).host;
      forward(request, response);
    });
    const user = newUser({ env: { HTTP_PROXY: proxy.url } });
    const first = startLogin(user, '--device', '--base-url', 'http://hub.test');
    await decide(await printed(first, USER_CODE), true);
    expect(JSON.parse((await first.done).stdout)).toMatchObject({ verified: true, user: { name: 'member' } });
    const saved = user.readJson(CREDENTIALS);

    const second = startLogin(user, '--device');
    await decide(await printed(second, USER_CODE), false);
    expect(await second.done).toMatchObject({ code: 1, stdout: expect.stringContaining('refused in the browser') });
    expect(user.readJson(CREDENTIALS)).toEqual(saved);

    user.write(CREDENTIALS, { ...saved, api_key: memberKey });
    expect(await user.json(['auth', 'logout'])).toMatchObject({ removed: true, revoked: false });
    user.write(CREDENTIALS, saved);
    expect(await user.json(['auth', 'logout', '--no-revoke'])).toMatchObject({ removed: true, revoked: false });
    user.write(CREDENTIALS, { ...saved, base_url: await deadAddress() });
    expect(await user.run(['auth', 'logout'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('not be revoked'),
    });
    expect([await statusFor(memberKey), await statusFor(saved.api_key)]).toEqual([200, 200]);
  },
);

testFrom('ci', 'polling slows down when told to or cut off, and ends when the code expires', async () => {
  const pending = refusal('authorization_pending');
  const granted = answer(200, JSON.stringify({ access_token: memberKey }));
  const outcomeOf = async (polls, fields) => {
    const mock = await deviceHub(polls, fields);
    const { stdout } = await startLogin(newUser(), '--device', '--base-url', mock.url).done;
    return { ...JSON.parse(stdout), polls: mock.requests.filter(({ url }) => url === '/oauth/token').length };
  };
  const [slowed, cut, expired, overdue] = await Promise.all([
    // At the first pace, there would be dozens of polls before the code's end.
    outcomeOf([refusal('slow_down'), pending], { expires_in: 4 }),
    outcomeOf([pending, hangUp, granted]),
    outcomeOf([refusal('expired_token')]),
    outcomeOf([pending], { expires_in: 0.2 }),
  ]);
  expect(slowed.polls).toBeLessThanOrEqual(2);
  expect(cut).toMatchObject({ verified: true, polls: 3 });
  for (const { error } of [slowed, expired, overdue]) expect(error.message).toContain('not approved in time');
});

test('a redirect is not followed', async () => {
  const elsewhere = await mockServer(answer(200, JSON.stringify({ access_token: memberKey })));
  const mock = await deviceHub([(_, response) => response.writeHead(307, { location: elsewhere.url }).end()]);
  expect((await newUser().error(['login', '--device', '--base-url', mock.url])).code).toBe('bad_reply');
  expect(elsewhere.requests).toEqual([]);
});

test('without a terminal, login waits for nobody unless it is asked to', async () => {
  const user = newUser({ env: { DISPLAY: ':9', MEMHUB_BASE_URL: hub.url } });
  fakeBrowser(user, 'xdg-open');
  expect((await user.error(['login'], { code: 2, input: null })).hint).toContain('--device');
  expect((await user.error(['login', '--device', '--api-key', 'k'], { code: 2 })).code).toBe('usage');
  await user.json(['login'], { env: { BROWSER: 'xdg-open', MEMHUB_API_KEY: memberKey } });
  expect(user.readJson(CREDENTIALS).api_key).toBe(memberKey);
  expect(existsSync(user.path('opened'))).toBe(false);
});

test("another OAuth client gets a key in both ways, from the hub's metadata alone", async () => {
  const options = { algorithm: 'oauth2', execute: [openid.allowInsecureRequests] } as const;
  const config = await openid.discovery(new URL(hub.url), 'memhub-cli', undefined, openid.None(), options);
  const [pkceCodeVerifier, state] = [openid.randomPKCECodeVerifier(), openid.randomState()];
  const url = openid.buildAuthorizationUrl(config, {
    redirect_uri: 'http://127.0.0.1:9/callback',
    code_challenge: await openid.calculatePKCECodeChallenge(pkceCodeVerifier),
    code_challenge_method: 'S256',
    state,
  });
  const callback = new URL(await approvedAddress(url));
  const exchange = () => openid.authorizationCodeGrant(config, callback, { pkceCodeVerifier, expectedState: state });
  expect(await statusFor((await exchange()).access_token)).toBe(200);
  await expect(exchange()).rejects.toMatchObject({ error: 'invalid_grant' });

  const device = await openid.initiateDeviceAuthorization(config, {});
  await decide(device.user_code, true);
  expect(await statusFor((await openid.pollDeviceAuthorizationGrant(config, device)).access_token)).toBe(200);
});

describeWith(['tmux'], 'on a terminal', () => {
  test('a desktop opens its browser, and Ctrl-C keeps the saved key', async () => {
    const user = signedInUser({ env: { DISPLAY: ':9' } });
    fakeBrowser(user, 'xdg-open');
    const terminal = await onTerminal(user, 'login');
    await eventually(() => expect(user.read('opened')).toContain(`${hub.url}/oauth/authorize?`));
    await terminal.answer('Waiting', 'C-c');
    await eventually(() => expect(user.processes().join()).not.toContain('login'));
    expect(user.readJson(CREDENTIALS).api_key).toBe(hub.key);
  });

  test('with no browser it shows a code', async () => {
    const terminal = await onTerminal(newUser(), `login --base-url ${hub.url}`);
    await decide(USER_CODE.exec(await terminal.shows(USER_CODE))[0], true);
    expect(await terminal.exits(0)).toContain(`Signed in to ${hub.url} as member`);
  });

  test('a pasted key is not shown', async () => {
    const user = newUser();
    const terminal = await onTerminal(user, `login --with-api-key --base-url ${hub.url}`);
    await terminal.answer('API key (hidden)', memberKey, 'Enter');
    expect(await terminal.exits(0)).not.toContain(memberKey);
    expect(user.readJson(CREDENTIALS).api_key).toBe(memberKey);
  });
});
