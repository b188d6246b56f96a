import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answer, mockServer } from '../support/servers.ts';
import { connectedUser, newUser } from '../support/user.ts';

const RELEASED = { version: '0.2.0', capabilities: ['memories', 'users'] };
const OLD = { version: '0.1.0', capabilities: ['memories'] };

/** A real hub that reports this health, and sends the version header only if `mock.header` is set. */
async function hubClaiming(health) {
  const { url, key } = await newUser().api();
  const mock = await mockServer(async (request, response) => {
    if (mock.header) response.setHeader('memhub-version', mock.header);
    if (request.url === '/api/health')
      return response.end(JSON.stringify({ ok: true, name: 'memhub', ...mock.health }));
    const body = Buffer.concat(await request.toArray());
    const headers = { authorization: `Bearer ${key}` };
    const reply = await fetch(url + request.url, { method: request.method, headers, body: body.length ? body : null });
    response.writeHead(reply.status).end(await reply.text());
  });
  const calls = () => mock.requests.splice(0).map((request) => `${request.method} ${request.url.split('?')[0]}`);
  return Object.assign(mock, { health, calls, env: { MEMHUB_BASE_URL: mock.url, MEMHUB_API_KEY: key } });
}

test('every command says once that the hub is too old, and sends it no write', async () => {
  const hub = await hubClaiming(OLD);
  const user = newUser({ env: hub.env });
  const { version } = await user.json(['--version']);
  for (const command of [
    'export --kb team',
    'key create --kb team',
    'key create --gateway-only',
    'user add ops',
    'rule list',
    'console',
    'sync',
    'login',
    'login --device',
    'doctor',
    'setup --yes --agent none',
  ]) {
    const { code, stdout, stderr } = await user.run(command.split(' '));
    const message = `memhub 0.1.0, which is too old for this memhub (${version})`;
    expect([code, (stdout + stderr).split(message).length - 1], command).toEqual([1, 1]);
    expect(stdout + stderr, command).toContain('run `memhub update` and restart the hub');
  }
  expect(hub.calls().filter((call) => !call.startsWith('GET'))).toEqual([]);
  expect(existsSync(user.path('.memhub/credentials.json'))).toBe(false);
});

test('a build from before the release is too old, though it has the same number', async () => {
  const hub = await hubClaiming({ ...RELEASED, capabilities: ['memories'] });
  const error = await newUser({ env: hub.env }).error(['list']);
  expect(error).toMatchObject({ code: 'wrong_hub', message: expect.stringContaining('early build of memhub 0.2.0') });
});

test('a save waits in the outbox until the hub is updated', async () => {
  const hub = await hubClaiming(OLD);
  const user = newUser({ env: hub.env });
  expect((await user.run(['memorize', 'staging is on port 6543'])).stdout).toMatch(/Queued.*too old.*memhub update/s);
  expect(await user.json(['drain'], { code: 1 })).toMatchObject({ remaining: 1, failed: 0 });
  hub.health = RELEASED;
  expect(await user.uris('staging')).toHaveLength(1);
});

test('the released hub works with no warning, and the header saves a read its second request', async () => {
  const hub = await hubClaiming(RELEASED);
  const user = newUser({ env: hub.env });
  expect(await user.run(['list'])).toMatchObject({ code: 0, stderr: '' });
  expect(hub.calls()).toEqual(['GET /api/memories', 'GET /api/health']);
  hub.header = '0.3.0';
  await user.json(['search', 'staging']);
  expect(hub.calls()).toEqual(['POST /api/search']);
});

test('a write is not sent while the version cannot be learnt', async () => {
  const hub = await mockServer(answer(502, 'Bad Gateway'));
  await newUser().error(['key', 'create', '--kb', 'team', '--base-url', hub.url]);
  expect(hub.requests.map(({ url }) => url)).toEqual(['/api/health']);
});

test('hooks go on recalling, and never ask for the version', async () => {
  const hub = await hubClaiming(RELEASED);
  const user = await connectedUser();
  await user.json(['runtime', 'stop']);
  await user.json(['memorize', 'staging DB is on port 6543'], { env: hub.env });
  hub.health = OLD;
  hub.calls();
  const reply = JSON.stringify(await user.prompt('which port is staging DB on?', { env: hub.env }));
  expect(reply).toContain('6543');
  expect(reply).not.toContain('too old');
  expect(hub.calls()).not.toContain('GET /api/health');
});
