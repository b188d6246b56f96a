import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HARMLESS_TOOLS } from '../../src/agents/edits/guidance.ts';
import { connect } from '../support/mcp-client.ts';
import { testFrom } from '../support/programs.ts';
import { deadAddress } from '../support/servers.ts';
import { newUser, write } from '../support/user.ts';

test('the official client lists the tools, and calls those for memories', async () => {
  const user = newUser();
  await user.repo('.', 'git@example.com:acme/shop.git');
  const { client, call } = await connect(user);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).toSorted()).toEqual([...HARMLESS_TOOLS, 'forget'].toSorted());
  // English takes about four bytes a token, so even at three this is under 2,000.
  expect(
    JSON.stringify(tools)
      .match(/"description":".*?"[,}]/g)
      .join('').length,
  ).toBeLessThan(6000);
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

test('the official client calls every tool for knowledge', async () => {
  const user = newUser();
  await user.repo('.');
  write(join(user.cwd, 'docs/cache.md'), '# Cache\n\nThe checkout service uses Redis.');
  await user.json(['memorize', '--uri', 'skill://release', '-t', 'When releasing', 'Tag, then push.']);
  const { client, call } = await connect(user);
  const old = await call('memorize', { text: 'Redis keeps carts for 1 hour' });
  const { uri } = await call('memorize', { text: 'Redis keeps carts for 2 hours', supersedes: old.uri });
  const calls = [
    ['ingest', { path: 'docs' }, { created: 1, files: [{ uri: 'repo://docs/cache.md' }] }],
    ['ingest', { text: 'We chose Redis for its expiry.', archive: true }, { created: 1, origin: 'archive' }],
    ['query', { question: 'how long are carts kept?' }, { mode: 'extractive', sources: [{ uri }] }],
    ['query', { question: 'where is the zeppelin?' }, { sources: [] }],
    ['entity', { name: 'redis' }, { total: 3 }],
    ['relations', { name: 'redis' }, { relations: [{ type: 'uses' }] }],
    ['stats', {}, { total_nodes: 5, superseded: 1 }],
    ['review', {}, { items: [{ uri }] }],
    ['review_mark', { uri, rating: 'easy' }, { reviews: 1 }],
    ['synthesize', { topic: 'redis' }, { sources: { length: 3 } }],
    ['topics', {}, { items: [{ name: 'Redis' }] }],
    ['daily', {}, { documents: { total: 2 } }],
    ['gaps', {}, { items: [{ query: 'where is the zeppelin?' }] }],
    ['feedback', { uri, signal: 'positive' }, { votes: 1 }],
    ['skill', {}, { items: [{ name: 'release', description: 'When releasing' }] }],
    ['skill', { name: 'release' }, { text: 'Tag, then push.' }],
  ];
  for (const [name, input, expected] of calls) expect(await call(name, input), name).toMatchObject(expected);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual([
    'memorize',
    'search',
    'get',
    'history',
    'forget',
    'handoff',
    'status',
    ...new Set(calls.map(([name]) => name)),
  ]);
});

test("ingest reads nothing for an agent but the project's own files", async () => {
  const user = newUser();
  await user.repo('.');
  const outside = user.write('private.md', 'private');
  symlinkSync(outside, join(user.cwd, 'link.md'));
  write(join(user.cwd, '.gitignore'), 'local/');
  write(join(user.cwd, 'local/notes.md'), 'private');
  const { call } = await connect(user);
  for (const path of [outside, '..', 'link.md', 'local', 'local/notes.md', '.git', '.git/config'])
    expect(await call('ingest', { path }), path).toMatchObject({ error: { code: 'forbidden' } });
});

test('with the hub away, a save is queued and a search says why it failed', async () => {
  const { call } = await connect(newUser({ env: { MEMHUB_BASE_URL: await deadAddress() } }));
  expect(await call('memorize', { text: 'later' })).toMatchObject({ status: 'queued' });
  expect(await call('search', { query: 'later' })).toMatchObject({ ok: false, error: { code: 'server_unreachable' } });
});

testFrom('ci', 'the server exits when stdin closes, 20 times over, and leaves nothing', async () => {
  const user = newUser({ spawn: true });
  const results = await Promise.all(Array.from({ length: 20 }, () => user.run(['mcp'])));
  expect(results).toEqual(Array.from({ length: 20 }, () => ({ code: 0, stdout: '', stderr: '' })));
  expect(user.processes()).toEqual([]);
});

test('a correction by URI reaches the memory in its own scope, and masking is reported', async () => {
  const user = newUser();
  const { uri } = await user.json(['memorize', 'Always sign commits', '--scope', 'global']);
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
