import { expect, test } from 'vitest';
import { Struggles } from '../../src/client/struggles.ts';
import { ERROR, OPENSSL } from '../support/at-work.ts';
import { connectedUser } from '../support/user.ts';

const fails = (command, error = 'Error: no such table: users') => ({ command, exit_code: 1, error });
const passes = (command, output) => ({ command, exit_code: 0, output });
const twice = (result) => [result, result];
const stuck = twice(fails('npm test'));

function requestsIn(results) {
  const struggles = new Struggles();
  return results.flatMap((result, at) => (struggles.endsWith(result) ? at : []));
}

test.each([
  ['the same command', [...stuck, passes('npm run migrate'), passes('npm test')]],
  ['variants', [fails('cd api && npm test'), fails('timeout 60 npm run test -- a'), passes('DB=x npm test | tail')]],
  ['other files', [fails('pytest tests/a.py'), fails('pytest -x'), passes('pytest tests/b.py')]],
  ['a pass that was only filtered', [...stuck, passes('npm test | grep ok'), passes('npm test')]],
  ['a pass that hid a failure', [...stuck, passes('npm test | tail -3', '2 failed'), passes('npm test')]],
])('a struggle ends at its last command: %s', (_, results) => {
  expect(requestsIn(results)).toEqual([results.length - 1]);
});

test.each([
  ['one failure', [fails('npm test'), passes('npm test')]],
  ['failures with a pass between', [fails('npm test'), passes('npm test'), fails('npm test'), passes('npm test')]],
  ['another command', [...stuck, passes('npm run lint')]],
  ['another script', [...twice(fails('python a.py')), passes('python b.py')]],
  ['throwaway scripts', [...twice(fails('node -e "a()"')), passes('node -e "b()"')]],
  ['an unknown exit code', [...stuck, { command: 'npm test' }]],
  ...[
    'AssertionError: expected 1 to be 2',
    'error: expect(received).toBe(expected)',
    "a.ts(4,15): error TS2300: Duplicate identifier 'x'",
    'error[E0308]: mismatched types',
    './main.go:7:2: undefined: x',
    'Error: read ECONNRESET',
  ].map((error) => [error, [...twice(fails('make', error)), fails('make', error), passes('make')]]),
])('no struggle: %s', (_, results) => {
  expect(requestsIn(results)).toEqual([]);
});

test('the hook asks once in a session, and not if the fix was recalled', async () => {
  const user = await connectedUser();
  await user.json(['memorize', OPENSSL]);
  async function struggle(session_id, command, error) {
    const send = (payload) => user.hook({ session_id, tool_name: 'Bash', tool_input: { command }, ...payload });
    for (const failure of twice(`Exit code 1\n${error}`))
      await send({ hook_event_name: 'PostToolUseFailure', error: failure });
    return send({ hook_event_name: 'PostToolUse', tool_response: { stdout: 'done' } });
  }

  expect(await struggle('one', 'sh bundle.sh', ERROR)).toBeUndefined();
  expect(await struggle('one', 'make', 'Error: no such table: users')).toEqual({
    hookSpecificOutput: {
      hookEventName: 'PostToolUse',
      additionalContext: expect.stringMatching(/^<memhub-save>\nThis command passed after failing/),
    },
  });
  expect(await struggle('one', 'cargo build', 'error: linker cc not found')).toBeUndefined();
  expect(await struggle('two', 'cargo build', 'error: linker cc not found')).toBeDefined();
});
