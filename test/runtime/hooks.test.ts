import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeWith, testFrom } from '../support/programs.ts';
import { answer, hang, hangUp, mockServer, passTo } from '../support/servers.ts';
import { connectedUser, eventually, newUser, ROOT, write } from '../support/user.ts';

const MEMORY = 'staging DB is on port 6543';
const QUESTION = 'which port is staging DB on?';
const DEFAULT_TIMEOUT = { MEMHUB_HOOK_TIMEOUT_MS: undefined };
const DENY = ['rule', 'add', '--deny', 'git push*--force*', '--reason', 'Open a PR'];

/** The three ways that a hook can take. The first two are proved by removing the program that the third needs. */
const ROUTES = {
  'curl to the Runtime': async (user) => rmSync(user.path('.memhub/versions'), { recursive: true }),
  async 'the relay to the Runtime'(user) {
    rmSync(user.path('.memhub/versions'), { recursive: true });
    user.env.PATH = user.bin;
  },
  'a process of its own': (user) => user.json(['runtime', 'stop']),
};

describeWith(['curl'], 'a hook', () => {
  describe.each(Object.entries(ROUTES))('through %s', (_, takeRoute) => {
    test('boots, recalls and denies, from a home with a space, a quote and Chinese', async () => {
      const user = await connectedUser({ name: "Li Wei's 李伟 $HOME" });
      await user.json(['memorize', MEMORY]);
      await user.json(DENY);
      await takeRoute(user);

      expect((await user.hook({ hook_event_name: 'SessionStart' })).hookSpecificOutput.additionalContext).toContain(
        '<memhub-boot>',
      );
      expect(await user.prompt(`${QUESTION} %s \\n $(false) 端口`)).toEqual({
        hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: expect.stringContaining(MEMORY) },
        systemMessage: 'memhub recalled: staging DB is on port 6543',
      });
      expect(await user.prompt('thanks')).toBeUndefined();
      expect(await user.shell('git push --force')).toEqual({
        hookEventName: 'PreToolUse',
        permissionDecision: 'deny',
        permissionDecisionReason: expect.stringContaining('Open a PR'),
      });
      expect(await user.shell('git push')).toBeUndefined();
      expect(await user.recalled(`${'log line\n'.repeat(1_500_000)}${QUESTION}`)).toContain(MEMORY);
      for (const input of [
        '',
        '{',
        'null',
        '[]',
        '"x"',
        '\0\0',
        '{"hook_event_name":"UserPromptSubmit","prompt":5,"cwd":{}}',
        Buffer.from([0xff, 0x00, 0xc3]),
      ]) {
        expect(await user.hook({}, { input })).toBeUndefined();
      }
    });
  });

  test.each([
    ['codex', 'codex'],
    ['claude', 'claude-code'],
  ])('answers every captured payload of %s, and leaves the repository clean', async (host, fixtures) => {
    const user = newUser();
    await user.repo('.');
    await user.json(['setup', '--yes', '--agent', host]);
    await user.json(['memorize', 'We deploy with make ship']);
    await user.json(['rule', 'add', '--deny', '*', '--reason', 'no']);
    const folder = join(ROOT, 'test/fixtures/payloads', fixtures);
    const answered = [];
    for (const name of readdirSync(folder)) {
      const payload = { ...JSON.parse(readFileSync(join(folder, name), 'utf8')), cwd: user.cwd };
      const output = await user.hook(payload, { host });
      if (output)
        expect(output).toEqual({
          hookSpecificOutput: expect.objectContaining({ hookEventName: payload.hook_event_name }),
          ...(payload.prompt && { systemMessage: 'memhub recalled: We deploy with make ship' }),
        });
      if (output) answered.push(name.replace(/(\.compact|\.resume)?\.json/, ''));
    }
    expect([...new Set(answered)]).toEqual(['PreToolUse', 'SessionStart', 'UserPromptSubmit']);
    expect(await user.git(user.cwd, 'status', '--porcelain')).toBe('');
  });

  describe.each(['with the Runtime', 'without it'])('%s', (mode) => {
    const FAULTS = {
      'is dead': hangUp,
      hangs: hang,
      'answers HTML': answer(200, '<html>Sign in</html>'),
      'answers other JSON': answer(200, '{"decision":"maybe","context":5}'),
      fails: answer(502, 'Bad gateway'),
    };

    // One handler meets all of these, with or without the Runtime around it.
    const LEVELS = mode === 'with the Runtime' ? { hangs: 'quick', others: 'ci' } : { 'is dead': 'quick', hangs: 'ci' };

    for (const [name, fault] of Object.entries(FAULTS))
      testFrom(
        LEVELS[name] ?? LEVELS.others ?? 'slow',
        `fails open while the hub ${name}: told once, rules kept, writes land once`,
        async () => {
          const { url, key, call } = await newUser().api();
          const front = await mockServer(passTo(url));
          const user = await connectedUser(
            { env: { MEMHUB_REQUEST_TIMEOUT_MS: '3000', ...(fault === hang && DEFAULT_TIMEOUT) } },
            '--base-url',
            front.url,
            '--api-key',
            key,
            '--gateway',
            'ws://127.0.0.1:9',
          );
          await user.json(DENY);
          if (mode === 'without it') await user.json(['runtime', 'stop']);

          front.handle = fault;
          expect(await user.prompt(QUESTION)).toEqual({ systemMessage: expect.stringContaining('recall is off') });
          const asked = front.requests.length;
          expect(await user.prompt(QUESTION)).toBeUndefined();
          expect((await user.shell('git push --force')).permissionDecision).toBe('deny');
          // A hub that costs time to ask is left alone for a while.
          if (fault === hang) expect(front.requests.slice(asked).filter(({ method }) => method === 'POST')).toEqual([]);
          expect((await user.json(['memorize', MEMORY, '--uri', 'note://db'])).status).toBe('queued');

          front.handle = passTo(url);
          expect(await user.json(['drain'])).toMatchObject({ sent: 1, remaining: 0 });
          expect(await user.json(['drain'])).toMatchObject({ sent: 0 });
          expect((await call('GET', '/memories?all')).items).toMatchObject([{ text: MEMORY, version: 1 }]);
          expect(await user.recalled(QUESTION, { env: { MEMHUB_HOOK_TIMEOUT_MS: '9000' } })).toContain(MEMORY);
        },
      );
  });

  for (const [route, level, optionsFor] of [
    ['curl', 'ci', () => ({})],
    ['the relay', 'slow', (user) => ({ env: { PATH: user.bin } })],
  ])
    testFrom(level, `through ${route}, a frozen Runtime lets no denied command pass, and is replaced`, async () => {
      const user = await connectedUser({ env: DEFAULT_TIMEOUT });
      await user.json(DENY);
      const { pid } = await user.json(['runtime', 'status']);
      process.kill(pid, 'SIGSTOP');

      expect((await user.shell('git push --force', optionsFor(user))).permissionDecision).toBe('deny');
      expect(await user.shell('git status', optionsFor(user))).toBeUndefined();
      await eventually(async () => {
        const status = await user.json(['runtime', 'status']);
        expect([status.running, status.pid === pid]).toEqual([true, false]);
      }, 60_000);
    });

  testFrom('ci', 'doctor reports a frozen Runtime, and recovery leaves one that answers', async () => {
    const user = await connectedUser();
    const { pid } = await user.json(['runtime', 'status']);
    process.kill(pid, 'SIGSTOP');
    const { checks } = await user.json(['doctor'], { code: 1 }).finally(() => process.kill(pid, 'SIGCONT'));
    expect(checks.find(({ name }) => name === 'runtime')).toMatchObject({
      status: 'fail',
      fix: expect.stringContaining('restart'),
    });

    await user.run(['runtime', 'recover']);
    expect(await user.json(['runtime', 'status'])).toMatchObject({ running: true, pid });
  });

  test('a payload with two byte order marks is still checked against the rules', async () => {
    const user = await connectedUser();
    await user.json(DENY);
    const payload = JSON.stringify({
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
      tool_input: { command: 'git push --force' },
    });
    for (const encoding of ['utf8', 'utf16le']) {
      const input = Buffer.from(`\uFEFF\uFEFF${payload}`, encoding);
      const options = encoding === 'utf8' ? { input } : { input, env: { PATH: user.bin } };
      expect((await user.shell('', options)).permissionDecision).toBe('deny');
    }
  });

  test('exits 0 with a damaged launcher, and with none', async () => {
    const user = await connectedUser();
    const { command } = user.readJson('.claude/settings.json').hooks.Stop[0].hooks[0];
    write(user.launcher, '#!/bin/sh\nif then');
    expect(await user.exec(['sh', '-c', command])).toMatchObject({ code: 0, stdout: '' });
    rmSync(user.launcher);
    expect(await user.exec(['sh', '-c', command])).toMatchObject({ code: 0, stdout: '' });
  });

  test('follows its own MEMHUB_STORE and settings, whatever the Runtime runs with', async () => {
    const user = await connectedUser();
    const env = { MEMHUB_STORE: join(user.tmp, 'other') };
    await user.json(['memorize', MEMORY], { env });
    expect(await user.recalled(QUESTION, { env })).toContain(MEMORY);
    expect(await user.recalled(QUESTION, { env: { ...env, PATH: user.bin } })).toContain(MEMORY);
    expect(await user.prompt(QUESTION)).toBeUndefined();
    expect(await user.hook({ hook_event_name: 'SessionStart' }, { env: { MEMHUB_ENABLED: 'false' } })).toBeUndefined();
  });

  test('works after the Node that installed it has moved, and in spite of NODE_OPTIONS', async () => {
    const user = await connectedUser();
    await user.json(['memorize', MEMORY]);
    await user.json(['runtime', 'stop']);
    write(user.launcher, readFileSync(user.launcher, 'utf8').replace(/^runtime=.*/m, 'runtime=/gone/node'));
    expect(await user.recalled(QUESTION, { env: { NODE_OPTIONS: '--require /missing.js' } })).toContain(MEMORY);
  });

  testFrom('ci', '20 at once bring back one Runtime, but never one that the user stopped', async () => {
    const user = await connectedUser({ spawn: true });
    process.kill((await user.json(['runtime', 'status'])).pid, 'SIGKILL');
    await Promise.all(Array.from({ length: 20 }, () => user.prompt('hi')));
    await eventually(async () => {
      expect(await user.json(['runtime', 'status'])).toMatchObject({ running: true, gateway: { connected: true } });
      expect(user.processes().length).toBeLessThanOrEqual(2);
    }, 60_000);

    await user.json(['runtime', 'stop']);
    await user.prompt('hi');
    expect(user.processes().filter((command) => command.includes('runtime serve'))).toEqual([]);
    expect((await user.json(['runtime', 'status'])).running).toBe(false);
  });

  test('sends nothing while paused or switched off, and rules still hold', async () => {
    const user = await connectedUser();
    const [here, there] = [{ cwd: await user.repo('here') }, { cwd: await user.repo('there') }];
    await user.json(['memorize', MEMORY]);
    await user.json(DENY);
    const recalls = async () => [
      Boolean(await user.recalled(QUESTION, here)),
      Boolean(await user.recalled(QUESTION, there)),
    ];

    expect(await user.json(['pause'])).toMatchObject({ paused: true, everywhere: true });
    expect(await recalls()).toEqual([false, false]);
    expect((await user.shell('git push --force')).permissionDecision).toBe('deny');
    expect((await user.json(['request', 'GET', '/recalls'])).items).toEqual([]);
    expect(JSON.stringify(await user.json(['request', 'GET', '/activities']))).not.toContain('command.');
    await user.json(['resume']);
    await user.json(['pause', '--repo'], here);
    expect(await recalls()).toEqual([false, true]);
    await user.json(['resume'], here);
    write(join(there.cwd, 'memhub.config.jsonc'), '{ "enabled": false } // not here');
    expect(await recalls()).toEqual([true, false]);

    write(join(there.cwd, 'memhub.config.jsonc'), '{ "enabled": false');
    expect(await recalls()).toEqual([true, false]);
    expect((await user.hook({ hook_event_name: 'SessionStart' }, there)).systemMessage).toContain(
      'memhub.config.jsonc, line 1',
    );
    expect((await user.shell('git push --force', there)).permissionDecision).toBe('deny');
  });
});

test('`hook run` dispatches an event from a flag, a file or stdin, and never makes a hook active', async () => {
  const user = await connectedUser();
  await user.json(['memorize', MEMORY]);
  const event = JSON.stringify({ type: 'prompt', agent: 'claude', prompt: QUESTION });
  const reply = {
    decision: 'allow',
    context: expect.stringContaining(MEMORY),
    recalled: 'memhub recalled: staging DB is on port 6543',
  };
  expect(await user.json(['hook', 'run', '--event', event])).toEqual(reply);
  expect(
    await user.json(['hook', 'run', '--event-file', write(join(user.tmp, 'event.json'), `\uFEFF${event}\r\n`)]),
  ).toEqual(reply);
  expect(
    await user.json(['hook', 'run'], {
      input: JSON.stringify({ hook_event_name: 'UserPromptSubmit', prompt: QUESTION }),
    }),
  ).toEqual(reply);

  const status = async () => (await user.json(['hook', 'doctor', '--agent', 'claude'])).status;
  expect(await status()).toBe('registered_pending_runtime_verification');
  await user.prompt('hi');
  expect(await status()).toBe('active');
  await user.json(['hook', 'uninstall']);
  expect(await status()).toBe('missing');
  await user.json(['hook', 'install', '--agent', 'claude']);
  expect(await status()).toBe('registered_pending_runtime_verification');
});
