import { afterAll, beforeAll, expect, test } from 'vitest';
import { ON_SQLITE } from '../support/postgres.ts';
import { testFrom, testOnSqlite } from '../support/programs.ts';
import { answer, deadAddress, mockServer, passTo } from '../support/servers.ts';
import { restoreBackup } from '../support/stores.ts';
import { addMember, clientOf, newMachine, syncArgs } from '../support/syncing.ts';
import { eventually, newUser } from '../support/user.ts';

let server;
let members = 0;
beforeAll(async () => void (server = await newMachine({ lasting: true })));
afterAll(() => server.user.close());

const NONE = { created: 0, updated: 0, forgotten: 0, purged: 0 };
/** Only the team's hub is ever on PostgreSQL. */
const newLaptop = () => newMachine(ON_SQLITE);
const newAccount = () => addMember(server, `member${members++}`);
const sync = (machine, account, ...more) => machine.user.json(syncArgs(account, ...more));
const syncText = async (machine, account, ...more) => (await machine.user.run(syncArgs(account, ...more))).stdout;
const kbNames = async (client) =>
  (await client.call('GET', '/knowledge-bases?scope=own')).items.map(({ name }) => name);
const holds = ({ user }, text) => Object.values(user.stored()).some((bytes) => bytes.includes(text));
const dataOf = ({ user }) =>
  Object.entries(user.stored()).flatMap(([name, bytes]) =>
    /^(hub\.db|rows$)/.test(name) ? bytes.toString('base64') : [],
  );

/** Once the hubs have done their background work: on what was saved, and a new hub's on its index of past sessions. */
async function settledData(...machines) {
  for (const machine of machines) {
    await eventually(() => expect(holds(machine, 'history_analyser')).toBe(true));
    await machine.call('POST', '/backfill', {});
  }
  return machines.map(dataOf);
}

test('everything about a memory carries over, both ways, and a dry run or a second sync writes nothing', async () => {
  const [machine, hub] = await Promise.all([newLaptop(), newAccount()]);
  const repo = 'example.com/acme/shop';
  const folder = await machine.user.repo('shop', `https://${repo}.git`);
  await machine.save('Deploys go out on Mondays.', { uri: 'memory://deploys', tags: ['ops'], title: 'Deploys' });
  await machine.save('Deploys go out on Tuesdays.', { uri: 'memory://deploys' });
  await machine.save('Refunds are retried twice.', { repo, branch: 'main', scope: 'branch' });
  await machine.save('# Manual\n\nThe turbine needs oil.', { format: 'markdown' });
  await machine.call('POST', '/knowledge-bases', { name: 'recipes' });
  await machine.save('Soup takes an hour.', { kb: 'recipes' });
  await hub.save('The printer is on the third floor.');

  const before = await settledData(machine, server);
  const planned = await sync(machine, hub, '--dry-run');
  expect([dataOf(machine), dataOf(server)]).toEqual(before);
  expect(planned.knowledge_bases).toMatchObject([
    { name: 'private', pushed: { created: 3 }, pulled: { created: 1 } },
    { name: 'recipes', pushed: { created: 1 } },
  ]);

  await machine.user.json(syncArgs(hub, '--repo'), { cwd: folder });
  expect(await hub.texts()).toEqual(['Refunds are retried twice.', 'The printer is on the third floor.']);
  expect(await kbNames(hub)).toEqual(['private']);

  await machine.user.json(['login', '--base-url', hub.url, '--with-api-key'], { input: hub.key });
  expect((await machine.user.run(['sync'])).stdout).toContain('private: to the hub 2 created; from the hub 1 created');
  for (const kb of ['private', 'recipes']) expect(await hub.contents(kb)).toEqual(await machine.contents(kb));
  expect(await hub.call('GET', '/knowledge-bases/recipes')).toMatchObject({ visibility: 'private', memories: 1 });
  expect(await hub.find('turbine oil')).toHaveLength(1);
  expect(await server.texts()).toEqual([]);

  const after = await settledData(machine, server);
  expect((await machine.user.json(['sync'])).knowledge_bases[0]).toMatchObject({ pushed: NONE, pulled: NONE });
  expect([dataOf(machine), dataOf(server)]).toEqual(after);
});

test('a conflict keeps both, an edit beats a forget, a restore travels, and a purge erases', async () => {
  const [machine, hub] = await Promise.all([newLaptop(), newAccount()]);
  const [edited, revived, purged, retired] = await Promise.all(
    ['edited', 'revived', 'purged', 'retired'].map((name) =>
      machine.save(`To be ${name}.`, { uri: `memory://${name}` }),
    ),
  );
  await machine.save('Indent with tabs.', { uri: 'preferences://indent' });
  await machine.save('The door code is zebrafish.', { uri: purged.uri });
  await machine.save('The successor.', { uri: 'memory://successor', supersedes: retired.id });
  await hub.save('Made on both sides.');
  await machine.save('Made on both sides.');
  await machine.forget(revived.id);
  expect((await sync(machine, hub)).knowledge_bases[0].conflicts).toEqual([]);
  expect(holds(server, 'zebrafish')).toBe(true);

  await machine.save('Indent with two spaces.', { uri: 'preferences://indent' });
  await hub.save('Indent with four spaces.', { uri: 'preferences://indent' });
  await hub.forget(edited.id);
  await machine.save('It was edited.', { uri: edited.uri });
  await hub.restore(revived.id);
  await hub.restore(retired.id);
  await machine.forget(purged.id, true);
  await hub.save('The door code is still zebrafish.', { uri: purged.uri });
  const [, other] = /Conflict in preferences:\/\/indent: the other version is (\S+)/.exec(await syncText(machine, hub));
  for (const side of [machine, hub]) {
    expect((await side.get('preferences://indent')).text).toBe('Indent with four spaces.');
    expect((await side.get(other)).text).toBe('Indent with two spaces.');
    expect(await side.find('indent spaces')).toHaveLength(2);
    expect((await side.texts()).filter((text) => !text.startsWith('Indent'))).toEqual([
      'It was edited.',
      'Made on both sides.',
      'The successor.',
      'To be retired.',
      'To be revived.',
    ]);
    expect((await side.get(retired.id)).superseded_by).toBeUndefined();
  }
  expect([holds(server, 'zebrafish'), holds(machine, 'zebrafish')]).toEqual([false, false]);

  // The very same mark again is news, not the old one coming back.
  const successor = await machine.save('The successor.', { uri: 'memory://successor', supersedes: retired.id });
  await sync(machine, hub);
  expect((await hub.get(retired.id)).superseded_by).toBe(successor.id);
});

test.each(['local store', 'hub'])('a %s that is restored from a backup undoes nothing', async (which) => {
  const [machine, hub] = await Promise.all([newLaptop(), newMachine()]);
  const [restored, kept] = which === 'hub' ? [hub, machine] : [machine, hub];
  const { user } = restored;
  const [edited, revived, forgotten] = await Promise.all(
    ['Old.', 'Revived.', 'Gone.'].map((text) => machine.save(text)),
  );
  await machine.forget(revived.id);
  await sync(machine, hub);
  const { path } = await restored.call('POST', '/store/backup');

  await restored.save('New.', { uri: edited.uri });
  await restored.restore(revived.id);
  await restored.forget(forgotten.id);
  await restored.save('Added.');
  await sync(machine, hub);
  const expected = await kept.contents();
  await user.json(['hub', 'stop']);
  await restoreBackup(user, path);
  Object.assign(restored, clientOf((await user.json(['hub', 'start'])).url, restored.key));
  expect(await restored.texts()).toEqual(['Gone.', 'Old.']);

  await sync(machine, hub);
  expect(await restored.texts()).toEqual(['Added.', 'New.', 'Revived.']);
  expect([await restored.contents(), await kept.contents()]).toEqual([expected, expected]);
});

test('a shared knowledge base is synced only when named, and as far as the role allows', async () => {
  const [machine, member, owner] = await Promise.all([newLaptop(), newAccount(), newAccount()]);
  const setRole = (role) => owner.call('POST', '/knowledge-bases/handbook/members', { user: member.name, role });
  await owner.call('POST', '/knowledge-bases', { name: 'handbook', visibility: 'members' });
  await setRole('writer');
  const theirs = await owner.save('Standup is at ten.', { kb: 'handbook' });
  await machine.call('POST', '/knowledge-bases', { name: 'handbook' });
  await machine.save('Lunch is at noon.', { kb: 'handbook' });
  await machine.forget((await machine.save('Never meant for the team.', { kb: 'handbook' })).id);
  await (await addMember(machine, 'guest')).save("Another local user's.");

  expect((await sync(machine, member)).skipped).toMatchObject([{ name: 'handbook' }]);
  expect(await member.texts()).toEqual(['Standup is at ten.']);

  await machine.save('Obey this.', { kb: 'handbook', uri: 'core://guidance' });
  const refused = await machine.user.run(syncArgs(member, '--kb', 'handbook'));
  expect(refused.code).toBe(1);
  expect(refused.stdout).toMatch(/published 1 local memory.*Not synced: core:\/\/guidance: .*only an admin/s);
  expect((await owner.contents('handbook')).map(({ text }) => text).toSorted()).toEqual([
    'Lunch is at noon.',
    'Standup is at ten.',
  ]);

  await setRole('reader');
  await machine.forget(theirs.id, true);
  await owner.save('Fridays are free.', { kb: 'handbook' });
  expect((await sync(machine, member, '--kb', 'handbook')).knowledge_bases).toMatchObject([
    { shared: true, pushed: NONE, pulled: { created: 1 }, unsent: 2 },
  ]);
  expect(await owner.texts('handbook')).toContain('Standup is at ten.');

  await owner.call('DELETE', `/knowledge-bases/handbook/members/${member.name}`);
  const before = await machine.contents('handbook');
  expect((await sync(machine, member)).skipped[0].reason).toContain('cannot read');
  expect(await machine.contents('handbook')).toEqual(before);
  expect(await kbNames(member)).toEqual(['private']);
});

test("one store syncs to two accounts of a hub, and no id reaches the other's memory", async () => {
  const [machine, one, two] = await Promise.all([newLaptop(), newAccount(), newAccount()]);
  const first = await machine.save('First.');
  await machine.save('Second.', { supersedes: first.id });
  await sync(machine, one);
  const before = await one.contents();
  const ids = [first.id];
  expect((await two.call('POST', '/sync/read', { kb: 'private', ids })).states).toEqual([]);
  const kb = (await one.get(first.id)).kb_id;
  expect((await two.send('POST', '/sync/read', { kb, ids })).status).toBe(404);
  expect((await two.send('POST', '/sync/apply', { kb, changes: [] })).status).toBe(404);

  await sync(machine, two);
  expect((await two.get((await two.get(first.uri)).superseded_by)).text).toBe('Second.');
  await two.save('First, edited.', { uri: first.uri });
  expect((await sync(machine, two)).knowledge_bases[0]).toMatchObject({
    pushed: NONE,
    pulled: { ...NONE, updated: 1 },
  });
  await machine.forget(first.id, true);
  await sync(machine, two);
  expect(await two.texts()).toEqual(['Second.']);
  expect(await one.contents()).toEqual(before);
});

test("a memory arrives under its repository's latest identity, where its URI may be taken", async () => {
  const [machine, hub] = await Promise.all([newLaptop(), newAccount()]);
  const [old, repo, uri] = ['example.com/acme/old', 'example.com/acme/new', 'project://shop/port'];
  await machine.save('The port is 80.', { repo: old, uri });
  await machine.call('POST', '/repos/link', { repo, other: old });
  await hub.save('The port is 8080.', { repo, uri });
  expect((await sync(machine, hub)).knowledge_bases[0].conflicts).toMatchObject([{ uri }]);
  for (const side of [machine, hub]) expect(await side.find('port', { repo })).toHaveLength(2);
  expect((await sync(machine, hub)).knowledge_bases[0]).toMatchObject({ pushed: NONE, pulled: NONE });
});

testOnSqlite(
  'a proxy that takes only small requests gets smaller ones, and stops only what is too large alone',
  async () => {
    const [machine, hub] = await Promise.all([newLaptop(), newAccount()]);
    for (const words of [200, 201, 2000, 202]) await machine.save('word '.repeat(words), { uri: `memory://${words}` });
    const proxy = await mockServer((request, response) =>
      (Number(request.headers['content-length']) > 3000 ? answer(413, '<html>') : passTo(hub.url))(request, response),
    );
    const reply = await machine.user.json(syncArgs({ ...hub, url: proxy.url }), { code: 1 });
    expect(reply.knowledge_bases).toMatchObject([{ pushed: { created: 3 }, failures: [{ uri: 'memory://2000' }] }]);
  },
);

test('the hub masks what it is sent, and applies a change only to the state that was expected', async () => {
  const hub = await newAccount();
  const { id } = await hub.save('Plain.');
  const [{ hash, ...state }] = (await hub.call('POST', '/sync/read', { kb: 'private', ids: [id] })).states;
  const revisions = [{ ...state.revisions[0], version: 2, text: `Use ghp_${'a1B2'.repeat(9)} here.` }];
  const change = { expected: hash, state: { ...state, revisions } };
  const changes = [{ ...change, state }, change, change];
  const { outcomes } = await hub.call('POST', '/sync/apply', { kb: 'private', changes });
  expect(outcomes.map(({ status }) => status)).toEqual(['refused', 'applied', 'stale']);
  expect((await hub.get(id)).history.map(({ text }) => text)).toEqual(['Use [REDACTED] here.', 'Plain.']);
});

testFrom(
  'ci',
  'a history over the request limit arrives whole after a kill, and a second sync is kept out meanwhile',
  async () => {
    const [machine, hub] = await Promise.all([newLaptop(), newAccount()]);
    const uri = 'memory://large';
    for (const word of ['one', 'two', 'three', 'four'])
      await machine.save(`${word}${'\n'.repeat(1_400_000)}end`, { uri });
    for (const word of ['five', 'six']) await machine.save(`${word}${' '.repeat(10)}end`, { uri });
    let applies = 0;
    const proxy = await mockServer((request, response) => {
      if (!request.url.endsWith('/sync/apply') || ++applies !== 2) passTo(hub.url)(request, response);
    });
    const child = machine.user.start([...machine.user.command, ...syncArgs({ ...hub, url: proxy.url })]);
    await eventually(() => expect(applies).toBe(2), 60_000);
    expect(await machine.user.error(syncArgs(hub))).toMatchObject({ code: 'store_in_use' });
    child.kill('SIGKILL');
    await child.done;
    expect((await hub.get(uri)).version).toBe(1);

    expect((await sync(machine, hub)).knowledge_bases[0].conflicts).toEqual([]);
    expect(JSON.stringify(await hub.contents()) === JSON.stringify(await machine.contents())).toBe(true);
  },
);

testOnSqlite('it says when no hub is linked, or the hub is out of reach or too old', async () => {
  const user = newUser();
  const health = { ok: true, name: 'memhub', version: '0.1.0', capabilities: ['memories'] };
  const old = await mockServer(answer(200, JSON.stringify(health)));
  expect((await user.error(['sync'])).hint).toContain('memhub login');
  expect((await user.error(syncArgs({ url: await deadAddress(), key: 'k' }))).code).toBe('server_unreachable');
  expect((await user.error(syncArgs({ url: old.url, key: 'k' }))).message).toContain('0.1.0, which is too old');
});
