import { expect, test } from 'vitest';
import { connectedUser, eventually, newUser } from '../../support/user.ts';

const MISSING = "> shop test\nError: Cannot find module 'left-pad'\n    at load (node:internal)\nnpm error code 1";

/** A step is a prompt, or `[command, exit_code, output]`. */
async function play({ dispatch }, session_id, steps, output = 'Done.') {
  for (const step of steps) {
    const [command, exit_code = 0, printed] = step;
    await dispatch({
      session_id,
      ...(Array.isArray(step)
        ? { type: 'post_exec', command, exit_code, output: printed }
        : { type: 'prompt', prompt: step }),
    });
  }
  await dispatch({ session_id, type: 'stop', output });
  await dispatch({ session_id, type: 'session_end' });
}

async function capturing(config) {
  const user = newUser();
  const api = await user.api();
  await api.call('POST', '/observations/config', {
    capture_mode: 'raw-with-retention',
    consolidation_scheduler: 'off',
    ...config,
  });
  return { user, api };
}

test('nothing is captured until the user turns it on, and then only masked', async () => {
  const user = await connectedUser();
  const fail = (options) =>
    user.hook(
      {
        hook_event_name: 'PostToolUseFailure',
        tool_name: 'Bash',
        tool_input: { command: 'deploy --token=made-up-Pw-4821' },
        error: 'Exit code 2\npassword=made-up-Pw-4821 refused',
      },
      options,
    );
  const captured = async () => (await user.json(['observation', 'list'])).items;
  expect(await user.json(['observation', 'config', 'get'])).toEqual({
    capture_mode: 'off',
    consolidation_scheduler: 'embedded',
    promotion_mode: 'propose',
  });
  await fail();
  expect(await captured()).toEqual([]);

  await user.json(['observation', 'config', 'set', 'Capture-Mode', 'raw-with-retention']);
  await fail();
  await fail({ env: { MEMHUB_CAPTURE_MODE: 'off' } });
  await user.json(['pause']);
  await fail();
  expect(await captured()).toMatchObject([
    { agent: 'claude', command: 'deploy --token=[REDACTED]', exit_code: 2, output: 'password=[REDACTED] refused' },
  ]);
  expect(Object.values(user.stored(user.path('.memhub'))).filter((bytes) => bytes.includes('made-up-Pw'))).toEqual([]);

  await user.json(['config', 'set', 'observation_retention_days', '0']);
  await user.json(['hub', 'stop']);
  expect(await captured()).toEqual([]);
});

test('ten sessions of "ok" and "thanks" promote nothing', async () => {
  const { user, api } = await capturing({ promotion_mode: 'execute' });
  for (let session = 0; session < 10; session++) {
    const looks = [
      ['ls missing', 2, 'No such file'],
      ['git status'],
      ['grep -r x .', 1],
      ['mkdir -p out'],
      ['grep -r x .'],
    ];
    await play(
      api,
      `s${session}`,
      ['ok', ...looks, ['npm run build'], ['npm run dev', 130], ['npm run dev'], 'thanks'],
      'ok, the build passed',
    );
  }
  expect(await user.json(['observation', 'scheduler', 'run-once'])).toEqual({
    observations: 100,
    proposed: 0,
    promoted: 0,
    open: 0,
    items: [],
  });
  expect((await user.json(['list', '--all'])).items).toEqual([]);
});

test('a command that fails, is fixed and passes becomes one memory, by itself, and once', async () => {
  const { user, api } = await capturing({ promotion_mode: 'execute', consolidation_scheduler: 'embedded' });
  const steps = [
    ['npm test', 1, MISSING],
    ['cat package.json'],
    ['npm test 2>&1 | tail -20', 1, MISSING],
    ['npm install left-pad'],
    ['npm test'],
  ];
  await play(api, 'monday', steps);
  const memories = async () => (await api.call('GET', '/memories')).items;
  await eventually(async () => expect(await memories()).toHaveLength(1));
  const [memory] = await memories();
  expect(memory).toMatchObject({
    origin: 'hook-auto',
    text: "`npm test` failed with exit code 1: Error: Cannot find module 'left-pad'\nIt passed after `npm install left-pad`.",
  });
  expect((await api.dispatch({ type: 'prompt', prompt: 'the tests cannot find left-pad' })).context).toContain(
    memory.uri,
  );

  await user.json(['forget', memory.uri, '--purge', '--yes']);
  expect(Object.values(user.stored()).filter((bytes) => bytes.includes('left-pad'))).toEqual([]);
  await play(api, 'tuesday', steps);
  await user.json(['observation', 'scheduler', 'run-once']);
  expect(await memories()).toEqual([]);
});

test('a pass that only a pipe or an unknown outcome suggests is no fix', async () => {
  const { api } = await capturing();
  await play(api, 'a', [['npm test', 1, MISSING], ['npm install x'], ['npm test 2>&1 | tail'], ['npm test', null]]);
  expect(await api.call('POST', '/observations/scheduler')).toMatchObject({ observations: 6, proposed: 0 });
});

test('what recurs is proposed, and the user decides', async () => {
  const { user, api } = await capturing();
  const steps = [['TZ=UTC npm run e2e'], ['python build.py', 127, 'sh: python: command not found']];
  const run = () => api.call('POST', '/observations/scheduler');
  for (const session of ['a', 'b']) await play(api, session, [...steps, ...steps]);
  expect(await run()).toMatchObject({ proposed: 0 });
  await play(api, 'c', steps);
  expect(await user.json(['observation', 'scheduler', 'status'])).toMatchObject({ pending: 4, proposals: 0 });
  const { items } = await run();
  expect(items.map(({ reason }) => reason)).toEqual(['recurring_command', 'recurring_failure']);
  expect((await user.json(['list'])).items).toEqual([]);

  await user.json(['observation', 'reject', items[0].id]);
  const { uri } = await user.json(['observation', 'accept', items[1].id]);
  await play(
    api,
    'd',
    [...steps, ['python3 build.py']],
    'This image ships only python3, so the Makefile target needs that interpreter.',
  );
  await user.json(['observation', 'config', 'set', 'promotion_mode', 'execute']);
  expect(await run()).toMatchObject({
    promoted: 1,
    items: [{ uri, text: expect.stringMatching(/`python3 build.py` worked instead.\nThe agent said: This image/) }],
  });
  expect((await user.json(['list'])).items).toMatchObject([{ uri, version: 2 }]);
  expect(await user.json(['observation', 'clear', '--yes'])).toEqual({ erased: 21 });
});
