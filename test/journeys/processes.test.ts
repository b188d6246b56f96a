import { copyFileSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { bundle } from '../../dist-scripts/bundle.mjs';
import { hubOf } from '../../src/system/store-files.ts';
import { testFrom } from '../support/programs.ts';
import { BUNDLE, connectedUser, eventually, newUser, write } from '../support/user.ts';

const isConnected = async (user) => (await user.json(['runtime', 'status'])).gateway.connected;

testFrom('ci', '`hub stop` holds until the next real request, and a crash is mended by the Runtime', async () => {
  const user = await connectedUser({ spawn: true });
  expect(Number(user.read('.memhub/runtime.pid'))).toBe((await user.json(['runtime', 'status'])).pid);
  await user.json(['hub', 'stop']);
  await sleep(2000);
  expect(await user.json(['hub', 'status'])).toMatchObject({ running: false, url: null, pid: null });
  expect(await isConnected(user)).toBe(false);

  await user.json(['list']);
  await eventually(async () => expect(await isConnected(user)).toBe(true));
  const { pid } = await user.json(['hub', 'status']);
  process.kill(pid, 'SIGKILL');
  await eventually(async () => expect([null, pid]).not.toContain((await user.json(['hub', 'status'])).pid));
  await eventually(async () => expect(await isConnected(user)).toBe(true));
});

testFrom('ci', 'an idle hub exits, but not while a Runtime is connected', async () => {
  const user = await connectedUser({ spawn: true, env: { MEMHUB_HUB_IDLE_MINUTES: '0.05' } });
  await sleep(4000);
  expect((await user.json(['hub', 'status'])).running).toBe(true);
  await user.json(['runtime', 'stop']);
  await eventually(async () => expect((await user.json(['hub', 'status'])).running).toBe(false));
});

testFrom('slow', 'a Runtime whose Node was deleted restarts the hub through the launcher', async () => {
  const user = newUser({ spawn: true });
  const node = join(user.tmp, 'node');
  copyFileSync(process.execPath, node);
  expect((await user.exec([node, BUNDLE, 'setup', '--yes', '--agent', 'claude'])).code).toBe(0);
  const { pid } = await hubOf(user.store).find();
  rmSync(node);
  process.kill(pid, 'SIGKILL');
  await eventually(async () => expect([undefined, pid]).not.toContain((await hubOf(user.store).find())?.pid));
});

testFrom('ci', 'a frozen hub is stopped all the same', async () => {
  const user = newUser({ spawn: true });
  process.kill((await user.json(['hub', 'start'])).pid, 'SIGSTOP');
  expect((await user.json(['hub', 'stop'])).running).toBe(false);
});

test.runIf(process.platform === 'linux')(
  "background processes keep neither the caller's secrets nor its folder",
  async () => {
    const user = await connectedUser({ spawn: true, env: { ANTHROPIC_API_KEY: 'private' } });
    for (const name of ['hub', 'runtime']) {
      const { pid } = await user.json([name, 'status']);
      expect(readFileSync(`/proc/${pid}/environ`, 'utf8')).not.toContain('private');
      expect(readlinkSync(`/proc/${pid}/cwd`)).toBe('/');
    }
  },
);

testFrom('ci', 'the Runtime follows a login, and keeps its options over a restart', async () => {
  const { flags, call } = await newUser().api();
  const user = newUser();
  await user.json(['runtime', 'start', '--node-key', 'my-box', '--no-startup', '--skip-connectors']);
  await user.json(['login', ...flags]);
  await eventually(async () =>
    expect((await call('GET', '/runtime/nodes')).items).toMatchObject([{ node_key: 'my-box', status: 'online' }]),
  );
  expect(await user.json(['runtime', 'restart'])).toMatchObject({
    running: true,
    node_key: 'my-box',
    gateway: { connected: true },
  });
});

testFrom('ci', 'a newer program replaces the launcher, the hub and the Runtime; an older one never does', async () => {
  const user = await connectedUser({ spawn: true });
  await user.json(['memorize', 'kept']);
  const hooks = user.read('.claude/settings.json');
  const newer = write(join(user.tmp, 'newer.js'), (await bundle({ version: '99.0.0' })).code);
  const versions = async () => [
    (await user.exec([user.launcher, '--version'])).stdout.trim(),
    (await user.json(['hub', 'status'])).version,
    (await user.json(['runtime', 'status'])).version,
  ];

  expect((await user.exec(['node', newer, 'list'])).stdout).toContain('kept');
  await eventually(async () => expect(await versions()).toEqual(['99.0.0', '99.0.0', '99.0.0']));
  await user.json(['hub', 'stop']);
  expect((await user.json(['setup', '--yes'])).program.status).toBe('kept_newer');
  expect(await versions()).toEqual(['99.0.0', '99.0.0', '99.0.0']);
  expect(user.read('.claude/settings.json')).toBe(hooks);
});

test("the launcher's code cache is made again when it is damaged or the program has changed", async () => {
  const user = newUser({ spawn: true });
  const { version } = await user.json(['self', 'install']);
  const program = `.memhub/versions/${version}/memhub.js`;
  const helpText = async () => (await user.exec([user.launcher, '--help'])).stdout;
  expect(await helpText()).toContain('one long-term memory');
  user.write(`${program}.cache`, readFileSync(user.path(`${program}.cache`)).subarray(0, 5000));
  expect(await helpText()).toContain('one long-term memory');
  expect(readFileSync(user.path(`${program}.cache`)).length).toBeGreaterThan(5000);

  // Of the same length, which is all that V8 compares.
  user.write(program, user.read(program).replace('if (!process.getBuiltinModule ', 'if ( process.getBuiltinModule '));
  expect((await user.exec([user.launcher, '--help'])).stderr).toContain('memhub needs Node');
});
