import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TOML } from '../../src/system/config-files/toml.ts';
import { setUpstream } from '../support/llm-gateway.ts';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { deadAddress, hangUp, mockServer } from '../support/servers.ts';
import { filesIn, newUser, usersFiles, write } from '../support/user.ts';

const CONFIG = '.codex/config.toml';
const OWN_CONFIG = `# mine\nmodel_provider = 'azure' # for work\n\n[model_providers.azure]\nname = "Azure"\n`;
const SETUP = ['setup', '--yes', '--agent', 'codex'];
const ENABLE = [...SETUP, '--enable-llm-gateway'];
const ENABLE_BY_ENV = [...ENABLE, '--gateway-auth', 'env'];

async function codexUser(options) {
  const user = newUser(options);
  user.write(CONFIG, OWN_CONFIG);
  setUpstream(user, await deadAddress());
  // On a Mac, the real one would set the variable for the developer's own apps.
  const launchctl = 'cd "$TMPDIR"; case $1 in setenv) echo "$3" >"$2" ;; getenv) cat "$2" ;; unsetenv) rm "$2" ;; esac';
  write(join(user.bin, 'launchctl'), `#!/bin/sh\n${launchctl}\n`, 0o755);
  return user;
}

const configOf = (user) => TOML.get(user.read(CONFIG));
const liveKeys = async (user) => (await user.json(['key', 'list'])).items.filter((key) => !key.revoked_at);
const checkOf = async (user, options) => (await user.json(['gateway', 'status'], options)).codex;

function askForKey(user) {
  const { command, args } = configOf(user).model_providers.memhub.auth;
  return user.exec([command, ...args]);
}

test('setup refuses a gateway that cannot work, and changes nothing', async () => {
  const user = newUser();
  user.write(CONFIG, OWN_CONFIG);
  const before = filesIn(user.home);
  expect(await user.error(ENABLE)).toMatchObject({
    code: 'no_upstream',
    hint: expect.stringContaining('memhub config set upstream_url'),
  });
  const wrongly = async (args) => (await user.error(args, { code: 2 })).message;
  expect(await wrongly(['setup', '--yes', '--agent', 'claude', '--enable-llm-gateway'])).toContain('is for Codex');
  expect(await wrongly([...SETUP, '--gateway-auth', 'env'])).toContain('goes with --enable-llm-gateway');

  const hub = await newUser().api();
  expect((await user.error([...ENABLE, ...hub.flags])).hint).toContain("On the hub's machine");
  const unreachable = await user.json([...ENABLE, '--base-url', await deadAddress()], { code: 1 });
  expect(unreachable.blocking_reason).toBe('server_unreachable');
  expect(filesIn(user.home)).toEqual(before);

  setUpstream(user, await deadAddress());
  user.write(CONFIG, '[model_providers.memhub]\nname = "my own"\n');
  expect((await user.error(ENABLE)).message).toContain('already has a model provider called "memhub"');
  await user.json(['uninstall']);
  expect(Object.values(usersFiles(user)).map(String)).toEqual(['[model_providers.memhub]\nname = "my own"\n']);
});

test('setup adds the provider once, later commands leave it, and uninstall restores the bytes', async () => {
  const user = await codexUser({ name: `Li "Wei's" 李伟` });
  const before = usersFiles(user);
  const { stdout, stderr } = await user.run([...ENABLE, '--json']);
  expect(stderr).toMatch(/config\.toml +MCP server, LLM gateway[^]*Warning: Codex lists conversations by provider/);
  const { warnings, llm_gateway } = JSON.parse(stdout);
  expect(warnings).toEqual([expect.stringContaining('lists conversations by provider')]);
  const enabled = user.read(CONFIG);
  expect(enabled).toContain('model_provider = "memhub" # for work');
  expect(enabled).not.toContain('mh_');
  expect(configOf(user).model_providers.memhub.base_url).toBe(llm_gateway.base_url);

  for (const args of [
    ENABLE,
    SETUP,
    ['install'],
    ['hook', 'uninstall'],
    ['uninstall', '--agent', 'claude'],
    ['uninstall', '--dry-run'],
  ])
    await user.json(args);
  expect(user.read(CONFIG)).toBe(enabled);
  expect(await checkOf(user)).toMatchObject({ status: 'ok' });
  expect(await liveKeys(user)).toMatchObject([{ access: 'gateway' }]);

  await user.json(['uninstall', '--agent', 'codex']);
  expect(usersFiles(user)).toEqual(before);
  expect(await liveKeys(user)).toEqual([]);
  expect(await checkOf(user)).toBeNull();
});

test('the provider from just before comes back, and what the user changed since stays', async () => {
  const user = await codexUser();
  const edit = (from, to) => user.write(CONFIG, user.read(CONFIG).replace(from, to));
  await user.json(SETUP);
  edit("'azure'", '"ollama"');
  const connected = user.read(CONFIG);
  await user.json(ENABLE);
  edit('# mine', '# still mine');
  expect((await user.run(['gateway', 'disable'])).stdout).toContain('Codex no longer uses the LLM gateway');
  expect(user.read(CONFIG)).toBe(connected.replace('# mine', '# still mine'));

  await user.json(ENABLE);
  edit('model_provider = "memhub"', 'model_provider = "lmstudio"');
  expect((await checkOf(user)).message).toContain('another model_provider');
  await user.json(['uninstall', '--purge'], { env: { CODEX_HOME: user.path('another') } });
  expect(configOf(user)).toMatchObject({ model_provider: 'lmstudio' });
  expect(Object.keys(configOf(user).model_providers)).toEqual(['azure']);
  expect(Object.keys(filesIn(user.path('.memhub'))).filter((name) => !name.startsWith('stores/'))).toEqual([]);
  expect(await liveKeys(user)).toEqual([]);
});

testFrom('ci', 'the key command keeps one key, starts the hub, and gives nothing to another address', async () => {
  const user = await codexUser();
  // Every test's hub wants the usual port. With that taken, this one gets a port that it can have again.
  await mockServer(hangUp, 3100).catch(() => {});
  const { base_url } = (await user.json(ENABLE)).llm_gateway;
  await user.json(['runtime', 'stop']);
  await user.json(['hub', 'stop']);
  const { stdout: key } = await askForKey(user);
  expect(key).toMatch(/^mh_gw_\S+\n$/);
  expect((await user.json(['hub', 'status'])).running).toBe(true);
  expect(statSync(user.path('.memhub/state/gateway-keys.json')).mode & 0o777).toBe(0o600);
  expect(await askForKey(user)).toEqual({ code: 0, stdout: key, stderr: '' });

  await user.json(['key', 'revoke', (await liveKeys(user))[0].id]);
  const replacements = new Set((await Promise.all([1, 2, 3].map(() => askForKey(user)))).map(({ stdout }) => stdout));
  expect(replacements).not.toContain(key);
  const kept = (await askForKey(user)).stdout;
  expect(replacements).toContain(kept);

  const teamOwner = await codexUser();
  const team = await teamOwner.api();
  await user.json(['login', ...team.flags]);
  expect((await askForKey(user)).stdout).toBe(kept);
  expect((await checkOf(user)).message).toContain('another hub is in use');

  await user.json(ENABLE);
  expect((await askForKey(user)).stdout).not.toBe(kept);
  await user.json([...SETUP, '--local']);
  expect(await askForKey(user)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(team.url) });
  expect(await checkOf(user)).toMatchObject({ status: 'fail', fix: expect.stringContaining('--enable-llm-gateway') });
  expect((await user.run(['gateway', 'disable'])).stderr).toMatch(/not revoked.*memhub key revoke/);
  expect(configOf(user).model_provider).toBe('azure');

  await user.json(ENABLE);
  await user.json(['runtime', 'stop']);
  await user.json(['hub', 'stop']);
  await mockServer(hangUp, Number(new URL(base_url).port));
  expect(await askForKey(user)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('now has its gateway at'),
  });
});

describeWith(['bash', 'zsh', 'fish'], '--gateway-auth env', () => {
  test('every shell gets the key, memhub ignores it, and nothing is left afterwards', async () => {
    const user = await codexUser({ name: `Li "Wei's" $HOME` });
    user.write('.profile', 'umask 022');
    const before = usersFiles(user);
    await user.json(['self', 'install']);
    const onPath = usersFiles(user);
    await user.json(ENABLE);
    await user.json(ENABLE_BY_ENV);
    const { auth, env_key } = configOf(user).model_providers.memhub;
    expect([auth, env_key]).toEqual([undefined, 'MEMHUB_API_KEY']);
    expect(statSync(user.path('.memhub/env')).mode & 0o777).toBe(0o600);
    const { api_key } = await user.json(['gateway', 'key']);
    expect(Object.values(usersFiles(user)).filter((bytes) => bytes.includes(api_key))).toEqual([]);
    const scratch = { XDG_DATA_HOME: user.tmp, XDG_CACHE_HOME: user.tmp };
    for (const shell of [
      [PROGRAMS.bash, '-lc'],
      [PROGRAMS.zsh, '-c'],
      [PROGRAMS.fish, '-c'],
    ])
      expect((await user.exec([...shell, 'printenv MEMHUB_API_KEY'], { env: scratch })).stdout, shell[0]).toBe(
        `${api_key}\n`,
      );
    for (const name of ['config.fish', 'fish_variables']) rmSync(user.path(`.config/fish/${name}`), { force: true });

    const inShell = { env: { MEMHUB_API_KEY: api_key } };
    await user.json(['memorize', 'Refund webhooks need an idempotency key.'], inShell);
    expect(await user.recalled('add a handler for refund webhooks', { host: 'codex', ...inShell })).toContain(
      'idempotency',
    );
    expect([(await checkOf(user)).status, (await checkOf(user, inShell)).status]).toEqual(['warn', 'ok']);
    await user.json(['key', 'revoke', (await liveKeys(user))[0].id]);
    expect((await checkOf(user, inShell)).message).toContain('missing or revoked');

    await user.json(ENABLE);
    expect(existsSync(user.path('.memhub/env'))).toBe(false);
    expect(user.read('.profile')).toBe(String(onPath['.profile']));
    await user.json(ENABLE_BY_ENV);
    await user.json(['uninstall'], inShell);
    expect(existsSync(user.path('.memhub/env'))).toBe(false);
    expect(usersFiles(user)).toEqual(onPath);
    await user.json(['uninstall', '--purge']);
    expect(usersFiles(user)).toEqual(before);
  });
});

testFrom('ci', 'with env, macOS also gets the variable from launchctl, and Windows is refused', async () => {
  const user = await codexUser();
  const on = (platform) => {
    const preload = write(
      join(user.dir, `${platform}.cjs`),
      `Object.defineProperty(process, 'platform', { value: '${platform}' });`,
    );
    return { env: { NODE_OPTIONS: `--require ${preload}` } };
  };
  expect(await user.error(ENABLE_BY_ENV, on('win32'))).toMatchObject({ code: 'unsupported_system' });

  const variable = join(user.tmp, 'MEMHUB_API_KEY');
  await user.json([...ENABLE_BY_ENV, '--no-startup'], on('darwin'));
  expect(user.read(variable)).toBe((await user.run(['gateway', 'key'])).stdout);
  await user.json(['gateway', 'disable'], on('darwin'));
  expect(existsSync(variable)).toBe(false);
});
