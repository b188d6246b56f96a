import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventsOf, readerOf, recorded, RECORDINGS, settingIn, stepsIn } from '../../support/readers.ts';

const ROLLOUT = 'sessions/2025/11/01/rollout-2025-11-01T10-00-00-one.jsonl';
const PATCH = '*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y\n*** End Patch';
const line = (type, payload, second = 0) => ({ timestamp: `2025-11-01T10:00:0${second}Z`, type, payload });
const typed = (message, second) => line('event_msg', { type: 'user_message', message }, second);
const item = (fields) => line('event_msg', { type: 'item_completed', item: fields });
const called = (name, args, output) => [
  line('response_item', { type: 'function_call', name, arguments: JSON.stringify(args), call_id: 'call' }),
  line('response_item', { type: 'function_call_output', call_id: 'call', output }),
];
const report = (exit_code, output) => JSON.stringify({ output, metadata: { exit_code } });

function stepsOf(...records) {
  const reader = readerOf('codex');
  reader.write(ROLLOUT, [line('session_meta', { id: 'one', cwd: '/work' }), ...records.flat()]);
  return reader.steps();
}

test('the older layout: each way of reporting a command, patches and plans', async () => {
  expect(
    await stepsOf(
      line('response_item', { type: 'message', role: 'user', content: [{ text: 'fix it' }] }),
      typed('fix it'),
      called('update_plan', { explanation: 'Two steps.', plan: [{ step: 'Test' }, { step: 'Mend' }] }, 'Plan updated'),
      called('shell', { command: ['bash', '-lc', 'pytest'] }, report(1, 'FAILED')),
      called('shell', { command: ['grep', '-c', 'x'] }, report(0, '1')),
      called('shell', { command: ['ls'] }, 'failed in sandbox Linux: denied, exit code: 2, stdout: , stderr: no'),
      called('shell_command', { command: 'make' }, 'Exit code: 0\nWall time: 0 seconds\nOutput:\nExit code: 9'),
      called('exec_command', { cmd: 'cargo test' }, 'Wall time: 1\nProcess running with session ID 7\nOutput:\n'),
      called('write_stdin', { session_id: 7 }, 'Wall time: 1\nProcess exited with code 101\nOutput:\npanicked'),
      called('shell', { command: ['bash', '-lc', `apply_patch <<'P'\n${PATCH}\nP`] }, 'error: Failed to find lines'),
      called('shell', { command: ['apply_patch', PATCH] }, report(0, 'Success.')),
      line('response_item', {
        type: 'custom_tool_call',
        name: 'apply_patch',
        input: '*** Add File: c.py',
        call_id: 'c',
      }),
      line('response_item', { type: 'custom_tool_call_output', call_id: 'c', output: report(0, 'Success.') }),
      item({ type: 'Plan', text: 'Ship it.' }),
      line('event_msg', { type: 'agent_message', message: 'Mended.' }),
    ),
  ).toEqual([
    ['prompt', 'fix it'],
    ['plan', 'Two steps.\n- Test\n- Mend'],
    ['command', 'pytest', 1, 'FAILED'],
    ['command', 'grep -c x', 0, '1'],
    ['command', 'ls', 2, 'no'],
    ['command', 'make', 0, 'Exit code: 9'],
    ['command', 'cargo test', 101, 'panicked'],
    ['edit', 'a.py'],
    ['edit', 'b.py'],
    ['edit', 'c.py'],
    ['plan', 'Ship it.'],
    ['message', 'Mended.'],
  ]);
});

test("keeps only the user's own words, and no command or patch that they declined", async () => {
  expect(
    await stepsOf(
      typed('<environment_context>\n<cwd>/work</cwd>\n</environment_context>'),
      typed('# AGENTS.md instructions for /work\n\n<INSTRUCTIONS>Be brief.</INSTRUCTIONS>'),
      typed('# Context from my IDE setup:\n## Open tabs:\n- a.py\n\n## My request for Codex:\nrename it\n'),
      typed('why is <environment_context>x</environment_context> sent?'),
      line('event_msg', { type: 'entered_review_mode', user_facing_hint: "changes against 'main'" }, 2),
      typed('Review the code changes against the base branch.', 2),
      typed('thanks', 5),
      item({ type: 'CommandExecution', command: ['rm', '-r', '.'], status: 'declined' }),
      item({ type: 'FileChange', changes: { 'a.py': {} }, status: 'declined' }),
    ),
  ).toEqual(
    [
      'rename it',
      'why is <environment_context>x</environment_context> sent?',
      "Review changes against 'main'",
      'thanks',
    ].map((text) => ['prompt', text]),
  );
});

test('an archived fork keeps its own id, and the name that the user last gave it', async () => {
  const reader = readerOf('codex');
  const headers = ['one', 'parent'].map((id) => line('session_meta', { id }));
  reader.write('archived_sessions/rollout-2025-11-01T10-00-00-one.jsonl', headers);
  reader.write(
    'session_index.jsonl',
    ['First', 'Refunds'].map((thread_name) => ({ id: 'one', thread_name })),
  );
  expect(settingIn(await reader.events())).toMatchObject({ session_id: 'one', title: 'Refunds' });
});

test('a compressed rollout reads as the plain one, as far as it is whole, unless that is there too', async () => {
  const [plain] = await recorded('codex').list();
  const [reader, bytes] = [readerOf('codex'), readFileSync(join(RECORDINGS, 'codex-rollout.jsonl.zst'))];
  reader.write(`${ROLLOUT}.zst`, bytes);
  const events = await reader.events();
  expect(stepsIn(events)).toEqual(stepsIn(await eventsOf(plain)));
  expect(events.filter(({ offset }) => offset !== undefined)).toEqual([]);

  reader.write(`${ROLLOUT}.zst`, Buffer.concat([bytes, bytes.subarray(0, 500)]));
  expect(await reader.steps()).toEqual([...stepsIn(events), ['skipped']]);
  reader.write(ROLLOUT, [typed('plain')]);
  expect(await reader.steps()).toEqual([['prompt', 'plain']]);
});
