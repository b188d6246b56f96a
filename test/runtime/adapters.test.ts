import { cpSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { userWithHost } from '../support/real-hosts.ts';
import { suiteRegistry } from '../support/registry.ts';
import { kill, strays, tasksOf, userWithNode } from '../support/tasks.ts';
import { BUNDLE, eventually, newUser, ROOT, write } from '../support/user.ts';

function packageIn(user, name, manifest, files) {
  write(join(user.cwd, name, 'package.json'), { name, version: '1.0.0', ...manifest });
  for (const [file, text] of Object.entries(files)) write(join(user.cwd, name, file), text);
  return `./${name}`;
}

describeWith(['npm', 'verdaccio', 'deno'], 'an adapter from a registry', () => {
  const registry = suiteRegistry();

  test('runs a task, with its dependency, from the single file on Node and on Deno', async () => {
    const author = newUser();
    const manifest = {
      type: 'module',
      exports: { import: './lib/main.js' },
      dependencies: { shout: '^1.0.0' },
      scripts: { postinstall: 'touch "$HOME/script-ran"' },
    };
    const code = `import shout from 'shout';
      export default { name: 'loud', async run(task) { task.output(shout(task.prompt)); return task.cwd; } };`;
    for (const folder of [
      packageIn(author, 'shout', {}, { 'index.js': 'module.exports = (text) => text.toUpperCase();' }),
      packageIn(author, '@acme/loud', manifest, { 'lib/main.js': code }),
    ])
      await registry.publish(join(author.cwd, folder));

    for (const runtime of [[process.execPath], [PROGRAMS.deno, 'run', '-A']]) {
      const user = newUser({ runtime });
      cpSync(BUNDLE, user.path('memhub.js'));
      user.command = [...runtime, user.path('memhub.js')];
      symlinkSync(PROGRAMS.npm, join(user.bin, 'npm'));
      const install = (source) => ['adapter', 'install', source, '--registry', registry.url];
      expect(await user.json(install('@acme/loud@1'))).toMatchObject({ name: 'loud', version: '1.0.0' });
      await user.json(['runtime', 'allow', '.']);
      expect(await tasksOf(user, 'loud').run('hello')).toMatchObject({
        output: `HELLO\n${user.cwd}\n`,
        answer: user.cwd,
      });
      expect(existsSync(user.path('script-ran'))).toBe(false);

      expect((await user.error(install('no-such-adapter'))).message).toMatch(/npm could not install.*Not Found/i);
      await user.json(['adapter', 'uninstall', '@acme/loud']);
      expect(readdirSync(user.path('.memhub/adapters'))).toEqual([]);
    }
  });
});

describeWith(['opencode', 'unshare', 'nsenter', 'ip'], 'the example', () => {
  test('drives the real OpenCode', async () => {
    const { user, turn } = await userWithHost('opencode');
    symlinkSync(PROGRAMS.opencode, join(user.bin, 'opencode'));
    const own = Object.keys(user.env).filter((name) => name.startsWith('OPENCODE_'));
    await user.json(['config', 'set', 'task_variables', own.join()]);
    await user.json(['adapter', 'install', join(ROOT, 'examples/opencode-adapter')]);
    await user.json(['runtime', 'allow', '.']);
    const argv = [...user.command, 'task', 'run', 'Make the file', '--agent', 'opencode', '--json'];
    const { stdout, first } = await turn(argv, [{ shell: 'touch made' }, { text: 'Made.' }]);
    expect(JSON.parse(stdout)).toMatchObject({ answer: 'Made.', output: expect.stringContaining('touch made') });
    expect([first.includes('Make the file'), existsSync(join(user.cwd, 'made'))]).toEqual([true, true]);
  });
});

test("the package's types take the example, and refuse an adapter without `run`", async () => {
  const user = newUser();
  const tarball = readdirSync(join(ROOT, 'dist')).find((name) => name.endsWith('.tgz'));
  write(join(user.cwd, 'node_modules/memhub/.keep'), '');
  await user.exec(['tar', 'xzf', join(ROOT, 'dist', tarball), '--strip-components=1', '-C', 'node_modules/memhub']);
  cpSync(join(ROOT, 'examples/opencode-adapter'), user.cwd, { recursive: true });
  write(
    join(user.cwd, 'bad.ts'),
    `import type { Adapter } from 'memhub';\nexport default { name: 'x' } satisfies Adapter;`,
  );
  const flags = '--noEmit --allowJs --checkJs --noImplicitAny false --module nodenext'.split(' ');
  const { stdout } = await user.exec([join(ROOT, 'node_modules/.bin/tsc'), ...flags, 'index.js', 'bad.ts']);
  expect(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm)).toEqual(['bad.ts']);
  expect(stdout).toContain("'run' is missing");
});

testFrom('ci', 'a folder is copied; what does not load, or takes a name that is in use, is refused', async () => {
  const { user } = await userWithNode();
  const code = (answer) => `exports.default = { name: 'mine', run: async () => '${answer}' };`;
  const folder = packageIn(user, 'my adapter', { main: 'main.js' }, { 'main.js': code('one') });
  const install = (...words) => ['adapter', 'install', ...words];
  await user.json(install(folder));
  const answer = async () => (await tasksOf(user, 'mine').run('go')).answer;

  write(join(user.cwd, folder, 'main.js'), 'syntax error');
  expect((await user.error(install(folder))).message).toContain('does not load');
  expect(await answer()).toBe('one');
  write(join(user.cwd, folder, 'main.js'), code('two'));
  expect((await user.json(install(folder))).replaced).toBe(true);
  expect(await answer()).toBe('two');

  const refusals = [
    [[user.write('other.cjs', code('three'))], 'already the name'],
    [[folder, '--name', 'Codex'], 'built in'],
    [[folder, '--name', '../up'], 'cannot be'],
    [[user.write('empty.mjs', 'export const name = 1')], '`run` function'],
    [[user.write('exits.mjs', 'process.exit(0)')], 'ended as it loaded'],
    [[packageIn(user, 'unbuilt', { main: 'dist/index.js' }, {})], 'no file at'],
    [['./none'], 'does not exist'],
  ];
  for (const [words, cause] of refusals) expect((await user.error(install(...words))).message).toContain(cause);
  expect(readdirSync(user.path('.memhub/adapters')).toSorted()).toEqual(['mine', 'shell']);
  await user.json(['uninstall', '--purge', '--delete-data', '--yes']);
  expect(existsSync(user.path('.memhub'))).toBe(false);
});

testFrom('ci', 'a broken adapter fails its own task, is named by doctor, and leaves the Runtime running', async () => {
  const { user, run } = await userWithNode();
  const { pid } = await user.json(['runtime', 'status']);
  const code = `export default { name: 'wild', run: (task) => new Promise(() => eval(task.prompt)) };`;
  await user.json(['adapter', 'install', user.write('wild.mjs', code)]);
  const { fail, queue, reaches } = tasksOf(user, 'wild');

  expect(await fail('process.stdout.write("bye"); process.exit(0)')).toMatchObject({
    status: 'failed',
    output: 'bye\n',
  });
  expect((await fail('setTimeout(() => { throw new Error("late"); })')).reason).toBe('late');
  expect((await fail('Promise.reject(new Error("unheard"))')).reason).toBe('unheard');
  expect((await fail('for (;;);', '--timeout', '1')).status).toBe('timed_out');
  const entry = user.path('.memhub/adapters/wild/index.mjs');
  write(entry, 'import "gone";');
  expect((await fail('1')).reason).toContain('gone');
  const { checks } = await user.json(['doctor'], { code: 1 });
  expect(checks.filter(({ name }) => name.startsWith('adapter'))).toMatchObject([
    { name: 'adapter shell', status: 'ok' },
    { name: 'adapter wild', status: 'fail', message: expect.stringContaining('gone') },
  ]);
  expect((await user.json(['adapter', 'list'])).items.at(-1)).toMatchObject({ name: 'wild', status: 'broken' });
  await run('true');
  expect([(await user.json(['runtime', 'status'])).pid, strays(user)]).toEqual([pid, []]);

  // One that never yields cannot notice that the Runtime has died.
  write(entry, code);
  await reaches(await queue('task.output("busy"); for (;;);'), { output: 'busy\n' });
  await kill(user, 'runtime');
  await user.json(['runtime', 'start']);
  await eventually(() => expect(strays(user)).toEqual([]));

  user.write('.memhub/adapters.json', '{ "adapters": [');
  expect((await user.json(['doctor'], { code: 1 })).checks).toContainEqual(
    expect.objectContaining({ name: 'adapters' }),
  );
  rmSync(user.path('.memhub/adapters.json'));
});
