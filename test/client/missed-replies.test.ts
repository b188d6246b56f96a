import { expect, onTestFinished, test, vi } from 'vitest';
import { mockServer, passTo } from '../support/servers.ts';
import { newUser } from '../support/user.ts';

/** A user whose hub does the work at once, but whose replies can be held back past the hook's limit. */
async function userOfSlowHub() {
  const api = await newUser().api();
  const hub = { isSlow: false, ...api };
  const { url } = await mockServer((request, response) => {
    if (hub.isSlow) response.write = response.end = () => true;
    passTo(api.url)(request, response);
  });
  const user = newUser({ env: { MEMHUB_BASE_URL: url, MEMHUB_API_KEY: api.key } });
  const send = async (event) => {
    const env = hub.isSlow ? { MEMHUB_HOOK_TIMEOUT_MS: '600' } : {};
    const argv = ['hook', 'run', '--event', JSON.stringify({ session_id: 'one', ...event })];
    return (await user.json(argv, { env })).context ?? '';
  };
  return { hub, user, send };
}

test('boot that came too late for the start of a session comes with its next prompt, once', async () => {
  const { hub, send } = await userOfSlowHub();
  await hub.save('Answer briefly.', { uri: 'preferences://user' });
  hub.isSlow = true;
  expect(await send({ type: 'session_start' })).toBe('');
  // This one finds the hooks backing off, and never asks.
  expect(await send({ type: 'session_start', session_id: 'two' })).toBe('');
  hub.isSlow = false;
  for (const session_id of ['one', 'two']) {
    expect(await send({ type: 'prompt', prompt: 'hello', session_id })).toContain('Answer briefly.');
    expect(await send({ type: 'prompt', prompt: 'hello', session_id })).toBe('');
  }
});

test('a memory whose reply was lost does not count as shown', async () => {
  const { hub, user, send } = await userOfSlowHub();
  const { uri } = await hub.save('Refund webhooks need an idempotency key');
  const event = { type: 'prompt', prompt: 'why do refund webhooks need idempotency?' };
  hub.isSlow = true;
  expect(await send(event)).toBe('');
  hub.isSlow = false;
  await user.json(['list']);
  expect([await send(event), await send(event)]).toEqual([expect.stringContaining(uri), '']);
});

test('a revoked key is told as one, even after an outage was told', async () => {
  const { hub, user } = await userOfSlowHub();
  const { id, api_key } = await hub.call('POST', '/keys', {});
  const event = JSON.stringify({ type: 'prompt', prompt: 'hello', session_id: 'one' });
  const notice = async (env) =>
    (await user.json(['hook', 'run', '--event', event], { env: { MEMHUB_API_KEY: api_key, ...env } })).notice;
  hub.isSlow = true;
  expect(await notice({ MEMHUB_HOOK_TIMEOUT_MS: '600' })).toContain('until the hub is back');
  hub.isSlow = false;
  await hub.call('DELETE', `/keys/${id}`);
  // The backoff ends.
  vi.setSystemTime(Date.now() + 61_000);
  onTestFinished(() => vi.useRealTimers());
  expect(await notice()).toContain('until you sign in again with `memhub login`');
  expect(await notice()).toBeUndefined();
});
