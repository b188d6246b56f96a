import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { daysAgo, installLark, minute } from '../support/fake-lark-cli.ts';
import { killProcess } from '../support/kills.ts';
import { newUser } from '../support/user.ts';

const SYNC = ['connector', 'sync', 'lark-minutes'];
const WORK = '.memhub/run/connectors/lark-minutes/work';
const uriOf = (token) => `lark://minutes/${token}`;
const stored = async (user) =>
  (await user.json(['list', '--all', '--limit', '200'])).items.map(({ uri, version }) => `${uri} ${version}`).sort();
const onceEach = (minutes) => minutes.map(({ token }) => `${uriOf(token)} 1`).sort();

test('every minute is stored once, across windows, roles and pages that change their order', async () => {
  const user = newUser();
  const crowded = Array.from({ length: 33 }, (_, index) => minute(`busy${index}`, 36 + index * 0.75));
  const minutes = [
    ...crowded,
    minute('oldest', 89.9),
    minute('attended', 20, { roles: ['participant'] }),
    minute('both', 1, { roles: ['owner', 'participant'] }),
  ];
  const lark = installLark(user, { minutes: [...minutes, minute('tooold', 91)], reshuffles: true });
  expect(await user.json(SYNC)).toMatchObject({ ok: true, created: 36, unchanged: 0, pending: 0, failed: 0 });
  expect(await stored(user)).toEqual(onceEach(minutes));
  expect(lark.calls('minutes +search').some((call) => call['page-token'])).toBe(true);

  // One that is listed late lies behind the cursor, in the overlap.
  const [searches, fetches] = [lark.calls('minutes +search').length, lark.calls('minutes +detail').length];
  lark.change({ minutes: [...minutes, minute('late', 2)] });
  expect(await user.json(SYNC)).toMatchObject({ created: 1, updated: 0, unchanged: 1 });
  expect(lark.calls('minutes +search')).toHaveLength(searches + 2);
  expect(lark.calls('minutes +detail').slice(fetches)).toMatchObject([{ 'minute-tokens': 'late' }]);
});

test('a minute is one global document, with its parts and without its secrets', async () => {
  const user = newUser({ env: { TZ: 'Asia/Shanghai', MEMHUB_LARK_HISTORY_DAYS: '10' } });
  const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const planning = minute('plan', 5, {
    title: '退款 planning',
    summary: 'Refund webhooks move to the Kestrel queue.',
    todos: [{ content: 'Drain the old queue', assignees: ['ops'], is_done: false }, null],
    chapters: [{ title: 'Queues', start_ms: '65000', summary_content: 'Why Kestrel.' }],
    transcript: `\uFEFFSpeaker 1 00:01:05\r\nThe token is ${secret}\r\n`,
  });
  installLark(user, { minutes: [planning], isOldVersion: true });
  await user.json(SYNC, { cwd: await user.repo('shop') });
  const memory = await user.json(['get', uriOf('plan')]);
  expect(memory).toMatchObject({ title: '退款 planning', scope: 'global', document_format: 'markdown' });
  const day = new Date(planning.created + 8 * 3_600_000).toISOString().slice(0, 10);
  for (const part of [
    `- Date: ${day} `,
    '- Link: https://example.com/minutes/plan',
    '- [ ] Drain the old queue (ops)',
    '### 00:01:05 Queues\n\nWhy Kestrel.',
    '## Transcript\n\nSpeaker 1 00:01:05\nThe token is [REDACTED]',
  ])
    expect(memory.text).toContain(part);
  expect(await user.uris('Kestrel queue')).toEqual([uriOf('plan')]);
  expect(await user.json([...SYNC, '--full'], { env: { TZ: 'UTC' } })).toMatchObject({ unchanged: 1, updated: 0 });
});

test('a minute that is not ready holds up nothing, and is fetched later, or given up', async () => {
  const user = newUser({ env: { MEMHUB_LARK_HISTORY_DAYS: '20' } });
  const lark = installLark(user, {
    minutes: [
      minute('slow', 15, { state: 'processing' }),
      minute('locked', 14, { state: 'forbidden' }),
      minute('half', 13, { summary: '', next_command: 'lark-cli minutes +detail --wait-ready' }),
      minute('fine', 12),
    ],
  });
  expect(await user.json(SYNC)).toMatchObject({ ok: true, created: 2, pending: 3 });
  lark.edit('slow', { state: undefined });
  lark.edit('half', { summary: 'It came later.', next_command: undefined });
  expect(await user.json(SYNC)).toMatchObject({ created: 1, updated: 1, pending: 1 });
  expect((await user.json(['get', uriOf('half')])).text).toContain('It came later.');

  // Alone in its batch, it makes lark-cli exit 1.
  expect((await user.json(SYNC)).details).toMatchObject([
    { status: 'pending', reason: expect.stringContaining('No read permission') },
  ]);
  const { call } = await user.api();
  const [connection] = (await call('GET', '/connections')).items;
  Object.assign(connection.cursor.position.pending.locked, { since: daysAgo(15), attempts: 9 });
  await call('POST', '/connections', connection);
  expect(await user.json(SYNC)).toMatchObject({ pending: 0, skipped: 1 });
  expect(await user.json(SYNC)).toMatchObject({ pending: 0, skipped: 0 });
});

test('after a kill in mid-sync nothing is missed or doubled, and what was purged meanwhile stays out', async () => {
  const user = newUser();
  const minutes = [minute('a1', 80), minute('b1', 50), minute('b2', 49), minute('b3', 48), minute('c1', 10)];
  const lark = installLark(user, { minutes, hangsAtGet: 'b3' });
  const sync = user.start([...user.command, ...SYNC]);
  const pid = await lark.hanging();
  sync.kill('SIGKILL');
  await killProcess(pid);
  await sync.done;
  expect(await stored(user)).toEqual(onceEach(minutes.slice(0, 3)));
  expect(existsSync(user.path(`${WORK}/minutes/b3/transcript.txt`))).toBe(true);

  await user.json(['forget', uriOf('b1'), '--purge', '--yes']);
  lark.change({ hangsAtGet: undefined });
  expect(await user.json(SYNC)).toMatchObject({ created: 2, updated: 0, unchanged: 1, skipped: 1 });
  expect(await stored(user)).toEqual(onceEach(minutes.filter(({ token }) => token !== 'b1')));
  expect(lark.calls('minutes +detail').filter((call) => call['minute-tokens'] === 'a1')).toHaveLength(1);
  expect(existsSync(user.path(WORK))).toBe(false);
});

test('--full finds edits, and brings back nothing that was forgotten or purged', async () => {
  const user = newUser({ env: { MEMHUB_LARK_HISTORY_DAYS: '20' } });
  const lark = installLark(user, { minutes: [minute('edited', 15), minute('forgotten', 1), minute('purged', 1)] });
  await user.json(SYNC);
  await user.json(['forget', uriOf('forgotten')]);
  await user.json(['forget', uriOf('purged'), '--purge', '--yes']);
  lark.change({ user: 'ou_through_another_app' });
  expect(await user.json(SYNC)).toMatchObject({ created: 0, unchanged: 3 });
  for (const token of ['edited', 'forgotten', 'purged']) lark.edit(token, { summary: 'Corrected.' });
  expect(await user.json([...SYNC, '--full'])).toMatchObject({ created: 0, updated: 1, skipped: 2 });
  expect(await stored(user)).toEqual([`${uriOf('edited')} 2`]);

  // The cursor is the hub's, so another hub gets everything.
  expect(await user.json([...SYNC, '--store', user.path('other')])).toMatchObject({ created: 3 });
});

test('a transcript is cut at the limit, and is never read from outside the folder', async () => {
  const user = newUser({ env: { MEMHUB_LARK_HISTORY_DAYS: '5' } });
  const outside = minute('outside', 2, { transcript_file: user.write('private.txt', 'Not for memhub.') });
  installLark(user, { minutes: [outside, minute('long', 3, { transcript: `会${' '.repeat(996)}\n`, repeat: 6000 })] });
  const report = await user.json(SYNC, { code: 1 });
  expect(report).toMatchObject({ created: 1, failed: 1 });
  expect(report.error.message).toContain('outside its folder');
  expect(await stored(user)).toEqual([`${uriOf('long')} 1`]);
  expect((await user.json(['get', uriOf('long')])).text.slice(0, 500)).toContain('its end is left out');
});

test('a failure says its cause and the next step', async () => {
  const user = newUser();
  expect((await user.error(SYNC)).hint).toContain('npm install -g @larksuite/cli');
  const lark = installLark(user, { user: undefined });
  expect((await user.error(SYNC)).hint).toContain('lark-cli auth login --scope');
  lark.change({ user: 'ou_first', failure: [3, 'missing scope', 'ask for minutes:minutes.search:read'] });
  const { code, stdout } = await user.run(SYNC);
  expect(code).toBe(1);
  expect(stdout).toMatch(/missing scope\n +ask for minutes:minutes.search:read/);
  expect((await user.json(['request', 'GET', '/connections'])).items).toMatchObject([{ status: 'failed' }]);
  expect((await user.error(['connector', 'sync', 'lark'], { code: 2 })).hint).toContain('lark-minutes');
});
