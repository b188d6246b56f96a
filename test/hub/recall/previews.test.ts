// What the console's Boot, Recall, Graph and History pages ask of the hub.
import { expect, test } from 'vitest';
import { titleFrom } from '../../../src/hub/memory/history/titles.ts';
import { newHub } from '../../support/hub.ts';
import { SHOP } from '../../support/past-sessions.ts';

test("a session's start names its agent and place, and a preview from there is the hook's text", async () => {
  const { call, save, dispatch } = await newHub();
  await call('POST', '/handoffs', { text: 'Half of the refunds are migrated.', ...SHOP });
  await save('Every submodule is built with Bazel.', { repo: 'example.com/all', pinned: true });
  await save('Be brief. '.repeat(400), { uri: 'core://agent' });
  const start = { ...SHOP, agent: 'hermes', parents: ['example.com/all'], max_bytes: 3000 };
  await dispatch({ type: 'session_start', ...start });
  const { context } = await dispatch({ type: 'session_start', ...start });
  expect(context).toMatch(/Bazel.*Half of the refunds/s);

  expect((await call('GET', '/agents')).items).toMatchObject([{ name: 'hermes', prompts: 0 }]);
  expect(await call('GET', '/places')).toEqual({ starts: [start], branches: [SHOP] });
  expect((await call('GET', `/boot?${new URLSearchParams(start)}`)).text).toBe(context);
});

test('the log and its totals take the same filters, and an hour starts where the clock of the caller has it', async () => {
  const { call, save, dispatch, actor } = await newHub();
  await save('Redis listens on port 6380.', { title: 'Cache address' });
  const times = { '100% done': '18:15', 'Which port is Redis on?': '18:45', 检查签名算法: '19:15' };
  for (const [prompt, time] of Object.entries(times)) {
    await dispatch({ type: 'prompt', prompt });
    await call('GET', '/recalls');
    const created_at = `2026-03-04T${time}:00.000Z`;
    await actor.db.updateTable('recalls').set({ created_at }).where('prompt', '=', prompt).execute();
  }
  const hoursAt = async (offset) =>
    (await call('GET', `/recalls/summary?utc_offset=${offset}`)).by_hour.map(
      (row) => `${row.hour.slice(11)} ${row.prompts}`,
    );
  expect(await hoursAt(0)).toEqual(['18:00:00Z 2', '19:00:00Z 1']);
  for (const offset of [330, -210]) expect(await hoursAt(offset)).toEqual(['17:30:00Z 1', '18:30:00Z 2']);
  expect(await hoursAt(345)).toEqual(['18:15:00Z 2', '19:15:00Z 1']);

  const [done, redis, chinese] = Object.keys(times);
  for (const [filter, wanted] of [
    [{ since: '2026-03-05T00:00:00+05:30' }, [chinese, redis]],
    [{ query: 'REDIS which' }, [redis]],
    [{ query: 'cache' }, [redis]],
    [{ query: '签名' }, [chinese]],
    [{ query: '%' }, [done]],
  ]) {
    const [{ items }, { by_hour }] = await Promise.all(
      ['/recalls', '/recalls/summary'].map((path) => call('GET', `${path}?${new URLSearchParams(filter)}`)),
    );
    expect(items.map(({ prompt }) => prompt)).toEqual(wanted);
    expect(by_hour.reduce((sum, { prompts }) => sum + prompts, 0)).toBe(wanted.length);
  }
});

test('a plain word has a graph, and all of its memories', async () => {
  const { call, save } = await newHub();
  const rows = Array.from({ length: 130 }, (_, n) => ({ text: `Shop ${n} has varnish in front of Nginx.` }));
  await call('POST', '/import', { rows });
  await save('回调的签名要用原始请求体校验。');
  expect(await call('GET', '/graph?name=varnish')).toMatchObject({
    nodes: expect.arrayContaining([{ name: 'varnish', type: 'term', memories: 130 }]),
    edges: expect.arrayContaining([{ from: 'Nginx', to: 'varnish', passages: 130 }]),
  });
  const pages = await Promise.all(
    [0, 100].map((offset) => call('GET', `/entities?name=varnish&limit=100&offset=${offset}`)),
  );
  expect(new Set(pages.flatMap(({ memories }) => memories.map(({ id }) => id))).size).toBe(130);
  expect((await call('GET', '/graph?name=签名')).nodes).toContainEqual({ name: '签名', type: 'term', memories: 1 });
  expect((await call('GET', '/graph?name=haproxy')).nodes).toEqual([]);
});

test.each([
  ['/plan:review notes/mei/plans/2026-03-18-refunds.md twice', '/plan:review refunds.md twice'],
  ['@specs/scroll.md 有一个问题', 'scroll.md 有一个问题'],
  ['fix-wal-growth', 'fix wal growth'],
  ['To do:\\\n- lint', 'To do: - lint'],
  ['Compare src/app.ts with https://example.com/a/b/c.html and/or /api/v1/users'],
])("a session's title has no room for the folders in %j", (text, title = text) => expect(titleFrom(text)).toBe(title));
