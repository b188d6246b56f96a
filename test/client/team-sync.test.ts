import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { HubClient } from '../../src/client/hub-client.ts';
import { readProgress } from '../../src/client/team/progress.ts';
import { removeTeamCopy, TeamSync } from '../../src/client/team/team-sync.ts';
import { ON_SQLITE } from '../support/postgres.ts';
import { addMember, newMachine } from '../support/syncing.ts';

const PORT = 'Staging listens on port 8443.';

async function newTeam(hubOptions) {
  const hub = await newMachine(hubOptions);
  await hub.call('POST', '/knowledge-bases', { name: 'team', visibility: 'members' });
  const setRole = (user, role) => hub.call('POST', '/knowledge-bases/team/members', { user, role });
  async function join(name, { role = 'writer', syncsPrivate = false } = {}) {
    const [machine, account] = [await newMachine(ON_SQLITE), await addMember(hub, name)];
    await setRole(name, role);
    const local = new HubClient({ kind: 'local', store: machine.user.store }, 60_000);
    const target = { kind: 'remote', url: hub.url, key: { value: account.key, source: 'flag' } };
    return { ...machine, account, local, target, sync: () => new TeamSync({ target, syncsPrivate }, local).run() };
  }
  return { hub, join, setRole };
}

test("members get each other's shared notes and the team's rules, under their authors' names, and nothing private", async () => {
  const { hub, join } = await newTeam();
  await hub.save('Answer in English.', { kb: 'team', uri: 'core://agent' });
  await hub.call('POST', '/rules', { action: 'deny', pattern: 'rm -rf /*', reason: 'No.', for_team: true });
  const [one, two] = [await join('one'), await join('two', { role: 'reader' })];
  await one.sync();
  const { id } = await one.save(PORT, { kb: 'team' });
  await one.save('My own secret plan.');
  expect(await one.sync()).toMatchObject({ pushed: 1, pulled: 0 });
  expect(await two.sync()).toMatchObject({ pushed: 0, pulled: 2 });
  expect(await two.sync()).toMatchObject({ pushed: 0, pulled: 0 });

  expect(await two.find('staging port')).toMatchObject([{ id, author: 'one', kb_name: 'team' }]);
  expect(await one.account.texts('private')).toEqual([]);
  const dispatch = (event) => two.call('POST', '/agent-hooks/dispatch', event);
  expect((await dispatch({ type: 'session_start' })).context).toContain('[by owner, in team] Answer in English.');
  expect((await dispatch({ type: 'pre_exec', command: 'rm -rf /srv' })).decision).toBe('deny');
  // The copy holds a member to their role on the team's hub.
  expect((await two.send('POST', '/memories', { text: 'x', kb: 'team' })).status).toBe(403);
  expect((await one.send('POST', '/memories', { text: 'x', kb: 'team', uri: 'core://soul' })).status).toBe(403);
});

test('two edits and two new notes at one URI all survive', async () => {
  const { hub, join } = await newTeam();
  await hub.save('First.', { kb: 'team', uri: 'note://old' });
  const members = [await join('one'), await join('two')];
  for (const [at, member] of members.entries()) {
    await member.sync();
    for (const name of ['old', 'new']) await member.save(`${name} by ${at}`, { kb: 'team', uri: `note://${name}` });
  }
  for (const member of [...members, members[0]]) await member.sync();
  for (const each of [hub, ...members])
    expect(await each.texts('team')).toEqual(['new by 0', 'new by 1', 'old by 0', 'old by 1']);
});

test('a move leaves one copy, in and out of the team', async () => {
  const { hub, join } = await newTeam();
  const [one, two] = [await join('one'), await join('two')];
  await one.sync();
  const { id } = await one.save(PORT);
  for (const [new_kb, shared] of [
    ['team', [PORT]],
    ['private', []],
    ['team', [PORT]],
  ]) {
    await one.call('PATCH', `/memories/${id}`, { new_kb });
    for (const member of [one, two, one]) await member.sync();
    expect([await hub.texts('team'), await two.texts(), await one.texts()]).toEqual([shared, shared, [PORT]]);
    expect(await one.account.texts('private')).toEqual([]);
  }
});

test('losing access removes the copy, and keeps only what the user had not sent', async () => {
  const { hub, join, setRole } = await newTeam();
  await hub.save('The zanzibar office closes.', { kb: 'team' });
  await hub.save('The contract ends in May.', { kb: 'team', uri: 'note://contract' });
  const one = await join('one');
  await one.sync();
  await one.save('Sent in time.', { kb: 'team' });
  await one.sync();

  await one.save('The contract ends in June.', { kb: 'team', uri: 'note://contract' });
  await setRole('one', 'reader');
  expect((await one.sync()).kept).toHaveLength(1);
  expect(await one.texts('team')).toEqual(await hub.texts('team'));

  await setRole('one', 'writer');
  await one.sync();
  await one.save('Written offline.', { kb: 'team' });
  await hub.call('DELETE', '/users/one');
  await expect(one.sync()).rejects.toThrow('401');
  expect(await one.texts()).toEqual(['The contract ends in June.', 'Written offline.']);
  const holders = Object.entries(one.user.stored()).filter(
    ([name, bytes]) => !name.startsWith('backups') && bytes.includes('zanzibar'),
  );
  expect(holders.map(([name]) => name)).toEqual([]);
});

test("what is moved out of a member's reach leaves their machine, but for their unsent edit", async () => {
  const { hub, join } = await newTeam();
  const notes = [await hub.save(PORT, { kb: 'team' }), await hub.save('Deploys are on Tuesday.', { kb: 'team' })];
  const one = await join('one');
  await one.sync();
  await one.call('PATCH', `/memories/${notes[1].id}`, { text: 'Deploys are on Friday.' });
  for (const { id } of notes) await hub.call('PATCH', `/memories/${id}`, { new_kb: 'private' });
  expect((await one.sync()).kept).toHaveLength(1);
  expect([await one.texts(), await one.list('team', '&deleted=true')]).toEqual([['Deploys are on Friday.'], []]);

  await hub.call('PATCH', `/memories/${notes[0].id}`, { new_kb: 'team' });
  await one.sync();
  expect(await one.texts('team')).toEqual([PORT]);
});

test('a key that never reaches the hub removes no copy, and a removal that is cut off leaves no gap', async () => {
  const { hub, join, setRole } = await newTeam();
  await hub.save(PORT, { kb: 'team' });
  const one = await join('one');
  await one.sync();
  const stripped = { ...one.target, key: { value: ' ', source: 'flag' } };
  await expect(new TeamSync({ target: stripped }, one.local).run()).rejects.toThrow('401');
  const onEmptyStore = { ...one.target, url: (await newMachine(ON_SQLITE)).url };
  await expect(new TeamSync({ target: onEmptyStore }, one.local).run()).rejects.toThrow('401');
  expect(await one.texts()).toEqual([PORT]);

  await hub.call('DELETE', '/knowledge-bases/team/members/one');
  const call = one.local.call.bind(one.local);
  vi.spyOn(one.local, 'call').mockImplementation(async (name, ...rest) => {
    const reply = await call(name, ...rest);
    if (name === 'dropTeamCopy') throw new Error('cut off');
    return reply;
  });
  await expect(one.sync()).rejects.toThrow('cut off');
  await setRole('one', 'writer');
  await one.sync();
  expect(await one.texts()).toEqual([PORT]);
});

test('private notes follow only by choice, and leaving the team keeps them', async () => {
  const { hub, join } = await newTeam();
  await hub.save(PORT, { kb: 'team' });
  const one = await join('one', { syncsPrivate: true });
  await one.save('From the laptop.');
  await one.account.save('From the desktop.');
  await one.sync();
  expect(await one.account.texts('private')).toEqual(['From the desktop.', 'From the laptop.']);
  expect(await removeTeamCopy(one.local)).toMatchObject({ dropped: 1, kept: [] });
  expect(await one.texts()).toEqual(['From the desktop.', 'From the laptop.']);
});

test('a run gives way to the next, which goes on with it, and finds a private knowledge base by its first memory', async () => {
  const { hub, join } = await newTeam();
  await hub.save(PORT, { kb: 'team' });
  const one = await join('one');
  const { id } = await one.call('POST', '/knowledge-bases', { name: 'drafts' });
  const sync = new TeamSync({ target: one.target, syncsPrivate: true }, one.local);
  await sync.run(undefined, { isWanted: () => true });
  expect((await readProgress(one.local)).synced_at).toBeUndefined();

  await one.save('A first draft.', { kb: 'drafts' });
  await sync.run({ local: new Set([id]), hub: new Set() });
  expect((await readProgress(one.local)).synced_at).toBeDefined();
  expect([await one.texts('team'), await one.account.texts('drafts')]).toEqual([[PORT], ['A first draft.']]);
});

test('a hub that was restored from a backup gets back what it lost', async () => {
  const { hub, join } = await newTeam(ON_SQLITE);
  const one = await join('one');
  await one.sync();
  await hub.user.json(['store', 'backup']);
  await one.save(PORT, { kb: 'team' });
  for (let round = 0; round < 2; round++) await one.sync();
  await hub.user.json(['store', 'restore', '--yes']);
  await hub.user.json(['hub', 'start']);
  for (const text of ['Deploys are on Tuesday.', 'Invoices are in cents.']) await hub.save(text, { kb: 'team' });
  await one.sync();
  for (const each of [hub, one]) expect(await each.texts('team')).toHaveLength(3);
});

test('whatever members do between syncs, all end with the same memories', async () => {
  const { hub, join } = await newTeam();
  const members = [await join('one'), await join('two')];
  for (const member of members) await member.sync();
  const step = fc.tuple(fc.nat(2), fc.constantFrom('save', 'save', 'forget', 'restore', 'sync'), fc.nat(2));
  let count = 0;
  for (const steps of fc.sample(fc.array(step, { minLength: 10, maxLength: 14 }), { seed: 20, numRuns: 3 })) {
    for (const [who, action, note] of steps) {
      const [actor, uri] = [members[who] ?? hub, `note://${note}`];
      const path = `/memories/${encodeURIComponent(uri)}`;
      if (action === 'save') await actor.save(`Text ${++count}`, { kb: 'team', uri });
      else if (action === 'sync') await actor.sync?.();
      else
        await (action === 'forget'
          ? actor.send('DELETE', `${path}?kb=team`)
          : actor.send('POST', `${path}/restore`, { kb: 'team' }));
    }
    for (const member of [...members, members[0]]) await member.sync();
    for (const member of members) expect(await member.texts()).toEqual(await hub.texts('team'));
  }
});

test('the Runtime follows both ways, and recalls while the hub is away', async () => {
  const { hub, join } = await newTeam();
  const one = await join('one');
  one.user.write('.memhub/credentials.json', { team_url: hub.url, team_api_key: one.account.key });
  await one.user.json(['runtime', 'start', '--no-startup']);
  const until = (side, texts, kb) =>
    vi.waitFor(async () => expect(await side.texts(kb)).toEqual(texts), { timeout: 60_000 });
  await until(one, [], 'team');
  await hub.save(PORT, { kb: 'team' });
  await until(one, [PORT]);

  await hub.user.json(['hub', 'stop']);
  expect(await one.find('staging port')).toHaveLength(1);
  await one.save('Written offline.', { kb: 'team' });
  await hub.user.json(['hub', 'start']);
  await until(hub, [PORT, 'Written offline.']);
  await hub.call('DELETE', '/knowledge-bases/team/members/one');
  await until(one, []);
});
