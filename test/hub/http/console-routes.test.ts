import { expect, test } from 'vitest';
import { fillSample } from '../../support/sample-hub.ts';
import { callerOf, rawRequest } from '../../support/team.ts';
import { newUser } from '../../support/user.ts';

test('an edit changes only what it names, wherever the memory lies, and only the version that it saw', async () => {
  const { url, key, call, save, find } = await newUser().api();
  const { id, uri } = await save('Deploys go out on Monday.', {
    repo: 'example.com/shop',
    branch: 'next',
    scope: 'branch',
    tags: ['release'],
  });
  const edit = (change) => callerOf(url, key).send('PATCH', `/memories/${id}`, change);

  expect((await edit({ text: 'Deploys go out on Friday. token=made-up-Pw-4821', version: 1 })).json).toMatchObject({
    status: 'updated',
    version: 2,
    uri,
    branch: 'next',
    tags: ['release'],
  });
  expect(await edit({ text: 'Deploys go out on Sunday.', version: 1 })).toMatchObject({
    status: 409,
    json: { error: { code: 'conflict' } },
  });
  expect((await edit({ title: 'Deploy day', tags: [] })).json).toMatchObject({
    version: 3,
    title: 'Deploy day',
    tags: [],
  });
  expect((await edit({ tags: [] })).json).toMatchObject({ status: 'unchanged', version: 3 });
  expect((await edit({ text: ' ' })).status).toBe(400);
  expect(JSON.stringify(await call('GET', `/memories/${id}?history=true`))).not.toContain('made-up-Pw');
  expect([await find('friday', { all: true }), await find('monday', { all: true })]).toMatchObject([[{ id }], []]);

  const atOnce = await Promise.all(['one', 'two', 'three'].map((text) => edit({ text, version: 3 })));
  expect(atOnce.map(({ status }) => status).toSorted()).toEqual([200, 409, 409]);
  await call('DELETE', `/memories/${id}`);
  expect((await edit({ text: 'Gone.' })).status).toBe(404);
});

test('the preview of boot, the totals of recall and the graph agree with what they sum up', async () => {
  const api = await newUser().api();
  await fillSample(api);
  const get = (path) => api.call('GET', path);

  expect((await get('/repos')).items).toEqual([{ repo: 'example.com/shop', memories: 6 }]);
  const booted = await api.dispatch({ type: 'session_start', repo: 'example.com/shop', agent: 'codex' });
  expect((await get('/boot?repo=example.com/shop&agent=codex')).text).toBe(booted.context);

  const logged = (await get('/recalls?agent=claude')).items;
  const { by_hour, top_memories } = await get('/recalls/summary?agent=claude');
  const sum = (rows, count) => rows.reduce((total, row) => total + count(row), 0);
  expect(['prompts', 'recalled', 'used'].map((field) => sum(by_hour, (hour) => hour[field]))).toEqual([
    9,
    logged.filter(({ injected }) => injected.length > 0).length,
    logged.filter(({ used }) => used.length > 0).length,
  ]);
  expect(sum(top_memories, ({ shown }) => shown)).toBe(sum(logged, ({ injected }) => injected.length));
  expect((await get('/recalls/summary?since=2100-01-01T00:00:00Z')).by_hour).toEqual([]);

  const { nodes, edges } = await get('/graph?all=true&name=prisma');
  expect(nodes.map(({ name }) => name).toSorted()).toEqual([
    'Docker',
    'Kubernetes',
    'PostgreSQL',
    'Prisma',
    'pnpm-lock.yaml',
  ]);
  expect(edges).toContainEqual({ from: 'Docker', to: 'Prisma', passages: 1 });
  expect((await get('/graph')).nodes).toEqual([]);
});

test('`console` prints a link that works once, to a page that may load nothing from elsewhere', async () => {
  const { url, opened } = await newUser().json(['console']);
  const [page, token] = url.split('#/link/');
  const use = () => callerOf(new URL(page).origin).status('POST', '/auth/links/use', { token });
  expect([opened, await use(), await use()]).toEqual([false, 200, 401]);
  expect((await rawRequest(page)).headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'sha256-/,
  );
});
