import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TOML } from '../../src/system/config-files/toml.ts';
import { filesIn, newUser, usersFiles } from '../support/user.ts';

const BOTH = ['--agent', 'codex,claude'];
const theirHook = { hooks: [{ type: 'command', command: 'notify-me' }] };
/** Of Codex and Claude Code, which come first. */
const statusesIn = ({ agents }) => agents.slice(0, 2).map(({ status }) => status);
const statuses = async (user) => statusesIn(await user.json(['status']));

function lived(user) {
  user.write(
    '.codex/config.toml',
    '\uFEFF# mine\r\nmodel = "x"\r\n\r\n[mcp_servers.other]\r\ncommand = "other" # keep',
  );
  user.write('.codex/hooks.json', { hooks: { Stop: [theirHook], SessionEnd: [] } });
  user.write('.codex/AGENTS.md', '# 我的规则\nBe kind.');
  user.write(
    '.claude/settings.json',
    '{\n\t"permissions": { "allow": ["mcp__memhub__search"], "deny": ["Bash(rm *)"] },\n\t"hooks": {\n\t}\n}',
  );
  user.write('.claude.json', '{"mcpServers":{},"numStartups":3}');
  return user;
}

test('installing twice equals installing once, and uninstalling restores every byte', async () => {
  const user = lived(newUser());
  const before = usersFiles(user);
  expect(await statuses(user)).toEqual(['missing', 'missing']);
  expect(statusesIn(await user.json(['install']))).toEqual(['installed', 'installed']);
  const once = usersFiles(user);
  expect(statusesIn(await user.json(['init']))).toEqual(['unchanged', 'unchanged']);
  expect(usersFiles(user)).toEqual(once);
  expect(await statuses(user)).toEqual(['installed', 'installed']);

  const [codex, claude] = [user.readJson('.codex/hooks.json'), user.readJson('.claude/settings.json')];
  expect(codex.hooks.Stop[0]).toEqual(theirHook);
  const ours = [codex, claude].flatMap(({ hooks }) => Object.values(hooks).map((groups) => groups.at(-1).hooks[0]));
  expect(ours).toHaveLength(15);
  for (const { timeout } of ours) expect(timeout).toBeLessThanOrEqual(10);
  expect(claude.permissions.allow).not.toContain('mcp__memhub__forget');
  expect(user.read('.codex/config.toml')).not.toMatch(/hooks|trusted/);

  await user.json(['hook', 'uninstall']);
  expect(await statuses(user)).toEqual(['partial', 'partial']);
  await user.json(['uninstall']);
  expect(usersFiles(user)).toEqual(before);
  expect(readdirSync(user.home).toSorted()).toEqual(['.claude', '.claude.json', '.codex', '.memhub']);
});

test('the hook command, matchers and timeouts are those that users have already trusted', async () => {
  const user = newUser();
  await user.json(['install', '--agent', 'codex']);
  const group = (timeout, matcher) => [
    { matcher, hooks: [{ type: 'command', command: `${user.launcher} hook handle codex || true`, timeout }] },
  ];
  expect(user.readJson('.codex/hooks.json')).toEqual({
    hooks: {
      SessionStart: group(10),
      UserPromptSubmit: group(10),
      PreToolUse: [...group(10, 'Bash'), ...group(10, 'apply_patch')],
      PostToolUse: group(10, 'Bash'),
      Stop: group(10),
      SessionEnd: group(3),
      SubagentStart: group(10),
    },
  });
});

test.each([
  ['before', [['install', '--no-hook']]],
  ['without', [['install'], ['hook', 'uninstall']]],
])("allow rules that stood %s the hooks are not taken for the user's own", async (_, steps) => {
  const user = lived(newUser());
  const own = user.readJson('.claude/settings.json');
  for (const step of steps) await user.json(step);
  user.write('.claude/settings.json', { ...user.readJson('.claude/settings.json'), theme: 'dark' });
  await user.json(['hook', 'install']);
  await user.json(['uninstall']);
  expect(user.readJson('.claude/settings.json')).toEqual({ ...own, theme: 'dark' });
});

test('uninstalling keeps what the user changed in between', async () => {
  const user = lived(newUser());
  await user.json(['install']);
  const settings = user.readJson('.claude/settings.json');
  settings.hooks.Stop[0].hooks.push(...theirHook.hooks);
  user.write('.claude/settings.json', { ...settings, theme: 'dark' });
  const hooks = user.readJson('.codex/hooks.json');
  hooks.hooks.SessionStart.push(theirHook);
  user.write('.codex/hooks.json', hooks);
  user.write(
    '.codex/config.toml',
    `${user.read('.codex/config.toml')}\r\n[mcp_servers.memhub.tools.get]\r\napproval_mode = "approve"\r\n[tui]\r\nx = 1\r\n`,
  );
  user.write('.codex/AGENTS.md', `${user.read('.codex/AGENTS.md')}\nAnd brief.\n`);
  await user.json(['install']);

  expect((await user.run(['uninstall'])).stdout).toContain('Codex ties trust to position');
  expect(user.readJson('.claude/settings.json')).toEqual({
    permissions: { allow: ['mcp__memhub__search'], deny: ['Bash(rm *)'] },
    hooks: { Stop: [theirHook] },
    theme: 'dark',
  });
  expect(user.readJson('.codex/hooks.json')).toEqual({
    hooks: { Stop: [theirHook], SessionEnd: [], SessionStart: [theirHook] },
  });
  expect(TOML.get(user.read('.codex/config.toml').slice(1))).toEqual({
    model: 'x',
    mcp_servers: { other: { command: 'other' } },
    tui: { x: 1 },
  });
  expect(user.read('.codex/AGENTS.md')).toBe('# 我的规则\nBe kind.\nAnd brief.\n');
});

test('comments are kept; a file that does not parse is untouched and named, and the rest goes on', async () => {
  const user = newUser();
  user.write('.claude/settings.json', '{ /* mine */ "theme": "x", }');
  const broken = {
    '.claude.json': '{\n"theme":',
    '.codex/config.toml': 'a = 1\n\n[oops',
    '.codex/hooks.json': '{"hooks":{"Stop":{}}}',
  };
  for (const [name, text] of Object.entries(broken)) user.write(name, text);
  user.write('.codex/AGENTS.md', Buffer.from([0xd6, 0xd0, 0xce, 0xc4]));

  const { code, stdout } = await user.run(['install']);
  expect(code).toBe(1);
  for (const place of [
    '.claude.json, line 2',
    'config.toml, line 3',
    'hooks.json, line 1',
    'AGENTS.md is neither UTF-8',
  ])
    expect(stdout).toContain(place);
  for (const [name, text] of Object.entries(broken)) expect(user.read(name)).toBe(text);
  expect(user.read('.claude/settings.json')).toMatch(/^\{ \/\* mine \*\/ "theme": "x", "hooks"/);
  expect(stdout).toContain('not plain JSON');
});

test('a UTF-16 config.toml becomes UTF-8 with a .bak, and hooks.json loses the BOM that Codex rejects', async () => {
  const user = newUser();
  const utf16 = Buffer.from('\uFEFFmodel = "模型"\r\n', 'utf16le');
  user.write('.codex/config.toml', utf16);
  user.write('.codex/hooks.json', '\uFEFF{}');
  const before = usersFiles(user);
  await user.json(['install']);
  expect(user.read('.codex/config.toml')).toMatch(/^model = "模型"\r\n\r\n\[mcp_servers.memhub\]\r\n/);
  expect(usersFiles(user)['.codex/config.toml.bak']).toEqual(utf16);
  expect(user.readJson('.codex/hooks.json')).toHaveProperty('hooks');
  await user.json(['uninstall']);
  expect(usersFiles(user)).toEqual(before);
});

test('a file is written through its link, keeps its mode, and is backed up', async () => {
  const user = newUser();
  chmodSync(user.write('dotfiles/settings.json', '{"theme":"x"}'), 0o664);
  mkdirSync(user.path('.claude'));
  symlinkSync('../dotfiles/settings.json', user.path('.claude/settings.json'));
  symlinkSync('dotfiles/not-yet.json', user.path('.claude.json'));
  await user.json(['install']);
  for (const link of ['.claude/settings.json', '.claude.json'])
    expect(lstatSync(user.path(link)).isSymbolicLink()).toBe(true);
  expect(user.readJson('dotfiles/settings.json')).toHaveProperty('hooks');
  expect(user.readJson('dotfiles/not-yet.json')).toHaveProperty('mcpServers.memhub');
  expect(statSync(user.path('dotfiles/settings.json')).mode & 0o777).toBe(0o664);
  expect(Object.values(filesIn(user.path('.memhub/backups'))).map(String)).toEqual(['{"theme":"x"}']);
});

test('an absent host is skipped unless named; a dry run shows the diff and writes nothing', async () => {
  const user = newUser();
  expect(statusesIn(await user.json(['install', '--dry-run']))).toEqual(['skipped', 'skipped']);
  expect((await user.run(['install', '--dry-run', '--channels', 'ClaudeCode'])).stdout).toMatch(
    /\+\s+"command": ".*hook handle claude/,
  );
  expect(readdirSync(user.home)).toEqual([]);
  await user.json(['install', '--host', 'claude', '--no-hook', '--no-skill', '--no-allow-rules']);
  expect(Object.keys(usersFiles(user)).toSorted()).toEqual(['.claude.json', '.claude/rules/memhub.md']);
  expect(await statuses(user)).toEqual(['missing', 'partial']);
});

test("the hosts' folder variables and Codex's override file are honoured", async () => {
  const user = newUser();
  Object.assign(user.env, {
    CODEX_HOME: user.path('cx'),
    CLAUDE_CONFIG_DIR: user.path('cc'),
    MEMHUB_HOME: user.path('mh'),
  });
  user.write('cx/AGENTS.override.md', 'Mine.\n');
  await user.json(['install', ...BOTH]);
  expect(readdirSync(user.home).toSorted()).toEqual(['.agents', 'cc', 'cx', 'mh']);
  expect(user.read('cx/AGENTS.override.md')).toContain('Long-term memory');
  expect(user.readJson('cc/.claude.json').mcpServers.memhub.command).toBe(user.path('mh/bin/memhub'));
  expect(
    (await user.exec([user.path('mh/bin/memhub'), 'hub', 'status'], { env: { MEMHUB_HOME: '' } })).stdout,
  ).toContain('~/mh/stores');
});

test('hooks left by a memhub whose folder was deleted are replaced, and then removed for good', async () => {
  const user = lived(newUser());
  await user.json(['install'], { env: { MEMHUB_HOME: user.path('old') } });
  rmSync(user.path('old'), { recursive: true });
  await user.json(['install']);
  expect(user.readJson('.codex/hooks.json').hooks.Stop).toHaveLength(2);
  await user.json(['uninstall']);
  expect(Object.values(usersFiles(user)).join()).not.toContain('bin/memhub');
});

test('`uninstall --purge` removes the program and keeps the memories, unless told otherwise', async () => {
  const user = lived(newUser());
  user.write('.bashrc', 'alias l=ls');
  const before = usersFiles(user);
  await user.json(['self', 'install']);
  expect((await user.exec(['bash', '-c', '. ~/.bashrc; memhub --version'])).stdout).toMatch(/^\d/);
  await user.json(['setup', '--yes']);
  await user.json(['memorize', 'keep me']);

  expect(await user.json(['uninstall', '--purge'])).toMatchObject({ purged: true });
  expect(usersFiles(user)).toEqual(before);
  expect(existsSync(join(user.home, '.local/bin/memhub'))).toBe(false);
  expect(readdirSync(user.path('.memhub'))).toEqual(['stores']);
  expect((await user.json(['list'])).items).toHaveLength(1);
  expect((await user.json(['uninstall', '--purge', '--delete-data'], { code: 2 })).error.hint).toContain('--yes');
  await user.json(['uninstall', '--purge', '--delete-data', '--yes']);
  expect(existsSync(user.path('.memhub'))).toBe(false);
});

test("an MCP server of the user's own called memhub is never lost", async () => {
  const user = newUser();
  const remote = '[mcp_servers.memhub]\nurl = "https://example.com/mcp"\n';
  user.write('.codex/config.toml', remote);
  user.write('.claude.json', { mcpServers: { memhub: { command: 'npx', args: ['memhub', 'mcp'] } } });
  await user.json(['uninstall']);
  expect((await user.error(['install', ...BOTH])).message).toContain('already has a remote MCP server');
  expect(user.readJson('.claude.json').mcpServers.memhub.command).toBe(user.launcher);
  user.write('.claude.json', { ...user.readJson('.claude.json'), numStartups: 1 });
  await user.json(['uninstall']);
  expect(user.read('.codex/config.toml')).toBe(remote);
  expect(user.readJson('.claude.json').mcpServers).toEqual({ memhub: { command: 'npx', args: ['memhub', 'mcp'] } });
});

test('`uninstall --purge` leaves other files in a shared MEMHUB_HOME', async () => {
  const user = newUser();
  user.env.MEMHUB_HOME = user.path('data');
  for (const folder of ['bin', 'backups', 'state', 'run', 'versions/1.0.0', 'stores/shop', 'outbox'])
    user.write(`data/${folder}/mine.txt`, 'mine');
  const before = filesIn(user.home);
  await user.json(['setup', '--yes', ...BOTH]);
  await user.json(['uninstall', '--purge', '--delete-data', '--yes']);
  expect(filesIn(user.home)).toEqual(before);
});
