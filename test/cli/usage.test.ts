import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testFrom } from '../support/programs.ts';
import { newUser, write } from '../support/user.ts';

const commandsIn = (help, heading) =>
  [
    ...help
      .split(heading)[1]
      .split('\nOptions')[0]
      .matchAll(/^ {2}([a-z]+) {2,}/gm),
  ].map((match) => match[1]);

test('every help page has one shape, and reading them starts nothing', async () => {
  const user = newUser();
  const pages = [[]];
  for (const path of pages) {
    const { code, stdout } = await user.run(path.length === 0 ? ['help', 'all'] : [...path, '--help']);
    expect(code).toBe(0);
    expect(stdout, path.join(' ')).toMatch(/^\S.*\n\nUsage\n {2}memhub.*\nOptions\n.*\nExamples\n {2}\S/s);
    const heading = path.length === 0 ? '\nMemory' : '\nCommands';
    if (stdout.includes(heading)) pages.push(...commandsIn(stdout, heading).map((name) => [...path, name]));
  }
  expect(pages.length).toBeGreaterThan(50);
  expect(existsSync(user.path('.memhub'))).toBe(false);
});

test.each([
  [['serach', 'x'], 'Did you mean `memhub search`?'],
  [['search', 'x', '--limt', '3'], 'Did you mean --limit?'],
  [['--jsno'], 'Did you mean --json?'],
  [['hub', 'stpo'], 'Did you mean `memhub hub stop`?'],
  [['review', '--limt', '3'], 'Did you mean --limit?'],
  [['install', '--agent', 'codx'], 'Did you mean codex?'],
  [['search'], 'QUERY'],
  [['search', 'x', '--limit'], 'needs a value'],
  [['search', 'x', '--limit', 'many'], 'whole number'],
  [['memorize', 'x', '--scope', 'world'], 'global, repo, branch'],
  [['memorize'], 'no text'],
  [['rule', 'add', 'x', '--reason', 'y'], '--deny or --warn'],
  [['get', 'a', 'b'], 'Unexpected argument'],
  [['constructor'], 'Unknown command'],
])('wrong usage exits 2: %j', async (args, message) => {
  const user = newUser();
  expect(await user.run(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(await user.json(args, { code: 2 })).toEqual({
    ok: false,
    error: { code: 'usage', message: expect.stringContaining(message), hint: expect.any(String) },
  });
});

test('text may start with a dash, and cannot drive the terminal', async () => {
  const user = newUser();
  expect(JSON.parse((await user.run(['memorize', '--force is banned', '--json'])).stdout).text).toBe(
    '--force is banned',
  );
  expect((await user.json(['memorize', '--', '--help'])).text).toBe('--help');
  const { uri } = await user.json(['memorize', 'bell \u0007 title \u001B]0;owned\u0007 end']);
  expect((await user.run(['get', uri])).stdout).toContain('bell \uFFFD title \uFFFD]0;owned\uFFFD end');
});

testFrom('ci', 'a reader that closes the pipe early causes no error', async () => {
  const user = newUser();
  await user.json(['memorize'], { input: 'a long line\n'.repeat(100_000) });
  expect(await user.exec(['sh', '-c', '"$@" export | head -c 1', 'sh', ...user.command])).toEqual({
    code: 0,
    stdout: '{',
    stderr: '',
  });
  expect((await user.json(['export']))[0].text).toHaveLength(1_199_999);
});

test('settings come from the environment, the repository, the user, then defaults', async () => {
  const user = newUser();
  await user.repo('.');
  const project = async (env) => (await user.json(['config', 'get', 'project'], { env })).value;
  expect(await project()).toBeNull();
  user.write('.memhub/config.jsonc', Buffer.from('\uFEFF{\r\n  // mine\r\n  "Project": "a",\r\n}', 'utf16le'));
  await user.json(['config', 'set', 'project', 'user']);
  expect(user.read('.memhub/config.jsonc')).toBe('{\r\n  // mine\r\n  "Project": "user",\r\n}');
  expect(await project()).toBe('user');
  await user.json(['config', 'set', 'project', 'Checkout', '--repo']);
  expect([await project(), await project({ MEMHUB_PROJECT: 'env' })]).toEqual(['Checkout', 'env']);
  expect((await user.json(['memorize', 'note'])).uri).toBe('project://checkout/note');
  expect((await user.error(['config', 'set', 'hook_timeout_ms', 'soon'])).message).toContain('expected a number');
  expect((await user.error(['list'], { env: { MEMHUB_ENABLED: 'maybe' } })).message).toContain('MEMHUB_ENABLED');
});

test("a repository's files can neither redirect memhub nor run code", async () => {
  const user = newUser();
  await user.repo('.');
  const code = `require('node:fs').writeFileSync(${JSON.stringify(join(user.tmp, 'ran'))}, '')`;
  for (const name of ['memhub.config.js', 'memhub.config.jsonc.js', 'x.js']) write(join(user.cwd, name), code);
  write(join(user.cwd, '.env'), 'MEMHUB_BASE_URL=http://127.0.0.1:9');
  write(join(user.cwd, 'memhub.config.jsonc'), {
    extends: './x.js',
    base_url: 'http://127.0.0.1:9',
    store: user.tmp,
    hook_timeout_ms: 9000,
  });
  const { stdout, stderr } = await user.run(['me', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ ok: true, hub: 'local', store: user.store });
  expect(stderr.match(/is ignored/g)).toHaveLength(4);
  expect(existsSync(join(user.tmp, 'ran'))).toBe(false);
});
