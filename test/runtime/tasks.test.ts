import { existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testFrom } from '../support/programs.ts';
import { strays, tasksOf, UNTIL_GO, userWithNode } from '../support/tasks.ts';
import { eventually, filesIn, newUser, write } from '../support/user.ts';

/** One process in the task's group, one in a session of its own, and one that has dropped its variables too. */
const STUBBORN = `trap '' TERM; sleep 901 & (setsid sleep 902 &); env -i HOME="$HOME" setsid sleep 903 & echo ready; wait`;

test('output streams as it is printed, and the exit code says how the task ended', async () => {
  const { user, follow, fail } = await userWithNode();
  const running = follow(`echo 第一; ${UNTIL_GO}; printf 'second\\033]0;title\\007\\0'`);
  await eventually(() => expect(running.output.stdout).toBe('第一\n'));
  write(join(user.cwd, 'go'), '');
  expect(await running.done).toMatchObject({
    code: 0,
    stdout: '第一\nsecond\uFFFD]0;title\uFFFD\n',
    stderr: expect.stringContaining('succeeded'),
  });

  const failed = await fail('echo half; echo broken >&2; exit 3');
  expect(failed).toMatchObject({
    ok: false,
    status: 'failed',
    output: 'half\n',
    error: { code: 'task_failed', message: 'sh exited with code 3: broken' },
  });
  expect(await user.run(['task', 'logs', failed.id.slice(-8)])).toMatchObject({ code: 0, stdout: 'half\n' });
  expect((await user.run(['task', 'logs', failed.id, '--follow'])).code).toBe(1);
  expect((await user.json(['task', 'list'])).items.map(({ status }) => status)).toEqual(['failed', 'succeeded']);
  const unread = follow('echo one; sleep 0.5; echo two; exit 3');
  unread.stdout.destroy();
  expect((await unread.done).code).toBe(1);
  expect((await user.json(['task', 'list', '--status', 'Failed'])).items).toHaveLength(2);
  expect(await user.json(['task', 'run', '--agent', 'SHELL'], { input: '\uFEFFecho piped\r\n' })).toMatchObject({
    output: 'piped\n',
  });
});

test('a task runs only in an allowed folder, whatever way leads there', async () => {
  const { user, run, fail } = await userWithNode();
  const [outside, neighbour, inner] = [user.path('secret'), `${user.cwd}-2`, join(user.cwd, '..子 folder')];
  for (const folder of [outside, neighbour, inner]) mkdirSync(folder);
  symlinkSync(outside, join(user.cwd, 'out'));
  symlinkSync(inner, user.path('in'));

  for (const cwd of [outside, neighbour, '..', 'out'])
    expect(await fail('touch ran', '--cwd', cwd)).toMatchObject({
      status: 'refused',
      reason: expect.stringContaining('memhub runtime allow'),
    });
  // The API passes a path on as it was written.
  const { call } = await user.api();
  for (const cwd of [`${user.cwd}/..`, `${user.cwd}/out/..`, `${inner}/../../dev`, '.', `${user.cwd}/none`]) {
    const { id } = await call('POST', '/tasks', { prompt: 'touch ran', agent: 'shell', cwd });
    await eventually(async () => expect((await call('GET', `/tasks/${id}`)).status).toBe('refused'));
  }
  expect((await run('pwd', '--cwd', user.path('in'))).output).toBe(`${inner}\n`);

  await user.json(['runtime', 'allow', inner]);
  expect((await user.json(['runtime', 'disallow', '.'])).allowed_folders).toEqual([inner]);
  renameSync(inner, `${inner}.old`);
  symlinkSync(outside, inner);
  for (const cwd of ['.', inner]) expect((await fail('touch ran', '--cwd', cwd)).status).toBe('refused');
  expect(Object.keys(filesIn(user.dir)).filter((name) => name.endsWith('/ran'))).toEqual([]);
});

test('a new machine allows no folder, and names the agents that it has', async () => {
  const user = newUser();
  const { fail } = tasksOf(user, 'codex');
  expect((await fail('hello')).status).toBe('refused');
  await user.json(['runtime', 'allow', '.']);
  expect((await fail('hello')).reason).toContain("codex is not on the node's PATH");
  expect(await tasksOf(user, 'codx').fail('hello')).toMatchObject({
    status: 'refused',
    reason: expect.stringContaining('codex, claude, hermes'),
  });
  expect((await fail('hello', '--node', 'elsewhere')).error.code).toBe('not_found');
  expect((await user.run(['task', 'run', 'x', '--agent', 'codex', '--timeout', 'soon'])).code).toBe(2);
  expect((await user.error(['runtime', 'allow', 'none'])).message).toContain('There is no folder');
});

testFrom('ci', 'cancel, Ctrl-C, the time limit and a success each leave no process', async () => {
  const { user, queue, follow, fail, run, reaches } = await userWithNode();
  const task = await queue(STUBBORN);
  await reaches(task, { status: 'running', output: 'ready\n' });
  await eventually(() => expect(strays(user).filter((line) => line.startsWith('sleep 90'))).toHaveLength(3));
  expect((await user.json(['task', 'cancel', task.id])).status).toBe('cancelled');
  expect(strays(user)).toEqual([]);

  const interrupted = follow('echo ready; sleep 904');
  await eventually(() => expect(interrupted.output.stdout).toBe('ready\n'));
  interrupted.kill('SIGINT');
  expect(await interrupted.done).toMatchObject({ code: 1, stderr: expect.stringContaining('was cancelled') });
  expect((await fail('sleep 905', '--timeout', '1s')).status).toBe('timed_out');
  expect((await run('(setsid sleep 906 &); echo left')).output).toBe('left\n');
  expect(strays(user)).toEqual([]);
});

testFrom('ci', 'tasks wait for a slot and for their node, and one that is cancelled meanwhile never runs', async () => {
  const { user, queue, fail, reaches, logOf } = await userWithNode({ env: { MEMHUB_TASK_SLOTS: '1' } });
  const [first, second, third] = [await queue(UNTIL_GO), await queue('touch second'), await queue('touch third')];
  await reaches(first, { status: 'running' });
  expect((await logOf(second)).status).toBe('queued');
  expect((await user.json(['task', 'cancel', second.id])).status).toBe('cancelled');

  await user.json(['runtime', 'stop']);
  expect(await logOf(first)).toMatchObject({ status: 'cancelled', reason: expect.stringContaining('was stopped') });
  expect([strays(user), (await logOf(third)).status]).toEqual([[], 'queued']);
  expect((await fail('touch fourth')).error).toMatchObject({ hint: expect.stringContaining('--detach') });

  await user.json(['runtime', 'start', '--node-key', 'renamed']);
  await reaches(third, { status: 'succeeded', node_key: 'renamed' });
  expect((await user.run(['runtime', 'start', '--node-key', 'ignored'])).stderr).toContain('runtime restart');
  expect(Object.keys(filesIn(user.cwd))).toEqual(['third']);
});

test("an agent gets its own variables from the user's shell, and no secret is stored", async () => {
  const { user, logOf } = await userWithNode();
  const env = { ANTHROPIC_API_KEY: 'plain-words-here', MINE: 'asked for', OTHER: 'no', MEMHUB_TASK_VARIABLES: 'MINE' };
  const script =
    'echo "$ANTHROPIC_API_KEY" | tee seen; echo "$MINE/$OTHER$MALLOC_MMAP_THRESHOLD_"; echo "DB_PASS""WORD=made-up-Pw-$((4821))"';
  const task = await user.json(['task', 'run', script, '--agent', 'shell'], { env });
  expect(readFileSync(join(user.cwd, 'seen'), 'utf8')).toBe('plain-words-here\n');
  expect((await logOf(task)).output).toContain('asked for/\n');
  for (const [name, bytes] of Object.entries(user.stored(user.path('.memhub'))))
    expect(bytes.toString(), name).not.toMatch(/plain-words-here|made-up-Pw-4821/);
});

test('endless output is cut at its limit, and the task goes on', async () => {
  const { run } = await userWithNode();
  const { output } = await run('yes "$(printf %0999d 7)" | head -n 7000');
  expect(output.length).toBeLessThan(5 * 2 ** 20 + 100);
  expect(output.length).toBeGreaterThan(5_000_000);
  expect(output.replaceAll(`${'7'.padStart(999, '0')}\n`, '')).toMatch(
    /^! Output past 5 MB is not kept. The task goes on.\n$/,
  );
});

testFrom('ci', "a task goes to the caller's machine, or to the one that is named", async () => {
  const { flags, call } = await newUser().api();
  const env = { MEMHUB_BASE_URL: flags[1], MEMHUB_API_KEY: flags[3] };
  const [one, two] = [
    await userWithNode({ env }, '--node-key', 'one'),
    await userWithNode({ env }, '--node-key', 'two'),
  ];
  expect((await one.run('true')).node_key).toBe('one');
  await one.run('touch there', '--node', 'two', '--cwd', '~/../work');
  expect(existsSync(join(two.user.cwd, 'there'))).toBe(true);
  await expect(call('POST', '/tasks', { prompt: 'true', agent: 'shell', cwd: '/' })).rejects.toThrow('Name one');
});
