import { expect, test } from 'vitest';
import { newHub } from '../../support/hub.ts';
import { newTeam } from '../../support/team.ts';
import { eventually, newUser } from '../../support/user.ts';

const DENY = { action: 'deny', pattern: 'git push*--force*', reason: 'Open a pull request.' };
const WARN = { ...DENY, action: 'warn', reason: 'Are you sure?' };

const trailOf = async ({ call }, filter = {}) =>
  (await call('GET', `/activities?${new URLSearchParams(filter)}`)).items;
const namesIn = async (...asked) => (await trailOf(...asked)).map((each) => [each.action, each.target_name]);

test('a rule that replaces another says so, and both ends of the change are audited', async () => {
  const user = newUser();
  const add = (flag, reason) => ['rule', 'add', flag, DENY.pattern, '--reason', reason];
  const first = await user.json(add('--deny', DENY.reason));
  expect(await user.json(add('--deny', DENY.reason))).toEqual(first);
  const { stdout } = await user.run(add('--warn', WARN.reason));
  expect(stdout).toMatch(/It replaces: deny git push\*--force\*.*\n {2}Open a pull request\./);

  const { items } = await user.json(['rule', 'list']);
  expect(items).toMatchObject([WARN]);
  expect(await trailOf(await user.api(), { action: 'rule' })).toMatchObject([
    { action: 'rule.added', detail: { action: 'warn', replaces: first.id } },
    { action: 'rule.removed', target_id: first.id, detail: { action: 'deny', replaced_by: items[0].id } },
    { action: 'rule.added', target_id: first.id },
  ]);
});

test("a caller can refuse to replace a rule or a webhook's secret, and an own rule leaves the team's alone", async () => {
  const { call, send } = await newHub();
  const webhook = { on: 'stop', notify: 'http://127.0.0.1:1/hook', replace: false };
  await call('POST', '/rules', { ...DENY, for_team: true });
  await call('POST', '/event-rules', webhook);
  expect((await send('POST', '/rules', { ...WARN, for_team: true, replace: false })).status).toBe(409);
  expect((await send('POST', '/event-rules', webhook)).status).toBe(409);
  await call('POST', '/rules', { ...WARN, replace: false });
  expect((await call('GET', '/rules')).items).toMatchObject([{ ...DENY, team: 'all' }, WARN]);
});

test('trying a command finds the rules of every scope as a hook would, and records nothing', async () => {
  const hub = await newHub();
  await hub.call('POST', '/rules', { ...DENY, repo: 'example.com/acme/shop' });
  const matched = async (command) => (await hub.call('POST', '/rules/match', { command })).items;
  expect(await matched('cd web && sudo git push origin main --force')).toMatchObject([DENY]);
  expect(await matched('git push && echo --force')).toEqual([]);
  expect(await namesIn(hub)).toEqual([['rule.added', DENY.pattern]]);
});

test('the audit trail is filtered by kind, time and text, and paged', async () => {
  const hub = await newHub();
  await hub.save('Money is kept in cents.', { title: '金额 100% in Cents' });
  await hub.call('POST', '/rules', DENY);
  await hub.dispatch({ type: 'pre_exec', command: 'git push "my fork" --force' });
  const denied = ['command.denied', DENY.pattern];
  await eventually(async () => expect(await namesIn(hub, { action: 'command' })).toEqual([denied]));

  const created = ['memory.created', '金额 100% in Cents'];
  expect(await namesIn(hub, 'action=memory.created&action=command')).toEqual([denied, created]);
  expect(await namesIn(hub, { action: 'mem' })).toEqual([]);
  for (const query of ['金额', 'cENTS', '%']) expect(await namesIn(hub, { query })).toEqual([created]);
  expect(await namesIn(hub, { query: '"my fork"' })).toEqual([denied]);
  expect(await namesIn(hub, { since: '2001-01-01T00:00:00+05:30' })).toHaveLength(3);
  expect(await namesIn(hub, { since: '2999-01-01T00:00:00Z' })).toEqual([]);
  const { next_cursor: cursor } = await hub.call('GET', '/activities?query=push&limit=1');
  expect(await namesIn(hub, { query: 'push', cursor })).toEqual([['rule.added', DENY.pattern]]);
});

test('the audit trail names no memory that was purged, or that its reader has lost', async () => {
  const { admin, one } = await newTeam();
  await admin.call('POST', '/knowledge-bases', { name: 'ops', visibility: 'members' });
  await admin.call('POST', '/knowledge-bases/ops/members', { user: 'one', role: 'writer' });
  const [own] = [await one.save('The walrus is retired.'), await one.save('The walrus moves.', { kb: 'ops' })];
  expect(await trailOf(one, { query: 'walrus' })).toHaveLength(2);

  await one.call('DELETE', `/memories/${own.id}?purge=true`);
  await admin.call('DELETE', '/knowledge-bases/ops/members/one');
  expect(await trailOf(one, { query: 'walrus' })).toEqual([]);
  expect(JSON.stringify(await trailOf(one))).not.toMatch(/walrus/i);
  expect(await namesIn(one, { action: 'memory.purged' })).toEqual([['memory.purged', null]]);
});
