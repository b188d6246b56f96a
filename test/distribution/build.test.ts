import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256, TARGETS } from '../../dist-scripts/source.mjs';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { releasesOf, serveSite } from '../support/releases.ts';
import { answer } from '../support/servers.ts';
import { SOURCES } from '../support/sources.ts';
import { filesIn, newUser, ROOT } from '../support/user.ts';

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const artifactOf = (target) => join(ROOT, `dist/site/cli/${target}/memhub-${version}.js`);
const hashesIn = (folder) => Object.entries(filesIn(folder)).map(([path, bytes]) => `${path} ${sha256(bytes)}`);

function checkout(env) {
  const user = newUser({ env });
  for (const name of SOURCES) cpSync(join(ROOT, name), join(user.cwd, name), { recursive: true });
  cpSync(join(ROOT, 'node_modules'), join(user.cwd, 'node_modules'), { recursive: true, verbatimSymlinks: true });
  symlinkSync(PROGRAMS.npm, join(user.bin, 'npm'));
  const npmRun = async (script, { umask = '022', code = 0 } = {}) => {
    const result = await user.exec(['sh', '-c', `umask ${umask}; npm run --silent ${script}`]);
    expect(result.code, result.stderr).toBe(code);
    return result;
  };
  return { user, npmRun, dist: join(user.cwd, 'dist') };
}

test.each(Object.entries(TARGETS))('%s runs only there, and has no code for the others', async (target, system) => {
  const { code, stdout } = await newUser({ program: artifactOf(target) }).run(['--json', '--version']);
  const refusal = { error: { code: 'unsupported_system', message: expect.stringContaining(`built for ${target}`) } };
  const isHere = system === `${process.platform} ${process.arch}`;
  expect([code, JSON.parse(stdout)]).toMatchObject(isHere ? [0, { version }] : [1, refusal]);

  const [text, onWindows] = [readFileSync(artifactOf(target), 'utf8'), target.startsWith('windows')];
  expect([text.includes('HKCU'), text.includes('.zshenv')]).toEqual([onWindows, !onWindows]);
});

describeWith(['npm'], 'the build', { from: 'ci' }, () => {
  const published = releasesOf({ version: '0.0.1' }, { version: '0.0.2-rc.1' });

  testFrom('slow', 'gives the same bytes in another folder, time zone and umask', async () => {
    const inputs = { MEMHUB_SITE_URL: 'https://example.com/memhub/', MEMHUB_NPM_PACKAGE: '@acme/memhub' };
    const [one, other] = [checkout(inputs), checkout({ ...inputs, TZ: 'Asia/Shanghai' })];
    await one.npmRun('build');
    await other.npmRun('build', { umask: '077' });
    expect(hashesIn(other.dist).toSorted()).toEqual(hashesIn(one.dist).toSorted());

    const cli = join(one.dist, 'site/cli');
    const checked = await one.user.exec(['sha256sum', '--check', '--strict', 'SHA256SUMS'], { cwd: cli });
    expect([checked.code, checked.stdout.match(/: OK$/gm).length]).toEqual([0, 9]);
    expect(readFileSync(join(cli, 'install.sh'), 'utf8')).toContain('DEFAULT_SITE=https://example.com/memhub\n');
    expect(readFileSync(join(one.dist, 'site/index.html'), 'utf8')).toContain('npm install -g @acme/memhub<');
    expect(readdirSync(one.dist)).toContain(`acme-memhub-${version}.tgz`);
  });

  testFrom('slow', 'keeps the published versions, and stops if it cannot have them whole', async () => {
    const site = await serveSite(published, { replace: { 'cli/memhub-0.0.1.js': answer(200, '<html>') } });
    const { user, npmRun, dist } = checkout({ MEMHUB_SITE_URL: site.url });
    expect((await npmRun('fetch-site', { code: 1 })).stderr).toContain('does not match the manifest');
    site.replace = {};
    await npmRun('fetch-site');
    await npmRun('package-current');
    const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'site/cli/manifest.json'), 'utf8'));
    expect(manifestIn(published).latest).toBe('0.0.1');
    expect(manifestIn(dist)).toMatchObject({ latest: version, versions: manifestIn(published).versions });
    expect(Object.keys(manifestIn(dist).versions[version].files)).toHaveLength(2);

    await npmRun('install-local');
    user.command = [user.path('.local/bin/memhub')];
    const env = { MEMHUB_SITE_URL: (await serveSite(dist)).url, MEMHUB_VERSION: '0.0.1' };
    expect(await user.json(['update'], { env })).toMatchObject({ current: version, version: '0.0.1' });
  });
});

describeWith(['actionlint', 'shellcheck'], 'the GitHub workflow', () => {
  test('passes actionlint', async () => {
    const result = await newUser().exec([PROGRAMS.actionlint, '.github/workflows/ci.yml'], { cwd: ROOT });
    expect(result).toEqual({ code: 0, stdout: '', stderr: '' });
  });
});
