import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands/index.ts';
import { newUser } from '../support/user.ts';

const commandsIn = (help) => [...help.matchAll(/^ {2}([a-z]+) {2,}[A-Z]/gm)].map(([, name]) => name);

test('--help shows the everyday commands, and says how to see the rest', async () => {
  const user = newUser();
  const { stdout } = await user.run(['--help']);
  expect(commandsIn(stdout)).toEqual(expect.arrayContaining(['setup', 'memorize', 'search', 'forget', 'doctor']));
  expect(commandsIn(stdout).length).toBeLessThanOrEqual(18);
  expect(stdout).toContain('memhub help all');
  for (const args of [[], ['help']]) expect((await user.run(args)).stdout).toBe(stdout);
});

test('help all shows every command under its heading', async () => {
  const user = newUser();
  const { stdout } = await user.run(['help', 'all']);
  expect(commandsIn(stdout)).toEqual(Object.values(COMMANDS).flatMap(Object.keys));
  for (const heading of Object.keys(COMMANDS)) expect(stdout).toContain(`\n${heading}\n`);
  expect(await user.json(['help', 'all'])).toEqual({ help: stdout.trimEnd() });
  expect((await user.run(['help', '--all'])).stdout).toBe(stdout);
  expect((await user.run(['help', 'search', '--all'])).stdout).toContain('memhub search QUERY');
  expect((await user.error(['help', 'all', '--bogus'], { code: 2 })).message).toContain('--bogus');
});

test.each([
  ['rm x://y', 'forget'],
  ['DELETE x://y', 'forget'],
  ['add text', 'memorize'],
  ['remember text', 'memorize'],
  ['show x://y', 'get'],
  ['help cat', 'get'],
  ['ls', 'list'],
  ['find text', 'search'],
  ['rule rm 1', 'rule remove'],
  ['key add', 'key create'],
  ['key rm 1', 'key revoke'],
  ['config rm project', 'config unset'],
  ['task show 1', 'task logs'],
  ['hub show', 'hub status'],
])('`%s` suggests `%s`, and runs nothing', async (typed, meant) => {
  const user = newUser();
  const stderr = expect.stringContaining(`Did you mean \`memhub ${meant}\`?`);
  expect(await user.run(typed.split(' '))).toEqual({ code: 2, stdout: '', stderr });
  expect(existsSync(user.path('.memhub'))).toBe(false);
});

test('a command that only memhub itself runs is not suggested', async () => {
  expect((await newUser().error(['self', 'refrsh'], { code: 2 })).message).toBe('Unknown command "refrsh".');
});
