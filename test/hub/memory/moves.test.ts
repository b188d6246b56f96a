import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { newHub } from '../../support/hub.ts';
import { ON_SQLITE } from '../../support/postgres.ts';
import { addMember, newMachine, syncArgs } from '../../support/syncing.ts';

const SHOP = { repo: 'example.com/acme/shop', branch: 'main' };
const TEXT = 'The zeppelin docks at noon.';
const edit = (client, id, fields) => client.call('PATCH', `/memories/${id}`, fields);

test('a moved memory keeps its id, versions and votes, and is found only in its new place', async () => {
  const hub = await newHub();
  const { id, uri } = await hub.save('It docks at ten.', { ...SHOP, package: 'apps/web' });
  await hub.save(TEXT, { ...SHOP, uri });
  await hub.call('POST', '/feedback', { ref: id, signal: 'positive' });
  const { items: rows } = await hub.call('GET', '/export');
  const { id: kb_id } = await hub.call('POST', '/knowledge-bases', { name: 'air' });
  expect(await edit(hub, id, { new_kb: 'air' })).toMatchObject({ status: 'updated', kb_id, package: 'apps/web' });
  expect(await edit(hub, id, { ...SHOP, new_scope: 'repo', new_kb: 'air' })).toMatchObject({ status: 'unchanged' });
  await edit(hub, id, { ...SHOP, new_scope: 'branch' });
  expect(await hub.find('zeppelin', { ...SHOP, branch: 'other' })).toEqual([]);
  await edit(hub, id, { new_scope: 'global' });
  expect(await hub.find('zeppelin', { kb: 'air' })).toMatchObject([{ id, scope: 'global' }]);
  expect(await hub.find('zeppelin', { ...SHOP, kb: 'private' })).toEqual([]);
  expect(await hub.call('POST', '/import', { rows })).toMatchObject({ unchanged: 1 });
  const { items } = await hub.call('GET', '/export');
  expect(items).toMatchObject([{ id, uri, version: 2, history: { length: 1 }, usage: { feedback: { votes: 1 } } }]);
});

test('a taken URI stops the whole edit, unless its holder is forgotten', async () => {
  const hub = await newHub();
  const wide = await hub.save('Everywhere.', { uri: 'note://a' });
  const { id } = await hub.save('Here.', { ...SHOP, uri: 'note://a' });
  const refused = await hub.send('PATCH', `/memories/${id}`, { text: 'Changed.', new_scope: 'global' });
  expect([refused.status, (await refused.json()).error.hint]).toEqual([409, expect.stringContaining(wide.id)]);
  await hub.call('DELETE', `/memories/${wide.id}`);
  expect(await edit(hub, id, { new_scope: 'global' })).toMatchObject({ uri: 'note://a', text: 'Here.' });
  expect((await hub.call('POST', `/memories/${wide.id}/restore`, {})).text).toBe('Everywhere.');
});

describe('with a team', () => {
  let server;
  let count = 0;
  beforeAll(async () => void (server = await newMachine({ lasting: true })));
  afterAll(() => server.user.close());

  async function newPerson() {
    const [laptop, hub] = await Promise.all([newMachine(ON_SQLITE), addMember(server, `member${count++}`)]);
    const sync = async (...more) => (await laptop.user.json(syncArgs(hub, ...more))).knowledge_bases;
    return { laptop, hub, sync };
  }
  async function newSharedKb() {
    const name = `team${count++}`;
    await server.call('POST', '/knowledge-bases', { name, visibility: 'team', team_role: 'writer' });
    return name;
  }

  test("rights count at both ends, and only an owner takes a colleague's memory away", async () => {
    const [kb, member] = [await newSharedKb(), await addMember(server, `member${count++}`)];
    await server.call('POST', '/knowledge-bases', { name: 'handbook', visibility: 'team', team_role: 'reader' });
    const [theirs, own] = [await server.save(TEXT, { kb }), await member.save('Mine.', { pinned: true })];
    const status = async (id, fields) => (await member.send('PATCH', `/memories/${id}`, fields)).status;
    expect(await status(theirs.id, { new_kb: 'private' })).toBe(403);
    expect(await status(own.id, { new_kb: kb })).toBe(403);
    expect(await status(own.id, { new_kb: 'handbook', pinned: false })).toBe(403);
    expect(await status(own.id, { new_kb: kb, pinned: false })).toBe(200);
    expect(await status(own.id, { new_kb: 'private' })).toBe(200);
    expect(await server.texts(kb)).toEqual([TEXT]);
  });

  test('a sync carries files, a pin and a move, also beside an edit on the other side', async () => {
    const { laptop, hub, sync } = await newPerson();
    const { id } = await laptop.save(TEXT, { ...SHOP, package: 'apps/web', files: ['a.ts'] });
    await sync();
    expect(await hub.get(id)).toMatchObject({ package: 'apps/web', files: ['a.ts'] });
    await edit(laptop, id, { new_scope: 'global', pinned: true });
    await edit(hub, id, { text: 'The zeppelin docks at one.' });
    await sync();
    for (const side of [laptop, hub])
      expect(await side.list('private')).toMatchObject([{ id, scope: 'global', pinned: true, version: 2 }]);

    await laptop.call('POST', '/knowledge-bases', { name: 'air' });
    await edit(laptop, id, { new_kb: 'air', pinned: false });
    await sync();
    expect([await hub.contents('private'), await hub.list('air')]).toMatchObject([[], [{ id, pinned: false }]]);
    await edit(hub, id, { ...SHOP, new_kb: 'private', new_scope: 'branch' });
    await sync();
    expect(await laptop.contents('air')).toEqual([]);
    expect(await laptop.contents('private')).toEqual(await hub.contents('private'));
    expect(await laptop.find('zeppelin', SHOP)).toMatchObject([{ id, scope: 'branch' }]);
    for (const { pushed, pulled } of await sync())
      expect(Object.values({ ...pushed, ...pulled })).toEqual([0, 0, 0, 0]);
  });

  test('a move is carried though the knowledge base that it left was removed', async () => {
    const { laptop, hub, sync } = await newPerson();
    await laptop.call('POST', '/knowledge-bases', { name: 'air' });
    const { id } = await laptop.save(TEXT, { kb: 'air' });
    await sync();
    await edit(laptop, id, { new_kb: 'private' });
    await laptop.call('DELETE', '/knowledge-bases/air');
    await sync();
    expect([await laptop.list(), await hub.list('private'), await hub.list('air')]).toMatchObject([
      [{ id }],
      [{ id }],
      [],
    ]);
  });

  test('a memory is published only by name, stays private once it is taken back, and can return', async () => {
    const [kb, author, colleague] = await Promise.all([newSharedKb(), newPerson(), newPerson()]);
    const { id } = await author.laptop.save(TEXT);
    await author.sync();
    await author.sync('--kb', kb);
    await edit(author.laptop, id, { new_kb: kb });
    await author.sync();
    expect([await server.texts(kb), await author.laptop.texts()]).toEqual([[], [TEXT]]);
    expect(await author.sync('--kb', kb)).toMatchObject([{ pushed: { created: 1 } }]);
    await colleague.sync('--kb', kb);
    expect([await author.hub.contents('private'), await colleague.laptop.texts()]).toEqual([[], [TEXT]]);

    await edit(author.laptop, id, { new_kb: 'private', text: 'It docks at my house.' });
    await author.sync('--kb', kb);
    await colleague.sync('--kb', kb);
    await colleague.sync();
    await author.sync();
    expect(await author.hub.list('private')).toMatchObject([{ id, text: 'It docks at my house.' }]);
    expect([await server.contents(kb), await colleague.laptop.texts(), await colleague.hub.texts('private')]).toEqual([
      [],
      [],
      [],
    ]);

    await edit(author.hub, id, { new_kb: kb });
    await colleague.sync('--kb', kb);
    for (const side of [server, colleague.laptop]) expect(await side.texts(kb)).toEqual(['It docks at my house.']);
  });
});
