import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { list } from 'tar';
import { expect } from 'vitest';
import { testFrom } from '../support/programs.ts';
import { releasesOf, serveSite } from '../support/releases.ts';
import { answer } from '../support/servers.ts';
import { newUser } from '../support/user.ts';

const dist = releasesOf({ version: '0.3.0' }, { version: '0.2.9' });
const fileOf = (version) => join(dist, `site/cli/memhub-${version}.js`);
const CHANGES = [{ version: '0.3.0', text: expect.stringMatching(/^- /m) }];
const HEADING = 'What changed in 0.3.0';

/** Has 0.2.9 installed, and updates from `site`. */
async function userBehind(site) {
  const user = newUser({ program: fileOf('0.2.9'), env: site && { MEMHUB_SITE_URL: site.url } });
  expect((await user.json(['self', 'install', '--program-only'])).changes).toEqual([]);
  user.command = [user.launcher];
  return user;
}
const runNew = (user, ...args) => user.exec([process.execPath, fileOf('0.3.0'), ...args]);

testFrom('ci', '--check shows the entries without a download, and an update shows them once', async () => {
  const site = await serveSite(dist);
  const user = await userBehind(site);
  expect((await user.json(['update', '--check'])).changes).toEqual(CHANGES);
  expect(site.requests).toHaveLength(1);
  expect((await user.run(['update', '--check'])).stdout).toContain(HEADING);

  expect((await user.run(['update'])).stdout.match(/What changed in .*/g)).toEqual([HEADING]);
  expect(await user.json(['update'])).toMatchObject({ changes: [], next_steps: [] });
  expect((await user.run(['self', 'rollback'])).stdout).not.toContain('What changed');
  expect(await user.json(['update'])).toMatchObject({ changes: CHANGES, next_steps: [] });
});

testFrom('slow', "an update from a hub's own /cli/ shows them", async () => {
  const hub = await newUser({ program: fileOf('0.3.0') }).json(['hub', 'start']);
  expect((await (await userBehind(hub)).json(['update'])).changes).toEqual(CHANGES);
});

testFrom('ci', '`self install`, which the installers run, shows them', async () => {
  expect((await runNew(await userBehind(), 'self', 'install')).stdout).toContain(HEADING);
});

testFrom('ci', 'memhub 0.2.0 prints only the next steps of the refresh, and gets them there once', async () => {
  const user = await userBehind();
  await runNew(user, 'self', 'install', '--program-only', '--force');
  expect((await user.json(['self', 'refresh'])).next_steps).toEqual([expect.stringContaining(HEADING)]);
  expect((await user.json(['self', 'refresh'])).next_steps).toEqual([]);
  expect(existsSync(user.path('.memhub/state/unshown-changes.json'))).toBe(false);
});

testFrom('ci', "a site's text cannot drive the terminal, and a malformed changelog blocks nothing", async () => {
  const site = await serveSite(dist);
  const user = await userBehind(site);
  const manifest = JSON.parse(readFileSync(join(dist, 'site/cli/manifest.json'), 'utf8'));
  const publish = (changelog) =>
    (site.replace['cli/manifest.json'] = answer(200, JSON.stringify({ ...manifest, changelog })));
  publish([{ version: '0.3.0', text: 'a\u001B[8mb\u001B[2J\r\u009B2Jc\u202E' }]);
  expect((await user.run(['update', '--check'])).stdout).toContain(`${HEADING}\n  abc\n`);
  publish([{ version: 'soon' }]);
  expect(await user.json(['update'])).toMatchObject({ updated: true, changes: CHANGES });
});

testFrom('ci', 'the npm package has the changelog', () => {
  const paths = [];
  list({ file: join(dist, 'site/cli/memhub-0.3.0.tgz'), sync: true, onReadEntry: ({ path }) => paths.push(path) });
  expect(paths).toContain('package/CHANGELOG.md');
});
