import { expect, test } from 'vitest';
import { connect } from '../support/mcp-client.ts';
import { deadAddress } from '../support/servers.ts';
import { newUser } from '../support/user.ts';

test('the official client lists and calls every tool', async () => {
  const user = newUser();
  await user.repo('.', 'git@example.com:acme/shop.git');
  const { client, call } = await connect(user);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['memorize', 'search', 'get', 'forget', 'handoff', 'status']);
  expect(tools.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name)).toEqual(['forget']);
  expect((await user.json(['hub', 'status'])).running).toBe(false);

  const { uri, ...saved } = await call('memorize', { text: 'The zeppelin docks at noon', tags: ['air'] });
  expect(saved).toMatchObject({ status: 'created', scope: 'repo', origin: 'mcp:test-client' });
  const { query_id, results } = await call('search', { query: 'zeppelin' });
  expect(results).toMatchObject([{ uri }]);
  expect(await call('get', { uri, query_id })).toMatchObject({ text: 'The zeppelin docks at noon' });

  await user.git(user.cwd, 'checkout', '-q', '-b', 'later');
  expect(await call('handoff', { text: 'halfway' })).toMatchObject({ scope: 'branch', branch: 'later' });
  expect(await call('forget', { uri })).toMatchObject({ status: 'forgotten' });
  await user.json(['hub', 'stop']);
  expect(await call('status')).toMatchObject({ hub: 'local', repo: 'example.com/acme/shop', memories: 1 });
  expect(await client.callTool({ name: 'get', arguments: { uri } })).toMatchObject({ isError: true });
});

test('with the hub away, a save is queued and a search says why it failed', async () => {
  const { call } = await connect(newUser({ env: { MEMHUB_BASE_URL: await deadAddress() } }));
  expect(await call('memorize', { text: 'later' })).toMatchObject({ status: 'queued' });
  expect(await call('search', { query: 'later' })).toMatchObject({ ok: false, error: { code: 'server_unreachable' } });
});

test('the server exits when stdin closes, 20 times over, and leaves nothing', async () => {
  const user = newUser();
  const results = await Promise.all(Array.from({ length: 20 }, () => user.run(['mcp'])));
  expect(results).toEqual(Array.from({ length: 20 }, () => ({ code: 0, stdout: '', stderr: '' })));
  expect(user.processes()).toEqual([]);
});

test('a correction by URI reaches the memory in its own scope, and masking is reported', async () => {
  const user = newUser();
  const { uri } = await user.json(['memorize', 'Always sign commits']);
  await user.repo('.');
  const { call } = await connect(user);
  expect(await call('memorize', { uri, text: 'Never sign commits' })).toMatchObject({
    status: 'updated',
    scope: 'global',
  });
  expect(await user.json(['memorize', '--uri', uri, 'Sign them here'])).toMatchObject({
    scope: 'repo',
    notes: [expect.stringContaining('scope global')],
  });
  expect((await call('memorize', { text: 'password=swordfish' })).notes).toEqual([
    expect.stringContaining('[REDACTED]'),
  ]);
});
