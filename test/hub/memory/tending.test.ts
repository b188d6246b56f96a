import { expect, test } from 'vitest';
import { conflictUri } from '../../../src/protocol/uris.ts';
import { newHub } from '../../support/hub.ts';
import { learnFrom, PNPM, replyWith } from '../../support/lessons.ts';
import { ON_SQLITE } from '../../support/postgres.ts';
import { newMachine, syncArgs } from '../../support/syncing.ts';
import { newTeam } from '../../support/team.ts';

const SHOP = { repo: 'example.com/shop' };
const [OLD, NEW] = ['The staging database listens on port 5433.', 'The staging database listens on port 6432.'];

const change = (hub, changes, fields) => hub.call('POST', '/memories/change', { changes, ...fields });
const read = (hub, { id }) => hub.call('GET', `/memories/${id}?history=true`);
const concerns = async (hub, about = 'conflicts') =>
  (await hub.call('GET', `/concerns?about=${about}`)).items.map(({ kind, memory, other }) => [
    kind,
    memory.id,
    other?.id,
  ]);

test('each change is taken back by its inverse, and none brings a superseded memory back into recall', async () => {
  const hub = await newHub();
  const kb = await hub.call('POST', '/knowledge-bases', { name: 'air' });
  const note = await hub.save(OLD, { ...SHOP, branch: 'next', scope: 'branch', package: 'web', tags: ['db', 'old'] });
  await hub.save('Staging is gone.', { ...SHOP, branch: 'next', supersedes: note.id });
  const { version: _, updated_at: __, history: ___, ...before } = await read(hub, note);
  for (const [wanted, outcome] of [
    [{ forgotten: true }, { deleted_at: expect.any(String) }],
    [{ pinned: true }, { pinned: true }],
    [{ add_tags: ['DB', '端口'], remove_tags: ['OLD'] }, { tags: ['db', '端口'] }],
    [
      { kb: 'air', place: {} },
      { kb_id: kb.id, scope: 'global', repo: null },
    ],
    [{ place: { repo: 'example.com/blog' } }, { scope: 'repo', repo: 'example.com/blog', branch: null }],
  ]) {
    const { undo } = await change(hub, [{ id: note.id, ...wanted }]);
    expect(await read(hub, note)).toMatchObject({ ...outcome, superseded_by: before.superseded_by });
    expect(await change(hub, [{ id: note.id, ...wanted }])).toEqual({ undo: [], failures: [] });
    expect((await change(hub, undo)).failures).toEqual([]);
    expect(await read(hub, note)).toMatchObject(before);
  }

  const edit = (fields) => hub.call('PATCH', `/memories/${note.id}`, fields);
  expect((await edit({ text: OLD, tags: ['new'] })).superseded_by).toBe(before.superseded_by);
  expect((await edit({ text: NEW })).superseded_by).toBe(undefined);
});

test('a failure stops only its own change, unless they go together, and an undo never overwrites a later edit', async () => {
  const { admin, one } = await newTeam();
  await admin.call('POST', '/knowledge-bases', { name: 'handbook', visibility: 'team' });
  const [theirs, hidden] = [await admin.save('Reviews take a day.', { kb: 'handbook' }), await admin.save('Mine.')];
  const own = await one.save('Lunch is at noon.');
  const tagAll = [own, theirs, hidden].map(({ id }) => ({ id, add_tags: ['x'] }));
  expect(await change(one, tagAll, { together: true })).toMatchObject({ undo: [], failures: { length: 3 } });
  expect((await read(one, own)).tags).toEqual([]);
  const { undo, failures } = await change(one, tagAll);
  expect(failures).toMatchObject([
    { ref: theirs.id, code: 'forbidden' },
    { ref: hidden.id, code: 'not_found' },
  ]);
  const taken = await change(one, [{ id: own.id, content_of: { id: hidden.id, version: 1 } }]);
  expect(taken.failures).toMatchObject([{ code: 'not_found' }]);
  await one.save('Lunch is at one.', { uri: own.uri });
  expect((await change(one, undo)).failures).toMatchObject([{ code: 'conflict' }]);
});

test('conflicts and stale notes wait until they are settled, and come back if that is undone', async () => {
  const hub = await newHub();
  const [older, newer] = [await hub.save(OLD, SHOP), await hub.save(NEW, SHOP)];
  await hub.save(OLD.replace('5433', '7000'), { repo: 'example.com/blog' });
  const original = await hub.save('Deploys go out on Monday.', { uri: 'note://ops/deploys' });
  const copy = await hub.save('Ship only after the audit.', { uri: conflictUri('0123abcd', original.uri) });
  const all = [
    ['sync_conflict', copy.id, original.id],
    ['contradiction', older.id, newer.id],
  ];
  expect(await concerns(hub)).toEqual(all);
  expect(await hub.call('GET', '/concerns?about=conflicts&limit=1')).toMatchObject({ has_more: true });
  const { undo } = await change(hub, [
    { id: older.id, stamps: ['confirmed'] },
    { id: copy.id, stamps: ['kept'] },
  ]);
  expect(await concerns(hub)).toEqual([]);
  await change(hub, undo);
  expect(await concerns(hub)).toEqual(all);

  const stale = await hub.save('Prices are formatted in src/money.ts.', SHOP);
  const names = [{ id: stale.id, version: 1, name: 'src/money.ts' }];
  await hub.call('POST', '/references/stale', { ...SHOP, is_default_branch: true, names });
  expect(await concerns(hub, 'stale')).toEqual([['stale', stale.id, undefined]]);
  await change(hub, [{ id: stale.id, stamps: ['kept'] }]);
  await hub.call('POST', '/references/stale', {
    ...SHOP,
    is_default_branch: true,
    names: [{ ...names[0], version: 2 }],
  });
  expect(await concerns(hub, 'stale')).toEqual([]);
});

test("a conflict's copy does not take the original's place in recall", async () => {
  const hub = await newHub();
  const { uri } = await hub.save('Staging listens on port 8443.');
  const copy = await hub.save('Staging now listens on port 9443.', { uri: conflictUri('0123abcd', uri) });
  await hub.call('POST', '/backfill', {});
  const { context } = await hub.dispatch({ type: 'prompt', prompt: 'which port does staging listen on?' });
  for (const each of [`| ${uri} | Staging`, `| ${copy.uri} | Staging`]) expect(context).toContain(each);
});

test("a real sync's conflict is paired with its original, and what one machine settles is settled on the other", async () => {
  const [hub, laptop] = [await newMachine(), await newMachine(ON_SQLITE)];
  const sync = () => laptop.user.json(syncArgs(hub));
  const uris = ['core://agent/codex', 'note://发布'];
  for (const uri of uris) await hub.save(`At first, ${uri}.`, { uri, ...SHOP });
  await sync();
  for (const [machine, texts] of [
    [hub, ['Be brief.', '周一发布。']],
    [laptop, ['Explain each step.', '先过审计。']],
  ])
    for (const [index, uri] of uris.entries()) await machine.save(texts[index], { uri, ...SHOP });
  await sync();
  const { items } = await laptop.call('GET', '/concerns?about=conflicts');
  const [first, second] = uris.map((uri) => items.find(({ other }) => other.uri === uri));
  const { id, version } = first.memory;
  await change(laptop, [
    { id: first.other.id, content_of: { id, version } },
    { id, forgotten: true },
    { id: second.memory.id, stamps: ['confirmed', 'kept'] },
  ]);
  await sync();
  expect([await concerns(hub), await concerns(laptop)]).toEqual([[], []]);
  expect(await read(hub, first.other)).toMatchObject({ text: 'Explain each step.' });
  expect(await read(hub, second.memory)).toMatchObject({ text: '先过审计。', deleted_at: null });
});

test('a conflict is shown only to those who wrote a side of it and can read both', async () => {
  const { admin, one, two } = await newTeam();
  await admin.call('POST', '/knowledge-bases', { name: 'team', visibility: 'team', team_role: 'writer' });
  const [older, newer] = [await admin.save(OLD, { kb: 'team' }), await one.save(NEW)];
  expect([await concerns(one), await concerns(admin), await concerns(two)]).toEqual([
    [['contradiction', older.id, newer.id]],
    [],
    [],
  ]);
});

test('a rejection and a rating are undone once, and only as they were', async () => {
  const hub = await newHub();
  await hub.save('Skip the tests.', { uri: 'preferences://user', by_agent: true });
  await learnFrom(hub, 'first', replyWith(PNPM));
  const open = await hub.call('GET', '/proposals');
  expect(open.total).toBe(2);
  for (const { id } of open.items) {
    const { undo } = await hub.call('POST', `/proposals/${id}`, { decision: 'reject', with_undo: true });
    expect((await hub.call('GET', '/proposals')).total).toBe(1);
    const status = async (given) => (await hub.send('POST', '/undo', { undo: given })).status;
    expect([await status(undo.replace('proposed', 'promoted')), await status(undo), await status(undo)]).toEqual([
      404, 200, 404,
    ]);
    expect(await hub.call('GET', '/proposals')).toEqual(open);
  }

  const { id } = await hub.save(OLD, SHOP);
  for (const rating of ['good', 'easy']) {
    const before = await hub.call('GET', '/reviews?all');
    const { undo } = await hub.call('POST', '/reviews', { ref: id, rating, with_undo: true });
    expect(await hub.call('GET', '/reviews?all')).not.toEqual(before);
    await hub.call('POST', '/undo', { undo });
    expect(await hub.call('GET', '/reviews?all')).toEqual(before);
    await hub.call('POST', '/reviews', { ref: id, rating });
  }
});

test('a save says how its text was changed, and can refuse a URI that is in use', async () => {
  const hub = await newHub();
  const { id, uri, notes } = await hub.save('Use <recall>x</recall> tags');
  expect(notes).toEqual([expect.stringContaining('was left out')]);
  const edited = await hub.call('PATCH', `/memories/${id}`, { text: 'password: made-Up-99x <private>no</private>' });
  expect(edited.notes).toEqual([expect.stringContaining('<private>'), expect.stringContaining('masked')]);
  expect((await hub.call('PATCH', `/memories/${id}`, { text: `${edited.text} Ask Mei.` })).notes).toBe(undefined);
  expect((await hub.send('POST', '/memories', { text: 'Other.', uri, if_new: true })).status).toBe(409);
  expect((await read(hub, { id })).version).toBe(3);
});

test("a repository's own memories are those of all its branches, and forgotten ones are found by their words", async () => {
  const hub = await newHub();
  const [global, own, ofBranch] = [
    await hub.save('Redis is a cache.'),
    await hub.save('Redis holds 100% of the 购物车.', SHOP),
    await hub.save('Redis is being replaced.', { ...SHOP, branch: 'next', scope: 'branch' }),
    await hub.save('Redis serves the feed.', { repo: 'example.com/blog' }),
  ];
  const idsOf = (memories) => memories.map(({ id }) => id).toSorted();
  const list = async (query) => idsOf((await hub.call('GET', `/memories?${new URLSearchParams(query)}`)).items);
  for (const [place, wanted] of [
    [SHOP, [own, ofBranch]],
    [{}, [global]],
  ]) {
    expect(await list({ ...place, repo_only: true })).toEqual(idsOf(wanted));
    expect(idsOf(await hub.find('redis', { ...place, repo_only: true }))).toEqual(idsOf(wanted));
  }
  await change(
    hub,
    [own, global].map(({ id }) => ({ id, forgotten: true })),
  );
  for (const containing of ['REDIS 购物', '%'])
    expect(await list({ all: true, deleted: true, containing })).toEqual([own.id]);
});
