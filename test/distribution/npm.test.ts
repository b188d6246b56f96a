import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { expectMainJob, newcomer } from '../support/installing.ts';
import { describeWith } from '../support/programs.ts';
import { suiteRegistry } from '../support/registry.ts';
import { releasesOf, serveSite } from '../support/releases.ts';

describeWith(['npm', 'verdaccio', 'curl', 'dash'], 'the npm package', () => {
  const dist = releasesOf({ version: '1.0.0' }, { version: '1.1.0' });
  const registry = suiteRegistry();
  beforeAll(() => registry.publish(join(dist, 'memhub-1.1.0.tgz')));

  function npmUser() {
    const user = newcomer({ env: { npm_config_registry: registry.url, npm_config_update_notifier: 'false' } });
    user.env.npm_config_prefix = user.path('npm');
    user.env.PATH = `${user.path('npm/bin')}:${user.env.PATH}`;
    user.command = ['memhub'];
    user.npm = async (...args) => expect(await user.exec(['npm', ...args])).toMatchObject({ code: 0, stderr: '' });
    return user;
  }

  test('`npm install -g` of the tarball does the main job, and the next version takes the agents along', async () => {
    const user = npmUser();
    await user.npm('install', '-g', join(dist, 'site/cli/memhub-1.0.0.tgz'));
    expect(readdirSync(user.path('npm/lib/node_modules/memhub'))).not.toContain('node_modules');
    await expectMainJob(user);

    await user.npm('install', '-g', 'memhub');
    expect(await user.uris('staging')).toHaveLength(1);
    expect((await user.exec([user.launcher, '--version'])).stdout).toBe('1.1.0\n');
  });

  test("`npx` does the main job, which outlasts npm's cache", async () => {
    const user = npmUser();
    user.command = ['npm', 'exec', '--yes', '--', 'memhub'];
    await expectMainJob(user, () => rmSync(user.path('.npm'), { recursive: true }));
  });

  test("the installer warns when npm's older copy comes first on PATH", async () => {
    const [site, user] = [await serveSite(dist), npmUser()];
    user.env.PATH += `:${user.path('.local/bin')}`;
    await user.npm('install', '-g', `${site.url}/cli/memhub-1.0.0.tgz`);
    expect(await user.install(site)).toMatch(/runs another copy, ~\/npm\/bin\/memhub.*`npm uninstall -g memhub`/);
    await user.npm('uninstall', '-g', 'memhub');
    expect(await user.version()).toBe('1.1.0');
  });
});
