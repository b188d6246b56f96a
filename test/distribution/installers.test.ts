import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { packTarball } from '../../dist-scripts/tarball.mjs';
import { expectSaveAndRecall, newcomer, SHELLS, writeTimes } from '../support/installing.ts';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { suiteRegistry } from '../support/registry.ts';
import { releasesOf, serveSite } from '../support/releases.ts';
import { answer, deadAddress, hang, mockServer } from '../support/servers.ts';
import { newUser, ROOT, write } from '../support/user.ts';

const SIGN_IN_PAGE = answer(200, '<!doctype html><title>Sign in to the Wi-Fi</title>');
const NEEDED = ['dash', 'bash', 'busybox', 'pwsh', 'verdaccio', 'npm', 'curl', 'wget', 'deno', 'shellcheck'];

describeWith(NEEDED, 'the installers', () => {
  const dist = releasesOf({ version: '1.0.0' }, { version: '1.1.0' });
  const registry = suiteRegistry();
  beforeAll(async () => {
    await registry.publish(join(dist, 'memhub-1.1.0.tgz'));
    const lookalike = await packTarball({ program: '', notices: '' }, { version: '1.1.0', npmPackage: 'lookalike' });
    await registry.publish(write(join(dist, 'lookalike.tgz'), lookalike.bytes));
  });

  const FALLBACKS = {
    'is absent': [/npm is not installed/, () => ({}), ['node', 'curl']],
    fails: [/npm failed \(E503\)/, async () => ({ MEMHUB_NPM_REGISTRY: (await mockServer(answer(503))).url })],
    'finds no registry': [/npm failed \(ECONNREFUSED\)/, async () => ({ MEMHUB_NPM_REGISTRY: await deadAddress() })],
    hangs: [
      /npm did not finish within 1 s/,
      async () => ({ MEMHUB_NPM_REGISTRY: (await mockServer(hang)).url, MEMHUB_NPM_TIMEOUT_MS: '1000' }),
    ],
    'has another version': [/does not have this version, memhub@1\.0\.0/, () => ({ MEMHUB_VERSION: '1.0.0' })],
    'has other bytes': [/lookalike@1\.1\.0 has other bytes/, () => ({ MEMHUB_NPM_PACKAGE: 'lookalike' })],
  };
  const FALLBACKS_IN_CI = { dash: ['is absent', 'hangs', 'has other bytes'], pwsh: ['fails'] };
  // The limit is raised so that a busy machine does not turn one cause into another.
  const viaNpm = () => ({ MEMHUB_CHANNEL: '', MEMHUB_NPM_REGISTRY: registry.url, MEMHUB_NPM_TIMEOUT_MS: '60000' });

  for (const shell of Object.keys(SHELLS)) {
    // bash and busybox run the same script as dash.
    const level = ['dash', 'pwsh'].includes(shell) ? 'ci' : 'slow';
    testFrom(
      level,
      `${shell}: installs through npm into a home with spaces and Chinese, and a second run changes nothing`,
      async () => {
        const [site, user] = [await serveSite(dist), newcomer({ name: "Li Wei's 李伟" })];
        expect(await user.install(site, { shell, env: viaNpm() })).toContain('memhub 1.1.0 is installed from npm.');
        expect(site.requests.filter(({ url }) => url.endsWith('.js'))).toEqual([]);
        const before = writeTimes(user);
        expect(await user.install(site, { shell, env: viaNpm() })).toContain('memhub 1.1.0 is already installed.');
        expect(writeTimes(user)).toEqual(before);
        expect(readdirSync(user.tmp).filter((name) => name.startsWith('memhub'))).toEqual([]);
        await expectSaveAndRecall(user);
      },
    );

    for (const [cause, [reason, variables, programs]] of Object.entries(FALLBACKS))
      testFrom(
        FALLBACKS_IN_CI[shell]?.includes(cause) ? 'ci' : 'slow',
        `${shell}: takes the file, and says why, when npm ${cause}`,
        async () => {
          const user = newcomer({ programs });
          const output = await user.install(await serveSite(dist), {
            shell,
            env: { ...viaNpm(), ...(await variables()) },
          });
          expect(output).toMatch(reason);
          expect(output).toContain('Using the single file instead.');
          expect(user.processes()).toEqual([]);
          expect(user.receipt().channel).toBe('file');
          await expectSaveAndRecall(user);
        },
      );
  }

  for (const [shell, level] of Object.entries({ dash: 'ci', pwsh: 'slow' })) {
    testFrom(
      level,
      `${shell}: a bad download or setting is named, and leaves the earlier install as it was`,
      async () => {
        const [site, user] = [await serveSite(dist), newcomer()];
        await user.install(site, { shell, env: { MEMHUB_VERSION: 'v1.0.0' } });
        const before = writeTimes(user);
        const program = 'cli/memhub-1.1.0.js';
        for (const [replace, env, message] of [
          [{ [program]: answer(200, `${readFileSync(join(dist, 'memhub.js'))} `) }, {}, 'is not the released file'],
          [{ [program]: SIGN_IN_PAGE }, {}, 'is not the released file'],
          [{ [program]: answer(404) }, {}, 'Could not download'],
          [{ 'cli/manifest.json': SIGN_IN_PAGE }, {}, 'such as a sign-in page'],
          [{}, { MEMHUB_VERSION: '9.9.9' }, 'It has no version 9.9.9, only 1.1.0, 1.0.0.'],
          [{}, { MEMHUB_CHANNEL: 'brew' }, 'auto, npm or file, not "brew"'],
          [{}, { MEMHUB_NPM_TIMEOUT_MS: '5s' }, 'milliseconds, not "5s"'],
          [{}, { ...viaNpm(), MEMHUB_CHANNEL: 'NPM', MEMHUB_NPM_PACKAGE: 'lookalike' }, 'Nothing was changed.'],
          [{}, { MEMHUB_SITE_URL: '' }, 'Set MEMHUB_SITE_URL'],
        ]) {
          site.replace = replace;
          expect(await user.install(site, { shell, env, code: 1 })).toContain(message);
        }
        expect(writeTimes(user)).toEqual(before);
        expect(await user.version()).toBe('1.0.0');
      },
    );

    testFrom(level, `${shell}: works with Deno alone`, async () => {
      const user = newcomer({ programs: ['deno'] });
      expect(await user.install(await serveSite(dist), { shell, env: viaNpm() })).toContain('npm is not installed.');
      await expectSaveAndRecall(user);
    });

    test(`${shell}: with no usable runtime, says what to install and changes nothing`, async () => {
      const [site, user] = [await serveSite(dist), newcomer({ programs: ['curl'] })];
      expect(await user.install(site, { shell, code: 1 })).toMatch(/Node 20.18.1 or later, or Deno 2.*Neither is on/);
      write(join(user.bin, 'node'), '#!/bin/sh\n[ "$1" = --version ] && echo v16.20.2\n', 0o755);
      expect(await user.install(site, { shell, code: 1 })).toMatch(/The Node on PATH is v16.20.2.*nodejs\.org/s);
      expect(writeTimes(user)).toEqual({});
    });

    testFrom(level, `${shell}: a hub serves an installer that points at it, and its own file`, async () => {
      const [{ url }, user] = [await newUser().api(), newcomer()];
      await user.install({ url }, { shell, env: { MEMHUB_SITE_URL: '', MEMHUB_CHANNEL: '' } });
      expect(user.receipt()).toMatchObject({ site: url, channel: 'file' });
      expect(await user.json(['update', '--check'])).toMatchObject({ site: url, update_available: false });
      expect(await user.error(['setup', '--yes'])).toMatchObject({ message: expect.stringContaining(url) });
    });
  }

  test("install.sh downloads with wget, or with busybox's, and past a proxy on loopback", async () => {
    for (const wget of [PROGRAMS.wget, PROGRAMS.busybox]) {
      const [site, user] = [await serveSite(dist), newcomer({ programs: ['node'] })];
      symlinkSync(wget, join(user.bin, 'wget'));
      await user.install(site, { env: { HTTP_PROXY: await deadAddress() } });
      expect(site.requests.at(-1).headers['user-agent']).toMatch(/^Wget/);
      expect(await user.version()).toBe('1.1.0');
    }
  });

  testFrom('slow', 'a script that is cut short at any line does nothing', async () => {
    const [site, user] = [await serveSite(dist), newcomer()];
    await user.install(site, { env: { MEMHUB_VERSION: '1.0.0' } });
    const [before, requests] = [writeTimes(user), site.requests.length];
    const env = { MEMHUB_SITE_URL: site.url, MEMHUB_CHANNEL: 'file' };
    const cutsOf = (script) => {
      const lines = readFileSync(join(dist, 'site/cli', script), 'utf8').split(/(?<=\n)/);
      return lines.map((_, count) => lines.slice(0, count).join(''));
    };

    for (const shell of [[PROGRAMS.dash], [PROGRAMS.bash], [PROGRAMS.busybox, 'sh']])
      for (const input of cutsOf('install.sh')) await user.exec(shell, { input, env });
    write(join(user.cwd, 'cuts.json'), cutsOf('install.ps1'));
    const runEach = '(Get-Content cuts.json | ConvertFrom-Json | % { try { iex $_ } catch {}; 1 }).Count';
    const { stdout } = await user.exec([PROGRAMS.pwsh, '-NoProfile', '-Command', runEach], { env });
    expect(Number(stdout)).toBe(cutsOf('install.ps1').length);

    expect(site.requests).toHaveLength(requests);
    expect(writeTimes(user)).toEqual(before);
    expect(await user.version()).toBe('1.0.0');
  });

  test('install.ps1 is ASCII, and shellcheck finds nothing in the shell scripts', async () => {
    expect(readFileSync(join(dist, 'site/cli/install.ps1'), 'latin1')).toMatch(/^[\n -~]+$/);
    const user = newcomer();
    await user.install(await serveSite(dist));
    const scripts = [
      join(dist, 'site/cli/install.sh'),
      user.launcher,
      ...['run', 'run-slow', 'install-tools'].map((name) => join(ROOT, '.ci', name)),
    ];
    expect(await user.exec([PROGRAMS.shellcheck, ...scripts])).toEqual({ code: 0, stdout: '', stderr: '' });
  });
});
