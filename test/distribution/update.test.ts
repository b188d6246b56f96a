import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { newcomer, writeTimes } from '../support/installing.ts';
import { connect } from '../support/mcp-client.ts';
import { describeWith, testFrom } from '../support/programs.ts';
import { userWithAgents } from '../support/real-agents.ts';
import { releasesOf, serveSite } from '../support/releases.ts';
import { answer } from '../support/servers.ts';
import { write } from '../support/user.ts';

const REFUNDS = 'Refund webhooks need an idempotency key; the provider retries for 3 days.';
const SETUP = ['setup', '--yes', '--agent', 'claude'];
const SKILL = '.claude/skills/memhub/SKILL.md';

/** What a later release might change: its guidance, and a migration that memhub `oldestReader` can still read. */
function laterRelease(version, oldestReader) {
  const migration = `{ oldestReader: '${oldestReader}', apply: (db) => db.schema.createTable('later').addColumn('id', 'text').execute() }`;
  const setup = ({ onLoad }) => {
    onLoad({ filter: /db\/migrate\.ts$/ }, ({ path }) => ({
      contents: `${readFileSync(path, 'utf8')}\nMIGRATIONS.push(${migration});`,
      loader: 'ts',
    }));
    onLoad({ filter: /\/skill\.md$/i }, ({ path }) => ({
      contents: `${readFileSync(path, 'utf8')}\nNew in ${version}.\n`,
      loader: 'text',
    }));
  };
  return { version, plugins: [{ name: 'later-release', setup }] };
}

const crashing = {
  name: 'crashing',
  setup: ({ onLoad }) => onLoad({ filter: /\/src\/main\.ts$/ }, () => ({ contents: 'missing();' })),
};

const dist = releasesOf({ version: '1.0.0' }, laterRelease('1.1.0', '1.0.0'), laterRelease('2.0.0', '2.0.0'), {
  version: '3.0.0',
  plugins: [crashing],
});
const fileOf = (version) => join(dist, `site/cli/memhub-${version}.js`);

/** Installed from a site at 1.0.0, which has since moved on to `latest`. */
async function userBehind(latest, { env, setUp = false } = {}) {
  const [site, user] = [await serveSite(dist, { latest: '1.0.0' }), newcomer()];
  await user.install(site, { env });
  if (setUp) await user.json(SETUP);
  site.latest = latest;
  site.requests.length = 0;
  return { site, user };
}

const runningVersions = async (user) => [
  await user.version(),
  (await user.json(['hub', 'status'])).version,
  (await user.json(['runtime', 'status'])).version,
];

describeWith(['dash', 'curl', 'npm'], 'update and rollback', { from: 'ci' }, () => {
  test('go there and back with nothing lost, while an MCP server keeps working', async () => {
    const { user } = await userBehind('1.1.0', { setUp: true });
    const { call } = await connect(user);
    await call('memorize', { text: REFUNDS });
    const [hooks, skill] = [user.read('.claude/settings.json'), user.read(SKILL)];

    const before = writeTimes(user);
    expect(await user.json(['update', '--check'])).toMatchObject({ latest: '1.1.0', update_available: true });
    expect(writeTimes(user)).toEqual(before);
    expect(await user.json(['update'])).toMatchObject({ ok: true, updated: true, current: '1.0.0', version: '1.1.0' });
    expect(await runningVersions(user)).toEqual(['1.1.0', '1.1.0', '1.1.0']);
    expect(user.read(SKILL)).toContain('New in 1.1.0.');
    expect(await call('memorize', { text: '商品缓存要在事务提交之后再删除' })).toMatchObject({ status: 'created' });
    expect(await user.json(['update'])).toMatchObject({ ok: true, updated: false });
    const [exported, newer] = [(await user.run(['export'])).stdout, await connect(user)];

    expect(await user.json(['self', 'rollback'])).toMatchObject({ ok: true, version: '1.0.0', pinned: true });
    await user.json(['hub', 'stop']);
    expect((await newer.call('search', { query: '缓存' })).results).toHaveLength(1);
    expect(await runningVersions(user)).toEqual(['1.0.0', '1.0.0', '1.0.0']);
    expect((await user.run(['export'])).stdout).toBe(exported);
    expect([user.read('.claude/settings.json'), user.read(SKILL)]).toEqual([hooks, skill]);
    expect(await user.recalled('add a handler for refund webhooks')).toContain(REFUNDS);
    expect(await user.json(SETUP)).toMatchObject({ ok: true, program: { version: '1.0.0' } });
  });

  testFrom('slow', 'a rollback that could not read the store is refused, and its way out works', async () => {
    const { user } = await userBehind('2.0.0');
    expect((await user.error(['self', 'rollback'])).message).toContain('no previous version');
    await user.json(['memorize', REFUNDS]);
    await user.json(['update']);
    const exported = (await user.run(['export'])).stdout;
    for (const state of ['start', 'stop']) {
      await user.json(['hub', state]);
      expect(await user.error(['self', 'rollback'])).toMatchObject({ code: 'store_too_new' });
    }
    expect(await user.error(['update'], { env: { MEMHUB_VERSION: '1.1.0' } })).toMatchObject({ code: 'store_too_new' });
    expect(await user.version()).toBe('2.0.0');

    rmSync(user.store, { recursive: true });
    await user.json(['self', 'rollback']);
    await user.json(['import', write(join(user.cwd, 'saved.jsonl'), exported)]);
    expect((await user.run(['export'])).stdout).toBe(exported);
  });

  test('a damaged previous version is not gone back to', async () => {
    const { user } = await userBehind('1.1.0');
    await user.json(['update']);
    appendFileSync(user.path('.memhub/versions/1.0.0/memhub.js'), ' ');
    expect((await user.error(['self', 'rollback'])).message).toContain('is damaged');
    expect(await user.version()).toBe('1.1.0');
  });

  testFrom(
    'slow',
    'a kill after any change of a file leaves a working program, and the next update finishes',
    async () => {
      const { user } = await userBehind('1.1.0');
      await user.json(['memorize', REFUNDS]);
      await user.json(['hub', 'stop']);
      const install = ['node', fileOf('1.1.0'), 'self', 'install', '--program-only'];
      const seen = new Set();
      for (let changes = 1, wasKilled = true; wasKilled; changes += 2) {
        await user.exec(['node', fileOf('1.0.0'), 'self', 'install', '--force', '--program-only']);
        rmSync(user.path('.memhub/versions/1.1.0'), { recursive: true, force: true });
        const child = user.start(install);
        let left = changes;
        const watchers = ['versions', 'bin', 'state'].map((folder) =>
          watch(user.path(`.memhub/${folder}`), () => --left === 0 && child.kill('SIGKILL')),
        );
        wasKilled = (await child.done).code === null;
        for (const watcher of watchers) watcher.close();
        seen.add(await user.version());
      }
      expect(seen).toEqual(new Set(['1.0.0', '1.1.0']));
      expect(readdirSync(user.path('.memhub/versions'))).toEqual(['1.0.0', '1.1.0']);
      expect(await user.uris('refund')).toHaveLength(1);
    },
  );

  test('a kill in mid-download changes nothing', async () => {
    const { site, user } = await userBehind('1.1.0');
    const before = writeTimes(user);
    site.replace['cli/memhub-1.1.0.js'] = async (_, response) => {
      response.write(readFileSync(fileOf('1.1.0')).subarray(0, 100_000));
      await sleep(50);
      update.kill('SIGKILL');
    };
    const update = user.start([...user.command, 'update']);
    expect((await update.done).code).toBeNull();
    expect(writeTimes(user)).toEqual(before);
    site.replace = {};
    expect(await user.json(['update'])).toMatchObject({ version: '1.1.0' });
  });

  test('an update that cannot be learnt of, verified or run exits 1 and changes nothing', async () => {
    const { site, user } = await userBehind('1.1.0');
    const before = writeTimes(user);
    for (const [replace, env, message] of [
      [{ 'cli/manifest.json': answer(200, '<html>') }, {}, 'sign-in page'],
      [{ 'cli/manifest.json': answer(503) }, {}, 'HTTP 503'],
      [{ 'cli/memhub-1.1.0.js': answer(200, '<html>') }, {}, 'is not the released file'],
      [{}, { MEMHUB_VERSION: '3.0.0' }, 'does not run here: ReferenceError'],
      [{}, { MEMHUB_VERSION: '4.0.0' }, 'has no memhub 4.0.0'],
      [{}, { MEMHUB_SITE_URL: 'example.com' }, "is not a site's address"],
    ]) {
      site.replace = replace;
      expect((await user.error(['update'], { env })).message).toContain(message);
    }
    expect(writeTimes(user)).toEqual(before);
  });

  test('`update` mends the parts that were chosen, adds no others, and exits 1 if an agent fails', async () => {
    const { user } = await userBehind('1.1.0');
    await user.json(['install', '--agent', 'claude,codex', '--no-mcp']);
    rmSync(user.path(SKILL));
    user.write('.codex/hooks.json', '{ broken');
    const { agents, version } = await user.json(['update'], { code: 1 });
    expect([version, agents.filter(({ error }) => error).map(({ agent }) => agent)]).toEqual(['1.1.0', ['codex']]);
    expect(user.read(SKILL)).toContain('New in 1.1.0.');
    expect(existsSync(user.path('.claude.json'))).toBe(false);
    await user.json(['update', '--agent', 'claude']);
  });

  test('MEMHUB_VERSION moves to a version and pins it, and a plain `update` ends the pin', async () => {
    const { user } = await userBehind('1.1.0');
    await user.json(['update']);
    const env = { MEMHUB_VERSION: 'v1.0.0' };
    expect((await user.run(['update', '--check'], { env })).stdout).toContain('`memhub update` would install 1.0.0');
    expect(await user.json(['update'], { env })).toMatchObject({ version: '1.0.0', pinned: true });
    expect(await user.json(['update'])).toMatchObject({ version: '1.1.0', pinned: false });
  });
});

describeWith(['dash', 'curl', 'npm'], "setup's update step", { from: 'ci' }, () => {
  test('updates, and asks to be run again', async () => {
    const { site, user } = await userBehind('1.1.0');
    site.replace['cli/memhub-1.1.0.js'] = answer(200, '<html>');
    expect(await user.json(SETUP, { code: 1 })).toMatchObject({ ok: false, blocking_reason: 'cli_install_failed' });
    site.replace = {};
    expect(await user.json(SETUP, { code: 1 })).toMatchObject({
      blocking_reason: 'cli_updated_restart_required',
      restart_required: true,
    });
    expect(await user.json(SETUP)).toMatchObject({ ok: true, program: { version: '1.1.0' } });
  });

  test('goes on without the site, and can be left out', async () => {
    const { site, user } = await userBehind('1.1.0');
    await user.json([...SETUP, '--no-update']);
    site.close();
    const { code, stderr } = await user.run(SETUP);
    expect([code, stderr]).toEqual([0, expect.stringContaining('without a check for updates')]);
    expect(await user.version()).toBe('1.0.0');
  });

  test('never asks the site for a pinned version or a copied file, and a newer copy leaves the pin alone', async () => {
    const { site, user } = await userBehind('1.1.0', { env: { MEMHUB_VERSION: '1.0.0' } });
    await user.json(SETUP);
    await user.exec(['node', fileOf('1.1.0'), 'list']);
    expect(await runningVersions(user)).toEqual(['1.0.0', '1.0.0', '1.0.0']);

    const offline = newcomer({ env: { MEMHUB_SITE_URL: site.url } });
    await offline.exec(['node', fileOf('1.0.0'), 'self', 'install']);
    await offline.json(SETUP);
    expect(site.requests).toEqual([]);
  });
});

describeWith(['codex', 'claude', 'unshare', 'ip'], 'the real Codex', () => {
  test('still trusts and runs the hooks after an update and a rollback', async () => {
    const { user, codex, trustCodexHooks } = await userWithAgents({ program: fileOf('1.0.0') });
    await user.json(['setup', '--yes']);
    await trustCodexHooks();
    await user.json(['memorize', REFUNDS]);
    user.command = [user.launcher];

    for (const argv of [
      ['node', fileOf('1.1.0'), 'self', 'install'],
      [user.launcher, 'self', 'rollback'],
    ]) {
      expect((await user.exec(argv)).stdout).toContain('in place of');
      expect((await codex('add a handler for refund webhooks')).first).toContain(REFUNDS);
      expect(await user.json(['setup', '--yes', '--strict', '--agent', 'codex'])).toMatchObject({ ok: true });
    }
  });
});
