import { expect, test } from 'vitest';
import { testFrom } from '../support/programs.ts';
import { addMember, newMachine } from '../support/syncing.ts';
import { tasksOf } from '../support/tasks.ts';
import { eventually, newUser } from '../support/user.ts';

const PORT = 'Staging listens on port 8443.';
const SETUP = ['setup', '--yes', '--agent', 'none', '--no-startup', '--skip-connectors'];

async function newTeam() {
  const hub = await newMachine();
  await hub.call('POST', '/knowledge-bases', { name: 'team', visibility: 'team', team_role: 'writer' });
  return { hub, account: await addMember(hub, 'dev') };
}

/** As after `setup --team`, with no Runtime: each command syncs by itself. */
async function memberOf({ url, key }) {
  const user = newUser();
  user.write('.memhub/credentials.json', { team_url: url, team_api_key: key });
  await user.json(['sync']);
  return user;
}

const textsOf = async (user, ...flags) =>
  (await user.json(['list', '--all', ...flags])).items.map(({ text }) => text).toSorted();

test('setup --team recalls here, sends only what is shared, and runs tasks from the team’s hub', async () => {
  const { hub, account } = await newTeam();
  await hub.save(PORT, { kb: 'team', scope: 'global' });
  const user = newUser();
  await user.json(['memorize', 'My zanzibar plan.']);
  await user.json([
    'adapter',
    'install',
    user.write(
      'a.mjs',
      `export default { name: 'shell', run: (task) => task.exec('sh', [], { input: task.prompt }) };`,
    ),
  ]);
  await user.json(['runtime', 'allow', '.']);
  const result = await user.json([...SETUP, '--team', hub.url, '--api-key', account.key]);
  expect(result).toMatchObject({
    hub: 'local',
    user: { name: 'dev' },
    node: { status: 'online' },
    team: { url: hub.url, connected: true, knowledge_bases: [{ name: 'team', memories: 1 }] },
  });
  expect((await user.json(['recall', 'which port does staging listen on, in zanzibar?'])).injected).toBeTruthy();
  await user.json(['memorize', '--kb', 'team', 'Deploys are on Tuesday.']);
  await eventually(async () => expect(await hub.list('team')).toMatchObject([{ author: 'dev' }, { text: PORT }]));
  expect((await user.json(['list', '--kb', 'team'])).items).toMatchObject([{ author: 'dev' }, { author: 'owner' }]);
  expect(Object.values(hub.user.stored()).some((bytes) => bytes.includes('zanzibar'))).toBe(false);

  const tasks = tasksOf(user);
  const first = await tasks.run('echo one');
  expect((await account.call('GET', '/tasks')).items).toMatchObject([{ id: first.id, status: 'succeeded' }]);
  const { api_key } = await user.json(['key', 'create', 'ci']);
  expect((await user.json(['me', '--base-url', hub.url, '--api-key', api_key])).user.name).toBe('dev');
  expect((await user.json(['console'])).team_url).toContain(hub.url);

  await hub.user.json(['hub', 'stop']);
  const second = await tasks.run('echo two');
  await eventually(async () =>
    expect((await user.json(['status'])).team).toMatchObject({ connected: false, problem: {} }),
  );
  expect((await user.json(['doctor'])).checks).toContainEqual(
    expect.objectContaining({ name: 'team', status: 'warn' }),
  );
  await hub.user.json(['hub', 'start']);
  const page = await user.json(['task', 'list', '--limit', '1']);
  const next = await user.json(['task', 'list', '--cursor', page.next_cursor]);
  expect([...page.items, ...next.items].map(({ id }) => id)).toEqual([second.id, first.id]);
});

test('a hub or key that cannot be followed is not saved', async () => {
  const { hub } = await newTeam();
  const user = newUser();
  const limited = (await hub.call('POST', '/keys', { kb: 'team' })).api_key;
  const own = await user.api();
  for (const [url, key, cause] of [
    [hub.url, 'mh_wrong', 'HTTP 401'],
    [hub.url, limited, 'limited to one knowledge base'],
    [own.url, own.key, "this machine's own hub"],
  ])
    expect((await user.error([...SETUP, '--team', url, '--api-key', key])).message).toContain(cause);
  expect((await user.json(['status'])).team).toBeNull();
  for (const flags of [['--team', hub.url, '--local'], ['--team', hub.url, '--base-url', hub.url], ['--sync-private']])
    await user.error([...SETUP, ...flags], { code: 2 });
});

test("sharing and the team's rules are changed on its hub, and hold here at once", async () => {
  const { hub, account } = await newTeam();
  const admin = await memberOf(hub);
  await admin.json(['kb', 'create', 'ops', '--visibility', 'members']);
  await admin.json(['memorize', '--kb', 'ops', PORT]);
  await admin.json(['kb', 'create', 'drafts']);
  await admin.json(['memorize', '--kb', 'drafts', 'Invoices are in cents.']);
  await admin.error(['kb', 'share', 'drafts', 'nobody']);
  expect((await hub.call('GET', '/knowledge-bases')).items.map(({ name }) => name)).not.toContain('drafts');
  await admin.json(['kb', 'share', 'drafts', 'dev']);
  expect(await account.texts()).toEqual(['Invoices are in cents.']);
  expect(await textsOf(admin)).toEqual(['Invoices are in cents.', PORT]);
  const names = (await admin.json(['kb', 'list'])).items.map(({ name }) => name);
  expect(names.toSorted()).toEqual(['drafts', 'ops', 'private', 'team']);

  await admin.json(['rule', 'add', '--team', '--deny', 'rm -rf /*', '--reason', 'No.', '--scope', 'global']);
  const event = JSON.stringify({ type: 'pre_exec', command: 'rm -rf /srv' });
  const dev = await memberOf(account);
  for (const user of [admin, dev]) expect((await user.json(['hook', 'run', '--event', event])).decision).toBe('deny');
  expect((await dev.error(['rule', 'remove', 'rm -rf /*'])).code).toBe('forbidden');
  await admin.json(['rule', 'remove', 'rm -rf /*']);
  expect((await admin.json(['rule', 'list'])).items).toEqual([]);
});

test('a sync sends no private note unless it is named, and signing out takes the copy away', async () => {
  const { hub, account } = await newTeam();
  await hub.save(PORT, { kb: 'team' });
  const user = await memberOf(account);
  await user.json(['memorize', 'My own plan.']);
  await user.json(['sync']);
  expect(await account.texts('private')).toEqual([]);
  await user.json(['sync', '--kb', 'private']);
  expect(await account.texts('private')).toEqual(['My own plan.']);

  await user.json(['memorize', '--kb', 'team', 'Not sent yet.']);
  expect(await user.json(['auth', 'logout'])).toMatchObject({ removed: true });
  expect([await textsOf(user), await hub.texts('team')]).toEqual([['My own plan.'], ['Not sent yet.', PORT]]);
  expect((await user.json(['status'])).team).toMatchObject({ signed_in: false });
  await user.json(['login', '--api-key', account.key]);
  await user.json(['sync']);
  expect(await textsOf(user, '--kb', 'team')).toHaveLength(2);
  expect(await user.json(['auth', 'status'])).toMatchObject({
    hub: 'local',
    team: { url: hub.url },
    user: { name: 'dev' },
  });
});

testFrom('ci', 'a thin client that joins keeps its private notes, and can go back or leave', async () => {
  const { hub, account } = await newTeam();
  await hub.save(PORT, { kb: 'team' });
  await account.save('Saved as a thin client.');
  const user = newUser();
  await user.json(['memorize', 'Left behind.']);
  await user.json(['login', '--base-url', hub.url, '--api-key', account.key]);
  await user.json([...SETUP, '--team', hub.url]);
  expect(await textsOf(user)).toEqual(['Left behind.', 'Saved as a thin client.', PORT]);
  expect(await account.texts('private')).toEqual(['Saved as a thin client.']);

  expect((await user.json([...SETUP, '--sync-private'])).team.syncs_private).toBe(true);
  await eventually(async () => expect(await account.texts('private')).toHaveLength(2));
  expect((await user.json(SETUP)).team.syncs_private).toBe(true);
  expect((await user.json([...SETUP, '--no-sync-private'])).team.syncs_private).toBe(false);

  expect(await user.json([...SETUP, '--base-url', hub.url])).toMatchObject({ hub: 'remote', user: { name: 'dev' } });
  await user.json([...SETUP, '--local']);
  expect(await textsOf(user)).toEqual(['Left behind.', 'Saved as a thin client.']);
  expect(user.readJson('.memhub/credentials.json')).toEqual({});
});
