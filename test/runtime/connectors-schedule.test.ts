import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { installLark, minute } from '../support/fake-lark-cli.ts';
import { deadAddress } from '../support/servers.ts';
import { eventually, newUser, write } from '../support/user.ts';

const INTERVAL_MS = 600;
const env = { MEMHUB_CONNECTOR_MINUTES: String(INTERVAL_MS / 60_000), MEMHUB_LARK_HISTORY_DAYS: '5' };
const texts = async (user) => (await user.json(['list', '--all'])).items.map(({ text }) => text).sort();
const statusOf = async (user, name) =>
  (await user.json(['connector', 'list'])).items.find((each) => each.name === name);
const larkProcesses = (user) => user.processes().filter((line) => /lark-cli|connector scheduled/.test(line));

test('nothing syncs until it is turned on, nor while memhub is paused there or the hub is stopped', async () => {
  const user = newUser({ env });
  const [paused, off] = [await user.repo('paused'), await user.repo('off')];
  for (const folder of [paused, off])
    user.write(`.claude/projects/${folder.replace(/[^a-zA-Z0-9]/g, '-')}/memory/fact.md`, `Of ${folder.slice(-3)}.`);
  write(join(off, 'memhub.config.jsonc'), { enabled: false });
  user.write('.hermes/memories/USER.md', 'Likes tea.');
  await user.json(['pause', '--repo'], { cwd: paused });
  await user.json(['runtime', 'start']);
  await sleep(2 * INTERVAL_MS);
  expect(await texts(user)).toEqual([]);

  await user.json(['pause']);
  expect((await user.json(['connector', 'enable', 'local-memory'])).not_scheduled.hint).toContain('memhub resume');
  await sleep(2 * INTERVAL_MS);
  expect(await texts(user)).toEqual([]);
  await user.json(['resume']);
  await eventually(async () => expect((await statusOf(user, 'local-memory')).synced_at).toBeDefined());
  expect(await texts(user)).toEqual(['Likes tea.']);
  await user.json(['resume', '--repo'], { cwd: paused });
  await eventually(async () => expect(await texts(user)).toEqual(['Likes tea.', 'Of sed.']));

  await user.json(['hub', 'stop']);
  await sleep(2 * INTERVAL_MS);
  expect((await user.json(['hub', 'status'])).running).toBe(false);
});

test('--skip-connectors stops the schedule, not `sync`; and `list` needs no hub', async () => {
  const user = newUser({ env });
  user.write('.hermes/memories/USER.md', 'Likes tea.');
  await user.json(['connector', 'enable', 'local-memory']);
  await user.json(['runtime', 'start', '--skip-connectors']);
  await sleep(2 * INTERVAL_MS);
  expect(await user.json(['connector', 'sync', 'local-memory'])).toMatchObject({ created: 1 });
  expect((await user.run(['connector', 'list'])).stdout).toMatch(
    /local-memory: on, synced just now, 1 item\n[^]*--skip/,
  );

  await user.json(['runtime', 'stop']);
  const url = await deadAddress();
  const { code, stdout } = await user.run(['connector', 'list', '--base-url', url]);
  expect(code).toBe(0);
  expect(stdout).toMatch(new RegExp(`local-memory: off[^]*Cannot reach ${url}`));
});

test('each failure doubles the wait, and a success ends it', async () => {
  const user = newUser({ env });
  const lark = installLark(user, { minutes: [minute('one', 1)], failure: [4, 'the network is down'] });
  await user.json(['connector', 'enable', 'lark-minutes']);
  await user.json(['runtime', 'start']);
  const last = () => user.readJson('.memhub/state/connectors.json')['lark-minutes'].last;
  await eventually(() => expect(last().failures).toBe(2));
  const { at } = last();
  lark.change({ failure: undefined });
  await eventually(() => expect(last().failures).toBe(0));
  expect(lark.calls('minutes +search')[2].at).toBeGreaterThanOrEqual(Date.parse(at) + 4 * INTERVAL_MS);
  expect(await statusOf(user, 'lark-minutes')).toMatchObject({ items: 1, failures: 0 });
  expect(user.read('.memhub/runtime.log')).toContain('the network is down');
});

test.runIf(process.platform === 'linux').each(['stopped', 'killed'])(
  'when the Runtime is %s its sync ends with its children, and a manual one has waited for it',
  async (how) => {
    const user = newUser({ env });
    const lark = installLark(user, { minutes: [minute('a1', 2), minute('a2', 1)], hangsAtGet: 'a2' });
    await user.json(['connector', 'enable', 'lark-minutes']);
    const { pid } = await user.json(['runtime', 'start']);
    await lark.hanging();
    lark.change({ hangsAtGet: undefined });
    const manual = user.json(['connector', 'sync', 'lark-minutes']);
    await sleep(2 * INTERVAL_MS);
    expect(lark.calls('minutes +detail')).toHaveLength(1);

    if (how === 'killed') process.kill(pid, 'SIGKILL');
    else await user.json(['runtime', 'stop']);
    expect(await manual).toMatchObject({ created: 1, unchanged: 1 });
    await eventually(() => expect(larkProcesses(user)).toEqual([]));
    expect(existsSync(user.path('.memhub/run/connectors/lark-minutes/work'))).toBe(false);
  },
);

test('setup shows the connectors before it turns them on, and a `disable` outlasts it', async () => {
  const user = newUser();
  const lark = installLark(user, { user: undefined });
  const setup = ['setup', '--agent', 'none'];
  const areOn = async () => (await user.json(['connector', 'list'])).items.map(({ enabled }) => enabled);
  const unconfirmed = await user.run(setup);
  expect(unconfirmed.stderr).toMatch(/lark-minutes, off: lark-cli is not signed in.\n +local-memory, on: it reads/);
  expect([unconfirmed.code, existsSync(user.path('.memhub'))]).toEqual([2, false]);
  await user.json([...setup, '--yes', '--skip-connectors']);
  expect(await areOn()).toEqual([false, false, false]);
  expect((await user.json([...setup, '--yes'])).connectors).toMatchObject([
    { enabled: false },
    { enabled: true },
    { enabled: true },
  ]);

  lark.change({ user: 'ou_first' });
  await user.json(['connector', 'disable', 'local-memory']);
  await user.json([...setup, '--yes']);
  expect(await areOn()).toEqual([true, false, true]);
  await user.json(['runtime', 'stop']);
  expect((await user.json(['doctor'])).checks.filter(({ name }) => /^(lark|local)-/.test(name))).toMatchObject([
    { name: 'lark-minutes', fix: 'Run `memhub runtime start`.' },
  ]);
});
