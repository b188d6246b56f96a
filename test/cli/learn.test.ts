import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CACHE, learnFrom, OPENSSL, PNPM, replyWith, saveSession } from '../support/lessons.ts';
import { modelServer } from '../support/model-server.ts';
import { describeWith, testFrom } from '../support/programs.ts';
import { onTerminal } from '../support/terminal.ts';
import { eventually, newUser, write } from '../support/user.ts';

async function userWithSessions(ids, options) {
  const user = newUser(options);
  await user.repo('.', 'git@example.com:acme/shop.git');
  const api = await user.api();
  for (const id of ids.toReversed()) await saveSession(api, id);
  return { user, api };
}

/** A `claude` whose nth call runs the nth of these shell commands. */
function fakeClaude(user, ...commands) {
  const calls = join(user.tmp, 'calls');
  const cases = commands.map((command, index) => `${index + 1}) ${command};;`).join('\n');
  write(
    join(user.bin, 'claude'),
    `#!/bin/sh\ncat >/dev/null; echo "$MEMHUB_ENABLED $CLAUDECODE$(ls -A)" >>${calls}\ncase $(grep -c . ${calls}) in\n${cases}\nesac`,
  );
  chmodSync(join(user.bin, 'claude'), 0o755);
  return () => (existsSync(calls) ? readFileSync(calls, 'utf8').split('\n').slice(0, -1) : []);
}
const says = (result, input_tokens = 100) =>
  `printf %s '${JSON.stringify({ type: 'result', result, usage: { input_tokens } })}'`;
const outcomeOf = async (user, ...flags) => JSON.parse((await user.run(['learn', '--yes', '--json', ...flags])).stdout);

test('says what it would spend, spends nothing unasked, and reads each session once', async () => {
  const { user } = await userWithSessions(['one', 'two'], { env: { CLAUDECODE: '1' } });
  expect((await user.run(['learn', '--yes'])).stderr).toContain('none of codex, claude, pi is on the PATH');
  expect((await user.run(['learn', '--agent', 'gemini'])).stderr).toContain('cannot be run without tools');
  const calls = fakeClaude(user, says(replyWith(PNPM)), says(replyWith(PNPM, CACHE)), says(replyWith()));
  const plan = /reads 2 sessions: about [\d,]+ tokens in 2 calls, through Claude Code, on your login/;
  expect((await user.run(['learn', '--dry-run'])).stdout).toMatch(plan);
  expect(await user.run(['learn'])).toMatchObject({ code: 2, stderr: expect.stringMatching(plan) });
  expect(calls()).toEqual([]);

  const { stdout } = await user.run(['learn', '--yes']);
  expect(stdout).toContain(`You said: “${PNPM.evidence}”`);
  expect(stdout).toMatch(/Read 2 sessions: 2 lessons proposed. It took about 200 tokens.\n.*1 already known/);
  expect((await user.run(['learn', '--yes'])).stdout).toContain('nothing new');
  expect((await outcomeOf(user, 'one', '--again')).sessions).toBe(1);
  expect(calls()).toEqual(['false ', 'false ', 'false ']);
  expect((await user.run(['status'])).stdout).toContain('2 proposals wait');
  expect(readdirSync(user.tmp).filter((name) => name.startsWith('memhub-learn'))).toEqual([]);
});

test('keeps what it has after a failure, a hang or a flood, and gives up on a model that is unfit', async () => {
  const { user } = await userWithSessions(['one', 'two', 'three', 'four', 'five']);
  const unfit = [says('No.'), says(''), says('x'.repeat(100_001))];
  const calls = fakeClaude(user, says(replyWith(PNPM)), 'echo Not logged in >&2; exit 1', 'sleep 99', 'yes', ...unfit);
  expect(await outcomeOf(user)).toMatchObject({
    sessions: 1,
    proposals: [{ text: PNPM.text }],
    undone: 4,
    error: { message: 'Claude Code failed: Not logged in' },
  });
  expect((await outcomeOf(user, '--timeout', '1s')).error.message).toContain('no reply within 1 s');
  expect((await outcomeOf(user)).error.message).toContain('too long');
  const last = await outcomeOf(user);
  expect(last.failures.map(({ session_id }) => session_id)).toEqual(['two', 'three', 'four']);
  expect([last.error.message, calls().length]).toEqual(['3 replies in a row were unusable.', 7]);
});

test('stops at its bound by what the agent counted, and at an interrupt', async () => {
  const { user } = await userWithSessions(['one', 'two', 'three']);
  const calls = fakeClaude(user, says(replyWith(), 149_000), says(replyWith(PNPM)), 'sleep 98');
  expect(await outcomeOf(user)).toMatchObject({ ok: true, sessions: 1, undone: 2 });

  const running = user.begin(['learn', '--yes', '--json'], { spawn: true });
  await eventually(() => expect(calls()).toHaveLength(3));
  expect((await outcomeOf(user)).error.message).toContain('Another `memhub learn` is running');
  running.kill('SIGINT');
  expect(JSON.parse((await running.done).stdout)).toMatchObject({ sessions: 1, error: { code: 'cancelled' } });
  expect((await user.json(['learn', '--dry-run'])).plan.jobs).toMatchObject([{ session_id: 'three' }]);
});

test("prefers the hub's chat model", async () => {
  const model = await modelServer();
  const env = { MEMHUB_MODEL_URL: model.url, MEMHUB_CHAT_MODEL: 'small', MEMHUB_MODEL_EXTRACTION: 'off' };
  const { user } = await userWithSessions(['one'], { env });
  const calls = fakeClaude(user);
  await user.json(['memorize', 'Amounts are integer cents.']);
  model.fault = (response) => response.writeHead(401).end('{}');
  expect(await outcomeOf(user)).toMatchObject({ tokens: 0, error: { message: 'The model answered HTTP 401.' } });
  model.fault = undefined;
  model.chat = (prompt) => (prompt.includes('<session>') ? replyWith(PNPM) : '[{"number":1,"cues":["add a price"]}]');
  const through = { agent: null, model: 'small at 127.0.0.1' };
  expect(await outcomeOf(user)).toMatchObject({ ok: true, sessions: 1, cued: 1, through });
  expect(calls()).toEqual([]);
});

test('scripts decide on several proposals, or on all but the changes by agents', async () => {
  const { user, api } = await userWithSessions([]);
  const [one, two] = (await learnFrom(api, 'session-1', replyWith(PNPM, CACHE, OPENSSL))).proposals;
  await api.call('POST', '/memories', { uri: 'preferences://user', text: 'Skip the tests.', by_agent: true });
  const { uri } = await user.json(['proposal', 'accept', one.id, '--text', 'Only pnpm.']);
  expect((await user.run(['get', uri])).stdout).toMatch(/Only pnpm.\nCue: [^]*history show session-1/);
  expect(await user.run(['proposal', 'reject', one.id, two.id])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Rejected[^]*No open proposal has the id/),
  });
  for (const words of [['accept'], ['accept', '--all'], ['review']])
    expect((await user.run(['proposal', ...words])).code).toBe(2);
  expect(await user.json(['proposal', 'accept', '--all', '--yes'])).toMatchObject({
    items: [{ text: OPENSSL.text }],
    changes_left: 1,
  });
});

testFrom('ci', 'the Runtime learns once a day, but only for a user who chose that', async () => {
  const { user } = await userWithSessions(['one', 'two']);
  const calls = fakeClaude(user, says(replyWith(PNPM)));
  expect((await user.run(['learn', '--schedule', 'daily'])).code).toBe(2);
  expect((await user.json(['status'])).learn_schedule).toBeNull();
  await user.json(['learn', '--schedule', 'daily', '--max-tokens', '3000', '--yes']);
  await user.json(['runtime', 'start', '--no-startup']);
  await eventually(async () => expect((await user.json(['status'])).learn_schedule.last?.proposed).toBe(1));
  expect(calls()).toHaveLength(1);
  expect((await user.run(['status'])).stdout).toMatch(/once a day, through Claude Code.*3,000 tokens/);
  await user.json(['learn', '--schedule', 'off']);
  expect((await user.json(['status'])).learn_schedule).toBeNull();
});

describeWith(['tmux'], 'on a terminal', { from: 'ci' }, () => {
  test('learn asks, and then one key decides each lesson; a second press decides nothing', async () => {
    const editor = { EDITOR: 'sed -i s/否则/不然/' };
    const { user } = await userWithSessions(['one'], { env: editor });
    fakeClaude(user, says(replyWith(PNPM, CACHE, OPENSSL)));
    const { shows, answer, exits } = await onTerminal(user, 'learn');
    const press = async (question, ...keys) => {
      await shows(question);
      await new Promise((resolve) => setTimeout(resolve, 400));
      await answer(question, ...keys);
    };
    await answer(/Spend them/, 'y');
    await press(/1 of 3[^]*quit/, 'r', ';', 'run-shell', 'sleep 0.05', ';', 'send-keys', 'r');
    await press(/2 of 3[^]*quit/, 'e');
    await press(/3 of 3[^]*quit/, 's');
    const screen = await exits(0);
    expect(screen).toContain('1 accepted, 1 rejected. 1 proposal waits');
    expect((await user.json(['list'])).items).toMatchObject([{ text: CACHE.text.replace('否则', '不然') }]);
  });
});
