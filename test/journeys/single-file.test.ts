import { copyFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectMainJob, newcomer } from '../support/installing.ts';
import { cutOffNetwork } from '../support/namespace.ts';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { BUNDLE, newUser, write } from '../support/user.ts';

/** The file alone in an empty folder: it saves, installs itself, and its hook recalls with no Node on PATH. */
async function savesAndRecalls(runtime) {
  const user = newUser({ runtime, program: 'memhub.js' });
  copyFileSync(BUNDLE, join(user.cwd, 'memhub.js'));
  expect(await user.json(['memorize', 'staging DB is on port 6543'])).toMatchObject({ status: 'created' });
  expect((await user.json(['recall', 'which port is staging DB on?'])).injected).toHaveLength(1);
  expect(await user.json(['setup', '--yes', '--agent', 'claude'])).toMatchObject({
    runtime: { gateway: { connected: true } },
  });
  const { checks } = await user.json(['doctor', '--verbose']);
  expect(readdirSync(user.cwd)).toEqual(['memhub.js']);
  rmSync(join(user.cwd, 'memhub.js'));
  user.command = [user.launcher];

  expect(await user.recalled('which port is staging DB on?')).toContain('6543');
  const withoutCurl = { env: { PATH: '/nonexistent' } };
  expect(await user.recalled('which port is staging DB on?', withoutCurl)).toContain('6543');
  await user.json(['runtime', 'stop']);
  await user.json(['hub', 'stop']);
  expect(await user.recalled('which port is staging DB on?', withoutCurl)).toContain('6543');

  const mcp = user.start([user.launcher, 'mcp'], { input: '{"jsonrpc":"2.0","id":1,"method":"ping"}\n' });
  expect(JSON.parse((await mcp.done).stdout)).toMatchObject({ id: 1, result: {} });
  return checks.find((check) => check.name === 'store').detail;
}

describe('the built file alone', () => {
  testFrom('ci', `works on Node ${process.versions.node}`, async () => {
    expect(await savesAndRecalls([process.execPath])).toMatch(/^sqlite-/);
  });

  test.each(['module', 'commonjs'])('runs beside a package.json of the type %s, and through a link', async (type) => {
    const user = newUser();
    write(join(user.cwd, 'package.json'), { type });
    copyFileSync(BUNDLE, join(user.cwd, 'memhub.js'));
    symlinkSync('memhub.js', join(user.cwd, 'memhub'));
    expect((await user.exec(['./memhub', '--version'])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  });
});

describeWith(['a current Node'], 'the built file alone on a current Node', () => {
  test('works, with node:sqlite', async () => {
    expect(await savesAndRecalls([PROGRAMS['a current Node']])).toContain('sqlite-node');
  });

  test('opens a store that the wasm driver was killed on, and the reverse', async () => {
    const user = newUser({ runtime: [PROGRAMS['a current Node']] });
    for (const [index, driver] of ['wasm', 'node', 'wasm'].entries()) {
      user.env.MEMHUB_SQLITE_DRIVER = driver;
      await user.json(['memorize', `note ${index}`]);
      expect((await user.json(['list'])).items).toHaveLength(index + 1);
      expect(await user.json(['request', 'GET', '/store/check'])).toMatchObject({
        ok: true,
        driver: `sqlite-${driver}`,
      });
      process.kill((await user.json(['hub', 'status'])).pid, 'SIGKILL');
    }
  });
});

describeWith(['deno'], 'the built file alone on Deno', () => {
  test('works, with node:sqlite', async () => {
    expect(await savesAndRecalls([PROGRAMS.deno, 'run', '-A'])).toContain('sqlite-node');
  });
});

describeWith(['deno', 'unshare', 'ip'], 'the built file with no network', () => {
  test.each([
    ['node', []],
    ['deno', ['run', '-A']],
  ])('installs itself and does the main job with only %s on PATH', async (runtime, flags) => {
    const user = newcomer({ programs: [runtime] });
    await cutOffNetwork(user);
    copyFileSync(BUNDLE, join(user.cwd, 'memhub.js'));
    expect(await user.exec([runtime, ...flags, 'memhub.js', 'self', 'install'])).toMatchObject({ code: 0, stderr: '' });
    rmSync(join(user.cwd, 'memhub.js'));
    await expectMainJob(user);
  });
});
