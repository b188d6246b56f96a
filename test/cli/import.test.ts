import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { engramExport, engramObservation, GRAPH, jsonLines } from '../support/tool-exports.ts';
import { newUser } from '../support/user.ts';

const pretty = (value) => JSON.stringify(value, null, 2);
const textsIn = async (user, cwd) => (await user.json(['list'], { cwd })).items.map(({ text }) => text).sort();

test("each project's notes reach that project only", async () => {
  const user = newUser();
  const [shop, blog, wiki] = [
    await user.repo('checkout', 'git@example.com:acme/Shop.git'),
    await user.repo('blog'),
    await user.repo('handbook'),
  ];
  const observations = [
    engramObservation(1, 'of shop'),
    engramObservation(2, 'of blog', { project: 'blog', session_id: 's2' }),
    engramObservation(3, 'of wiki', { project: 'wiki' }),
    engramObservation(4, 'personal', { scope: 'personal' }),
  ];
  user.write(
    'e.json',
    pretty(engramExport(observations, { sessions: [{ id: 's2', project: 'blog', directory: blog }] })),
  );
  const file = user.path('e.json');

  const { stdout } = await user.run(['import', file], { cwd: shop });
  expect(stdout).toMatch(/3 created[^]*export of engram[^]*"shop" → example.com[^]*Other projects: wiki \(1\)/);
  expect(await textsIn(user, shop)).toEqual(['of shop', 'personal']);
  expect(await textsIn(user, blog)).toEqual(['of blog', 'personal']);
  expect(await textsIn(user, wiki)).toEqual(['personal']);

  expect(await user.json(['import', file], { cwd: user.home })).toMatchObject({ created: 0, unchanged: 2 });
  expect((await user.error(['import', file, '--project', 'wiki'], { cwd: user.home })).message).toMatch(
    /needs a project/,
  );
  expect((await user.error(['import', file, '--project', 'wik'], { cwd: wiki })).hint).toBe(
    'It has: shop, blog, wiki.',
  );
  expect(await user.json(['import', file, '--project', 'Wiki'], { cwd: wiki })).toMatchObject({
    created: 1,
    unchanged: 0,
  });
  expect(await textsIn(user, wiki)).toEqual(['of wiki', 'personal']);
});

test('an export of one project goes into the repository at hand, and not into a mere folder', async () => {
  const user = newUser();
  const input = pretty(engramExport([engramObservation(1, 'of shop')]));
  expect(await user.json(['import', '-'], { input })).toMatchObject({ created: 0, left_out: { other_projects: 1 } });
  expect(await user.json(['import', '-'], { input, cwd: await user.repo('store') })).toMatchObject({ created: 1 });
});

test('importing again changes nothing, a newer export updates, and edits and forgetting hold', async () => {
  const user = newUser();
  const cwd = await user.repo('shop');
  const notes = [1, 2, 3].map((id) => engramObservation(id, `text ${id}`));
  const importFile = (bytes) => (user.write('export', bytes), user.json(['import', user.path('export')], { cwd }));
  const text = pretty(engramExport(notes));

  expect(await importFile(text)).toMatchObject({ source: 'engram', created: 3 });
  for (const bytes of [Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'), gzipSync(text)])
    expect(await importFile(bytes)).toMatchObject({ created: 0, updated: 0, unchanged: 3 });

  await user.json(['forget', 'engram://20260210093000-2'], { cwd });
  await user.json(['memorize', 'my edit', '--uri', 'engram://20260210093000-3'], { cwd });
  notes[0] = engramObservation(1, 'revised', { updated_at: '2026-02-20 00:00:00' });
  expect(await importFile(pretty(engramExport(notes)))).toMatchObject({ updated: 1, left_out: { forgotten: 1 } });
  expect(await textsIn(user, cwd)).toEqual(['my edit', 'revised']);
});

test("a graph's observation is recalled, and memhub's export of it is memhub's own", async () => {
  const user = newUser();
  expect((await user.run(['import', '-'], { input: jsonLines(GRAPH) })).stdout).toMatch(/only here.*--scope global/);
  const { injected } = await user.json(['recall', 'why do refund webhooks need an idempotency key?']);
  expect(JSON.stringify(injected)).toContain('server-memory://Payments%20Service');
  const { stdout: input } = await user.run(['export']);
  expect(await user.json(['import', '-'], { input })).toEqual({ created: 0, updated: 0, unchanged: 2, failed: 0 });
  await user.json(['import', '-', '--project', 'shop'], { input, code: 2 });
});

test.each([
  ['engram.db', 'SQLite format 3\0', /engram's SQLite.*engram export/],
  ['copy.db', 'SQLite format 3\0CREATE TABLE sdk_sessions (id)', /claude-mem's.*export-memories\.ts/],
  ['copy.db', 'SQLite format 3\0CREATE VIRTUAL TABLE memory_embeddings USING vec0', /export_memories\.py/],
  ['history.db', 'SQLite format 3\0CREATE TABLE history (id, old_memory)', /mem0's.*get_all/],
  ['other.db', 'SQLite format 3\0', /a SQLite database.*memhub export/],
  ['backup.zip', 'PK\u0003\u0004', /ZIP.*memories\.json/],
  ['cut.json', pretty(engramExport([engramObservation(1, 'a')])).slice(0, -60), /cut off/],
])('%s gets a message that says what it is (%#)', async (name, content, expected) => {
  const user = newUser();
  user.write(name, content);
  const { message, hint } = await user.error(['import', user.path(name)]);
  expect(`${message} ${hint}`).toMatch(expected);
});
