import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { describeWith } from '../support/programs.ts';
import { deadAddress, hang, mockServer } from '../support/servers.ts';
import { connectedUser, eventually, newUser, write } from '../support/user.ts';

const STRICT = ['setup', '--yes', '--strict'];

/** For each reason: prepares the user, and gives any further flags. */
const CAUSES = [
  ['auth_failed', async () => ['--base-url', (await newUser().api()).url, '--api-key', 'wrong']],
  ['server_unreachable', async () => ['--base-url', await deadAddress(), '--api-key', 'any']],
  ['cli_install_failed', (user) => void user.write('.memhub/versions', 'a file is in the way')],
  ['hook_install_failed', (user) => void user.write('.codex/hooks.json', '{"hooks":')],
  ['hook_inactive', (user) => void user.write('.claude/settings.json', { disableAllHooks: true })],
  ['hook_inactive', (user) => void user.write('.codex/hooks.json', { version: 1 })],
  ['hook_inactive', () => ['--agent', 'none']],
  ['hook_pending_runtime_verification', () => ['--wait-trust', '--trust-timeout-ms', '300']],
  ['codex_hooks_feature_disabled', (user) => void user.write('.codex/config.toml', '[features]\nhooks = false\n')],
  ['runtime_worker_missing', () => ['--entry', 'missing.js']],
  ['runtime_worker_not_running', (user) => ['--entry', write(join(user.tmp, 'quits.js'), 'process.exit(3)')]],
  ['gateway_unreachable', async () => ['--gateway', await deadAddress()]],
  ['gateway_node_offline', async () => ['--gateway', await gatewayOfNoHub()]],
];

async function gatewayOfNoHub() {
  const { server, url } = await mockServer(hang);
  new WebSocketServer({ server }).on('connection', (socket) => socket.send('{"type":"welcome","session_id":"s"}'));
  return url;
}

test.each(CAUSES)('strict setup is blocked by %s', async (reason, prepare) => {
  const user = newUser();
  user.write('.codex/AGENTS.md', '');
  expect(await user.json([...STRICT, ...((await prepare(user)) ?? [])], { code: 1 })).toMatchObject({
    ok: false,
    strict: true,
    blocking_reason: reason,
    error: { code: reason, message: expect.any(String), hint: expect.any(String) },
    fallback_prompt: { available: true, text: expect.stringContaining('memorize') },
  });
});

test('strict setup passes once the hook has run, against a remote hub too', async () => {
  const { flags, call } = await newUser().api();
  const user = newUser();
  await user.json(['memorize', 'a local memory']);
  const first = await user.run(['setup', '--yes', '--agent', 'claude', ...flags]);
  expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining('Local memories stay behind') });
  expect(first.stdout + first.stderr).not.toContain(flags[3]);
  await user.prompt('hi');

  const { ok, runtime } = await user.json(STRICT);
  expect(ok).toBe(true);
  expect((await call('GET', '/runtime/nodes')).items).toMatchObject([{ node_key: runtime.node_key, status: 'online' }]);
  expect(await user.json(['setup', '--yes', '--local'])).toMatchObject({ ok: true, hub: 'local' });
  expect((await user.json(['list'])).items).toHaveLength(1);
});

test('without a terminal it names --yes and changes nothing; with no agent it still sets up memory', async () => {
  const user = newUser();
  expect((await user.json(['setup'], { code: 2 })).error.hint).toContain('--yes');
  expect((await user.json([...STRICT, '--skip-hook'], { code: 2 })).error.code).toBe('usage');
  expect(readdirSync(user.home)).toEqual([]);

  const { stdout } = await user.run(['setup', '-y']);
  const commands = stdout.match(/^ +memhub .*/gm);
  expect(commands).toHaveLength(3);
  const tried = await user.exec(['sh', '-ec', commands.join('\n')], {
    env: { PATH: `${user.path('.memhub/bin')}:${user.env.PATH}` },
  });
  expect(tried).toMatchObject({ code: 0, stdout: expect.stringContaining('1 memory would be injected') });
});

test('doctor names what is wrong with its fix, and never shows the key', async () => {
  const { flags, key } = await newUser().api();
  const user = await connectedUser({}, ...flags);
  await user.prompt('hi');
  expect((await user.run(['doctor'])).stdout).toContain('All is well.');

  user.write('.claude.json', '{');
  await user.json(['runtime', 'stop']);
  const report = await user.json(['doctor', '--verbose'], { code: 1, env: { MEMHUB_API_KEY: `${key}x` } });
  expect(report.key).toEqual({ present: true, source: 'env', preview: `${key.slice(0, 6)}…${key.slice(-3)}x` });
  expect(JSON.stringify(report)).not.toContain(key.slice(6, 30));
  const troubled = report.checks.filter(({ status }) => status === 'fail' || status === 'warn');
  expect(troubled.map(({ name }) => name)).toEqual(['login', 'runtime', 'claude', 'claude mcp']);
  for (const { fix } of troubled) expect(fix).toContain('memhub');
});

describeWith(['tmux'], 'on a terminal', () => {
  async function wizard(user) {
    const tmux = (...args) => user.exec(['tmux', '-S', join(user.tmp, 'tmux'), ...args]);
    await tmux('new-session', '-d', '-x', '140', '-y', '60', `${user.command.join(' ')} setup; echo "exit $?"; read _`);
    const screen = async () => (await tmux('capture-pane', '-p')).stdout;
    const answer = async (question, ...keys) => {
      await eventually(async () => expect(await screen()).toContain(question));
      await tmux('send-keys', ...keys);
    };
    return { screen, answer };
  }

  test('the wizard asks for the hub, a hidden key and the agents, with the detected ones ticked', async () => {
    const { url, key } = await newUser().api();
    const user = newUser({ env: { SHELL: '/bin/sh' } });
    user.write('.claude/CLAUDE.md', '');
    const { screen, answer } = await wizard(user);
    await answer('Where should memories be kept?', 'Down', 'Enter');
    await answer("The hub's address", url, 'Enter');
    await answer('API key', key, 'Enter');
    await answer('What should go to that hub?', 'Enter');
    await answer('Which agents', 'Enter');
    await answer('Go ahead?', 'Enter');
    await eventually(async () => expect(await screen()).toContain('exit 0'));
    expect(await screen()).not.toContain(key);
    await answer('exit 0', 'Enter');
    expect(user.readJson('.memhub/credentials.json')).toEqual({
      team_url: url,
      team_api_key: key,
      user_id: expect.any(String),
    });
    expect((await user.json(['status'])).agents.filter(({ status }) => status !== 'missing')).toMatchObject([
      { agent: 'claude', status: 'installed' },
    ]);
  });

  test('declining the plan changes nothing', async () => {
    const user = newUser({ env: { SHELL: '/bin/sh' } });
    const { answer } = await wizard(user);
    await answer('Where should memories be kept?', 'Enter');
    await answer('Go ahead?', 'n');
    await answer('exit 1', 'Enter');
    expect(existsSync(user.path('.memhub'))).toBe(false);
  });
});
