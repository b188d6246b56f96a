// Nobody gains or loses access that the change did not ask for.
import { once } from 'node:events';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { SILENCE_MS } from '../../../src/protocol/node-link.ts';
import { callerOf, newTeam, tokenIn } from '../../support/team.ts';

const [KB, MEMBERS] = ['/knowledge-bases/ops', '/knowledge-bases/ops/members'];
const PASSWORD = 'made-up passphrase 1';
const roleOf = async (user) => (await user.send('GET', KB)).json.role;

test('making a knowledge base private ends its memberships for good', async () => {
  const { admin, one, two } = await newTeam();
  await admin.call('POST', '/knowledge-bases', { name: 'ops' });
  for (const reopen of [
    ['POST', MEMBERS, { user: 'two' }],
    ['PATCH', KB, { visibility: 'members' }],
  ]) {
    await admin.call('POST', MEMBERS, { user: 'one', role: 'writer' });
    await admin.call('PATCH', KB, { visibility: 'private' });
    expect((await admin.call('GET', MEMBERS)).items).toMatchObject([{ name: 'owner' }]);
    await admin.call(...reopen);
    expect([await roleOf(one), await roleOf(two)]).toEqual([undefined, reopen[0] === 'POST' ? 'reader' : undefined]);
  }
});

test('removing a member never gives them more, and says what they keep', async () => {
  const { user, admin, one } = await newTeam();
  await admin.call('POST', '/knowledge-bases', { name: 'ops', visibility: 'team', team_role: 'writer' });
  await admin.call('POST', MEMBERS, { user: 'one' });
  expect((await user.error(['kb', 'unshare', 'ops', 'one'])).message).toContain('would make them a writer');
  expect(await roleOf(one)).toBe('reader');
  await admin.call('POST', MEMBERS, { user: 'one', role: 'owner' });
  expect((await user.run(['kb', 'unshare', 'ops', 'one'])).stdout).toContain('they keep the role writer');
});

test.each([false, true])('an admin who narrows a team base keeps it (its creator removed: %s)', async (isRemoved) => {
  const { admin, one, two, join } = await newTeam();
  const second = await join('second', 'admin');
  await one.call('POST', '/knowledge-bases', { name: 'ops', visibility: 'team' });
  if (isRemoved) await admin.call('DELETE', '/users/one');
  const { role, owner_id } = await second.call('PATCH', KB, { visibility: 'members' });
  expect([role, owner_id, await roleOf(two)]).toEqual(['owner', isRemoved ? second.id : one.id, undefined]);
});

test('a change that rests on an outdated visibility or role changes nothing', async () => {
  const { admin, one } = await newTeam();
  await admin.call('POST', '/knowledge-bases', { name: 'ops' });
  const expected = { visibility: 'members' };
  expect(await admin.status('PATCH', KB, { visibility: 'team', expected })).toBe(409);
  expect(await admin.status('POST', MEMBERS, { user: 'one', expected })).toBe(409);
  expect(await admin.status('POST', MEMBERS, { user: 'one', role: 'writer', expected_role: 'reader' })).toBe(409);
  expect([(await admin.call('GET', KB)).visibility, await roleOf(one)]).toEqual(['private', undefined]);
  await admin.call('POST', MEMBERS, { user: 'one', expected_role: 'none', expected: { visibility: 'private' } });
  expect(await admin.status('POST', MEMBERS, { user: 'one', role: 'owner', expected_role: 'none' })).toBe(409);
  expect(await roleOf(one)).toBe('reader');
});

test('a key for someone else is limited to one of theirs, and an admin learns of no base that is closed to them', async () => {
  const { admin, one, two } = await newTeam();
  await one.call('POST', '/knowledge-bases', { name: 'job hunt' });
  await one.call('POST', '/knowledge-bases', { name: 'ops', visibility: 'team' });
  const own = await admin.call('POST', '/knowledge-bases', { name: 'salaries' });
  const { items } = await admin.call('GET', '/keys/knowledge-bases?user=one');
  expect(items.map(({ name }) => name).sort()).toEqual(['ops', 'private']);
  expect(items).toContainEqual({ id: (await one.call('GET', '/knowledge-bases/private')).id, name: 'private' });
  const refusal = await admin.send('POST', '/keys', { user: 'one', kb: own.id });
  expect([refusal.status, refusal.text.includes('job hunt')]).toEqual([404, false]);
  expect(await two.status('GET', '/keys/knowledge-bases?user=one')).toBe(403);
});

test('a new password ends a lockout, and a name may have either apostrophe', async () => {
  const { url, admin } = await newTeam();
  const anyone = callerOf(url);
  const link = await admin.call('POST', '/users', { name: "Dara O'Neil" });
  const signIn = (password) => anyone.status('POST', '/auth/session', { name: 'dara o’neil', password });
  await Promise.all(Array.from({ length: 10 }, () => signIn('wrong')));
  expect(await signIn('wrong')).toBe(429);
  await anyone.call('POST', '/auth/links/use', { token: tokenIn(link.url), password: PASSWORD });
  expect(await signIn(PASSWORD)).toBe(200);
  expect(await admin.status('POST', '/users', { name: 'Dara O’Neil' })).toBe(400);
  expect(await admin.status('POST', '/users', { name: '阿依古丽·买买提' })).toBe(200);
});

test('a disabled user is out at once by every way in, and has everything back when enabled', async () => {
  const { user, url, admin, one, join } = await newTeam();
  const anyone = callerOf(url);
  const { uri } = await one.save('The zeppelin docks at noon.');
  const { token } = await anyone.call('POST', '/auth/links/use', { token: tokenIn(one.url), password: PASSWORD });
  const link = { token: tokenIn((await one.call('POST', '/auth/links', {})).url) };
  const waysIn = async () => ({
    key: await one.status('GET', '/auth/me'),
    password: await anyone.status('POST', '/auth/session', { name: 'one', password: PASSWORD }),
    session: await callerOf(url, token).status('GET', '/auth/me'),
    link: await anyone.status('POST', '/auth/links/read', link),
  });
  const ends = [];
  for (const follows of [true, false]) {
    const node = new WebSocket(`${url}/api/runtime/gateway`, { headers: { authorization: `Bearer ${one.key}` } });
    await once(node, 'open');
    const hello = { node_key: `box-${follows}`, name: 'box', platform: 'linux', version: '1', machine: 'm', follows };
    node.send(JSON.stringify({ type: 'hello', ...hello }));
    await once(node, 'message');
    // Well before the hub would give up on a silent link.
    ends.push(once(node, 'close', { signal: AbortSignal.timeout(SILENCE_MS / 2) }));
  }

  await user.json(['user', 'disable', 'one']);
  await Promise.all(ends);
  expect(await waysIn()).toEqual({ key: 401, password: 401, session: 401, link: 401 });
  expect((await user.run(['user', 'list'])).stdout).toMatch(/one .* disabled/);
  expect(await admin.status('POST', '/users/one/reset', {})).toBe(400);
  expect(await admin.status('POST', '/keys', { user: 'one' })).toBe(400);

  await user.json(['user', 'enable', 'one']);
  expect(await waysIn()).toEqual({ key: 200, password: 200, session: 401, link: 401 });
  expect(await one.finds('zeppelin')).toEqual([uri]);
  const second = await join('second', 'admin');
  for (const name of ['owner', 'second']) expect(await second.status('POST', `/users/${name}/disable`, {})).toBe(400);
});

test("a removed user's knowledge base passes over a disabled member", async () => {
  const { admin, one, two, join } = await newTeam();
  await join('away');
  await one.call('POST', '/knowledge-bases', { name: 'ops' });
  await one.call('POST', MEMBERS, { user: 'away', role: 'owner' });
  await one.call('POST', MEMBERS, { user: 'two' });
  await admin.call('POST', '/users/away/disable', {});
  await admin.call('DELETE', '/users/one');
  expect(await roleOf(two)).toBe('owner');
});
