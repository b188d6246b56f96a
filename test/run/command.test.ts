import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { userWithAgents } from '../support/real-agents.ts';
import { casesOf, replay, RUN_SETS } from '../support/run-cases.mjs';
import { connectedUser, eventually, newUser, write } from '../support/user.ts';

const sh = (script) => ['run', 'sh', '-c', script];
const TOKEN = `ghp_${'a1B2c3D4e5f6'.repeat(3)}`;
const RUNS = '.memhub/artifacts/runs';
/** `memhub run` hands its own stdin, and at times its stdout, to the command. */
const PROCESSES = { spawn: true };

test.each(RUN_SETS)('every fact and exit code of the %s recordings is kept', async (set) => {
  const user = newUser();
  const removed = [];
  for (const recording of casesOf(set)) {
    const result = await replay(user, recording);
    expect(result, recording.name).toMatchObject({ code: recording.exit, lost: [] });
    removed.push(result.removed);
  }
  expect(removed.toSorted((a, b) => a - b)[Math.floor(removed.length / 2)]).toBeGreaterThan(
    set === 'first' ? 0.85 : 0.7,
  );
});

test('short output comes back whole and in order, with a private log and no hub', async () => {
  const user = newUser(PROCESSES);
  const script = 'echo one; echo 二 >&2; echo three >/dev/stderr; echo four | tee /dev/stdout; exit 3';
  const result = await user.json(sh(script), { code: 3 });
  expect(result).toEqual({
    run_id: expect.any(String),
    exit_code: 3,
    summary: 'one\n二\nthree\nfour\nfour',
    log_path: user.path(`${RUNS}/${result.run_id}.log`),
    raw_tokens: 7,
    summary_tokens: 6,
  });
  expect([result.log_path, user.path('.memhub')].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  expect(readdirSync(user.path('.memhub'))).toEqual(['artifacts']);
  expect((await user.run(sh(script))).stdout).toMatch(
    /^one\n二\nthree\nfour\nfour\n\[memhub\] exit 3; about 7 → 6 tokens; log: \S+\.log\n$/,
  );
});

test("arguments, input and variables are the command's, through the launcher too", async () => {
  const user = newUser(PROCESSES);
  await user.json(['install', '--agent', 'none']);
  write(join(user.bin, 'pytest'), '#!/bin/sh\nprintf "<%s>" "$@" "$MINE"; cat', 0o755);
  const args = ['--help', '--json', '', 'a b', '$HOME', '--', '-h', '--env-file', 'absent', '--version'];
  const { stdout } = await user.exec([user.launcher, 'run', 'pytest', ...args], {
    input: 'typed',
    env: { MINE: '中' },
  });
  expect(stdout.split('\n')[0]).toBe(`${[...args, '中'].map((word) => `<${word}>`).join('')}typed`);
  expect((await user.json(['run', '--', 'pytest', '--help'])).summary).toBe('<--help><>');

  expect((await user.run(['run', '--help'])).stdout).toContain('memhub run [options] COMMAND…');
  for (const wrong of [[], ['--quiet', 'true']])
    expect((await user.json(['run', ...wrong], { code: 2 })).error.code).toBe('usage');
});

test.each([
  [['absent'], 127, 'absent: command not found.'],
  [['npm test'], 127, 'give the words one by one'],
  [['A=1', 'true'], 127, 'put `env` before it'],
  [['/etc'], 126, 'permission denied'],
  [['bash', '-c', 'kill -s RTMIN+1 $$'], 163, 'It was ended by signal 35.'],
  [['sh', '-c', 'echo so far; kill -9 $$'], 137, 'so far\n[memhub] It was ended by SIGKILL.'],
])('%j exits %i, and says why', async (argv, code, summary) => {
  expect(await newUser(PROCESSES).json(['run', ...argv], { code })).toMatchObject({
    exit_code: code,
    summary: expect.stringContaining(summary),
  });
});

test('a code that a program chose is not taken for a signal, and no variable or name is changed by a shell', async () => {
  const user = newUser();
  expect((await user.json(sh('exit 137'), { code: 137 })).summary).toBe('');
  expect((await user.json(['run', 'cd'], { code: 127 })).summary).toContain('command not found');
  const env = { 'a.b': "it's", 'BASH_FUNC_f%%': '() { :; }', IFS: 'x', PWD: '/elsewhere', SHLVL: '7', PS1: '$ ' };
  const { log_path } = await user.json(['run', 'env', '-0'], { env });
  const seen = readFileSync(log_path, 'utf8').split('\0').filter(Boolean);
  expect(seen.toSorted()).toEqual(
    Object.entries({ ...user.env, ...env })
      .map((pair) => pair.join('='))
      .toSorted(),
  );
});

test('secrets reach neither the digest nor the log', async () => {
  const user = newUser();
  const script = `echo "using ${TOKEN}"; printf 'pass'; printf 'word=hunter2x\\n'; echo "$DEPLOY_KEY $DB_PASSWORD"`;
  const env = { DEPLOY_KEY: 'a1B2c3D4e5'.repeat(2), DB_PASSWORD: 'postgres' };
  const { summary, log_path } = await user.json(sh(script), { env });
  expect(summary).toBe('using [REDACTED]\npassword=[REDACTED]\n[REDACTED] postgres');
  expect(readFileSync(log_path, 'utf8')).toBe(`${summary}\n`);
});

testFrom('ci', 'after memhub is killed, the command runs on and its secrets are still masked', async () => {
  const user = newUser(PROCESSES);
  const script = `echo ${TOKEN}; until [ -e go ]; do sleep 0.1; done; echo later ${TOKEN}`;
  const child = user.start([...user.command, ...sh(script)]);
  await eventually(async () => expect((await user.run(['log'])).stdout).toBe('[REDACTED]\n'));
  child.kill('SIGKILL');
  write(join(user.cwd, 'go'), '');
  await eventually(async () => expect((await user.run(['log'])).stdout).toBe('[REDACTED]\nlater [REDACTED]\n'));
});

test.each([
  [{ LANG: 'zh_CN.GBK' }, String.raw`\264\355\316\363`, '错误'],
  [{ LANG: 'en_US.UTF-8', LC_ALL: 'zh_CN.gb18030' }, String.raw`\264\355\316\363`, '错误'],
  [{ LC_CTYPE: 'ja_JP.eucJP' }, String.raw`\245\250\245\351`, 'エラ'],
  [{ LANG: 'de_DE.ISO-8859-15@euro' }, String.raw`\244`, '€'],
  [{ LANG: 'zh_CN.GBK', LC_ALL: 'C' }, '错误', '错误'],
])('output is read by the locale %j', async (env, bytes, text) => {
  const user = newUser();
  expect((await user.json(['run', 'printf', `${bytes}\\n`], { env })).summary).toBe(text);
  expect((await user.run(['log'], { env })).stdout).toBe(`${text}\n`);
  expect((await user.run(['log', '--grep', text], { env })).stdout).toBe(`1:${text}\n`);
});

test('`uninstall --purge` removes the logs in the temp folder', async () => {
  const user = newUser();
  const env = { MEMHUB_HOME: join(user.write('a-file', ''), 'memhub') };
  const { log_path } = await user.json(['run', 'echo', 'hello'], { env });
  expect(dirname(dirname(log_path))).toBe(user.tmp);
  await user.json(['uninstall', '--purge', '--delete-data', '--yes']);
  expect(existsSync(dirname(log_path))).toBe(false);
});

test('a script with a bad first line is not called missing, and a log or a stdout that is full is named', async () => {
  const user = newUser(PROCESSES);
  write(join(user.cwd, 'build'), '#!/bin/sh\r\ntrue\r\n', 0o755);
  expect((await user.json(['run', './build'], { code: 126 })).summary).toContain('ends in CRLF');
  const inShell = (script) => user.exec(['sh', '-c', script, 'sh', ...user.command]);
  expect(await inShell(`ulimit -f 8; "$@" run sh -c 'seq 90000 && exit 3'`)).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('end of the output is lost'),
  });
  expect(await inShell('"$@" log >/dev/full')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('ENOSPC'),
  });
});

describe('signals', () => {
  const COUNTER = `let seen = 0;
    for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => {
      seen++;
      setTimeout(() => (console.log('cleaned up after', seen, name), process.exit(5)), 1000);
    });
    console.log('ready'); setInterval(() => {}, 1000);`;

  async function started(user) {
    // setsid gives it a process group of its own, as a shell does.
    const child = user.start(['setsid', ...user.command, 'run', 'node', '-e', COUNTER]);
    await eventually(async () => expect((await user.run(['log'])).stdout).toBe('ready\n'));
    return child;
  }

  test.each([
    ['Ctrl-C, which goes to the whole group,', -1, 'SIGINT'],
    ['an interrupt for memhub alone', 1, 'SIGINT'],
    ['a request to end', 1, 'SIGTERM'],
  ])('%s reaches the command once, and its last words are shown', async (_, sign, signal) => {
    const child = await started(newUser(PROCESSES));
    process.kill(sign * child.pid, signal);
    expect(await child.done).toMatchObject({
      code: 5,
      stdout: expect.stringContaining(`cleaned up after 1 ${signal}`),
    });
  });
});

testFrom('ci', 'a slow command shows its log early, and a reader that has left changes no exit code', async () => {
  const user = newUser(PROCESSES);
  const child = user.start([...user.command, ...sh('echo listening; read line; exit 4')], { input: null });
  await eventually(() => expect(child.output.stderr).toContain('Still running'));
  expect(readFileSync(/\S+\.log/.exec(child.output.stderr)[0], 'utf8')).toBe('listening\n');
  child.stdout.destroy();
  child.stdin.end();
  expect(await child.done).toMatchObject({ code: 4, stderr: expect.stringMatching(/^.*\n$/) });
});

test('a grandchild that holds the output is neither waited for nor cut off', async () => {
  const user = newUser(PROCESSES);
  const { summary, log_path } = await user.json(
    sh('(until [ -e go ]; do sleep 0.1; done; echo later password=hunter2x) & echo started'),
  );
  expect(summary).toMatch(/^started\n.*still running/);
  write(join(user.cwd, 'go'), '');
  await eventually(() => expect(readFileSync(log_path, 'utf8')).toBe('started\nlater password=[REDACTED]\n'));
});

test('binary and GBK output are logged as they are, and GBK can be read', async () => {
  const user = newUser(PROCESSES);
  const binary = readFileSync(process.execPath).subarray(0, 300_000);
  write(join(user.cwd, 'binary'), binary);
  const { summary, log_path } = await user.json(sh('cat binary; echo; echo "error: bad checksum"'));
  expect(summary).toMatch(/binary data.*error: bad checksum/s);
  expect(readFileSync(log_path).subarray(0, binary.length)).toEqual(binary);

  const gbk = await user.json(sh(String.raw`printf 'main.c(3): \264\355\316\363 C2065\r\n'`));
  expect(gbk.summary).toMatch(/^main\.c\(3\): .* C2065\n.*not UTF-8.*--encoding gbk/);
  expect((await user.run(['log', gbk.run_id, '--encoding', 'GBK'])).stdout).toBe('main.c(3): 错误 C2065\n');
});

test('`memhub log` gives the lines that a mark names, and finds text or a pattern', async () => {
  const user = newUser();
  const { run_id, summary } = await user.json(['run', 'seq', '-f', 'Row[%g] is fine', '2000']);
  const log = async (...flags) => (await user.run(['log', run_id, ...flags])).stdout;
  const range = /lines (\d+:\d+)/.exec(summary)[1];
  expect(summary.replace(/\[….*\n/, await log('--lines', range)) + '\n').toBe(await log());
  expect(await log('--grep', 'row[7]')).toBe('7:Row[7] is fine\n');
  expect(await log('--grep', '\\[1.9\\]', '--lines', '185:')).toBe('189:Row[189] is fine\n199:Row[199] is fine\n');
  expect(await user.json(['log', '--lines', '2'])).toMatchObject({
    run_id,
    lines: [{ line: 2, text: 'Row[2] is fine' }],
  });
  expect((await user.error(['log', '../../credentials'])).code).toBe('not_found');
  for (const flags of [
    ['--lines', '9:2'],
    ['--lines', 'all'],
    ['--encoding', 'klingon'],
  ])
    await user.json(['log', ...flags], { code: 2 });
  expect(await user.exec(['sh', '-c', '"$@" log | head -1', 'sh', ...user.command])).toEqual({
    code: 0,
    stdout: 'Row[1] is fine\n',
    stderr: '',
  });
});

test('old and surplus logs are pruned, and `uninstall --purge` takes the rest', async () => {
  const user = newUser(PROCESSES);
  const aged = (name, hours) =>
    utimesSync(user.write(`${RUNS}/${name}`, ''), new Date(), new Date(Date.now() - hours * 3_600_000));
  for (let n = 100; n < 350; n++) aged(`a0000000${n}.log`, 1);
  aged('a0000000000.log', 0);
  aged('b0000000000.log', 24 * 8);
  aged('notes.txt', 24 * 8);
  await user.json(['run', 'true']);
  const names = readdirSync(user.path(RUNS));
  expect(names).toEqual(expect.arrayContaining(['a0000000000.log', 'a0000000349.log', 'notes.txt']));
  for (const gone of ['a0000000100.log', 'b0000000000.log']) expect(names).not.toContain(gone);
  await user.json(['uninstall', '--purge']);
  expect(readdirSync(user.path(RUNS))).toEqual(['notes.txt']);
});

test("with no home to write to, the log is in a private temp folder; with no temp either, the output is the command's", async () => {
  const user = newUser(PROCESSES);
  user.env.MEMHUB_HOME = join(user.write('a-file', ''), 'memhub');
  mkdirSync(join(user.tmp, 'theirs'));
  symlinkSync('theirs', join(user.tmp, `memhub-runs-${process.getuid()}`));
  const { run_id, log_path } = await user.json(['run', 'echo', 'hello']);
  expect([dirname(dirname(log_path)), statSync(dirname(log_path)).mode & 0o777]).toEqual([user.tmp, 0o700]);
  expect(readdirSync(join(user.tmp, 'theirs'))).toEqual([]);
  expect((await user.run(['log', run_id])).stdout).toBe('hello\n');

  const result = await user.run(sh('echo hello; exit 6'), { env: { TMPDIR: user.env.MEMHUB_HOME } });
  expect(result).toEqual({ code: 6, stdout: 'hello\n', stderr: expect.stringContaining('not shortened') });
});

testFrom(
  'ci',
  "agents are advised to use it only by the setting, which explains the risk; memhub's rules look inside",
  async () => {
    const user = await connectedUser();
    const boot = async () =>
      (await user.hook({ hook_event_name: 'SessionStart' })).hookSpecificOutput.additionalContext;
    for (const text of [
      await boot(),
      user.read('.claude/rules/memhub.md'),
      user.read('.claude/skills/memhub/SKILL.md'),
    ])
      expect(text).not.toContain('memhub run');
    expect((await user.run(['config', 'set', 'suggest_run', 'true'])).stderr).toContain(
      'permission rules see only `memhub run`',
    );
    expect(await boot()).toMatch(/`memhub run COMMAND…`.*\n<\/memhub-boot>$/);

    await user.json(['rule', 'add', '--deny', 'git push*', '--reason', 'no']);
    for (const wrapper of ['memhub run', 'memhub --store s --json run --', 'npx -y memhub run'])
      expect((await user.shell(`${wrapper} git push`)).permissionDecision).toBe('deny');
    expect(await user.shell('npm test')).toBeUndefined();
  },
);

test('doctor warns of every rule that allows any wrapped command, and of no other', async () => {
  const user = newUser();
  const root = await user.repo('.');
  const risky = ['Bash(memhub run *)', 'Bash(memhub:*)', 'Bash(~/.memhub/bin/memhub run:*)'];
  user.write('.claude/settings.json', {
    permissions: { allow: [...risky, 'Bash(memhub run npm test:*)', 'Bash(memhub search *)', 'Bash(*)'] },
  });
  write(join(root, '.claude/settings.local.json'), { permissions: { allow: ['Bash(memhub run*)'] } });
  user.write(
    '.codex/rules/default.rules',
    `prefix_rule(pattern=["memhub", "run"], decision="allow")
prefix_rule(\n  pattern = ['memhub', ['log', 'run']],\n)
# prefix_rule(pattern=["memhub"])
prefix_rule(pattern=["memhub"], decision="prompt")
prefix_rule(pattern=["memhub", "run", "pytest"], decision="allow")`,
  );
  user.write('.config/opencode/opencode.json', {
    permission: { bash: { 'memhub *': 'allow', 'memhub run *': 'ask' } },
  });
  user.write('.gemini/settings.json', { tools: { allowed: ['run_shell_command(memhub)'] } });
  user.write('.gemini/policies/mine.toml', '[[rule]]\ncommandPrefix = ["git", "memhub run"]\ndecision = "allow"\n');
  user.write('.cursor/cli-config.json', { permissions: { allow: ['Shell(memhub)', 'Shell(ls)'] } });
  user.write('.copilot/permissions-config.json', {
    locations: { [root]: { tool_approvals: [{ kind: 'commands', commandIdentifiers: ['memhub'] }] } },
  });

  const { checks } = JSON.parse((await user.run(['doctor', '--json'])).stdout);
  const warnings = checks.filter(({ name, status }) => name.endsWith(' permissions') && status === 'warn');
  expect(warnings.map(({ message }) => message.split(' in ')[0])).toEqual([
    'prefix_rule ["memhub", "run"]',
    "prefix_rule ['memhub', ['log', 'run']]",
    ...risky,
    'Bash(memhub run*)',
    'memhub *',
    'Shell(memhub)',
    'run_shell_command(memhub)',
    'memhub run',
    'memhub',
  ]);
});

describeWith(['deno'], 'on Deno', () => {
  test('it gives the same digest and exit code', async () => {
    const script = sh('seq 5000; echo "error: bad" >/dev/stderr; cat; exit 3');
    const [node, deno] = [newUser(PROCESSES), newUser({ runtime: [PROGRAMS.deno, 'run', '-A'] })];
    const options = { code: 3, input: 'typed' };
    expect((await deno.json(script, options)).summary).toBe((await node.json(script, options)).summary);
    await deno.json(['run', 'absent'], { code: 127 });
    await deno.json(['run', 'bash', '-c', 'kill -s RTMIN+1 $$'], { code: 163 });
    const { log_path } = await deno.json(sh(`(sleep 1; echo ${TOKEN}) &`));
    await eventually(() => expect(readFileSync(log_path, 'utf8')).toBe('[REDACTED]\n'));
  });
});

describeWith(['codex', 'claude', 'unshare', 'ip'], "in the real Codex's sandbox", () => {
  test('the model is shown the failure of a test suite, and can read the log', async () => {
    const { user, codex } = await userWithAgents();
    await user.json(['install', '--agent', 'none']);
    // Outside the temp folder and the project, so that the sandbox cannot write to it.
    user.write(
      '.codex/config.toml',
      `${user.read('.codex/config.toml')}\n[sandbox_workspace_write]\nexclude_slash_tmp = true\n`,
    );
    write(
      join(user.cwd, 'suite.js'),
      `const { test } = require('node:test');
      for (let n = 0; n < 200; n++) test('case ' + n, () => require('node:assert').ok(n !== 120, 'refund is ' + (n + 1) + ' cents off'));`,
    );
    const { last } = await codex(
      'go',
      { shell: `${user.launcher} run node suite.js` },
      { shell: `${user.launcher} log --grep 'ok 77 '` },
      { shell: `timeout --foreground 3 ${user.launcher} run sh -c 'echo "password=$((1111*1111))"; exec sleep 60'` },
    );
    for (const fact of [
      'not ok 121 - case 120',
      'refund is 121 cents off',
      '[memhub] exit 1',
      `${user.tmp}/memhub-runs-`,
      'ok 77 - case 76',
      'password=[REDACTED]',
      'It was ended by SIGTERM',
    ])
      expect(last).toContain(fact);
    expect(last).not.toContain('case 60');
    expect(existsSync(user.path(RUNS))).toBe(false);
  });
});
