// An update from a version that had no hooks for files and subagents.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codex } from '../../src/agents/hosts/codex/index.ts';
import { holds } from '../support/properties.ts';
import { newUser } from '../support/user.ts';

const THEIRS = { matcher: 'apply_patch', hooks: [{ type: 'command', command: 'format' }] };
const FILE = '.codex/hooks.json';

test("the new hooks go last, and no hook moves, wherever the user's own are", () => {
  const machine = {
    home: '/home/li',
    env: {},
    platform: 'linux',
    launcher: '/home/li/.memhub/bin/memhub',
    read: () => '',
  };
  const edits = codex.edits(machine).hook;
  const applied = (list, text) => list.reduce((edited, edit) => edit.apply(edited), text);
  const theirs = fc.array(fc.constantFrom(THEIRS, { ...THEIRS, matcher: 'Bash' }, { hooks: THEIRS.hooks }), {
    maxLength: 2,
  });
  const [first] = JSON.parse(applied(edits, '')).hooks.PreToolUse;
  holds(theirs, theirs, (before, after) => {
    const old = [...before, first, ...after];
    const own = edits.filter((edit) => edit.apply('').includes('PreToolUse'));
    const updated = applied(own, JSON.stringify({ hooks: { PreToolUse: old } }));
    expect(JSON.parse(updated).hooks.PreToolUse).toEqual([...old, { ...first, matcher: 'apply_patch' }]);
    expect(applied(own, updated)).toBe(updated);
  });
});

test('hooks that were swapped stay as they are, and one whose matcher was changed is mended in its place', async () => {
  const user = newUser();
  await user.json(['hook', 'install', '--agent', 'codex']);
  const { hooks } = user.readJson(FILE);
  const swapped = hooks.PreToolUse.toReversed();
  for (const PreToolUse of [swapped, swapped.with(0, { ...swapped[0], matcher: 'Edit' })]) {
    user.write(FILE, { hooks: { ...hooks, PreToolUse } });
    await user.json(['hook', 'install', '--agent', 'codex']);
    expect(user.readJson(FILE).hooks.PreToolUse).toEqual(swapped);
  }
});

test('Codex stays active through the update, and is said to await trust for the new hooks alone', async () => {
  const user = newUser();
  await user.json(['setup', '--yes', '--agent', 'codex']);
  const { SubagentStart: _, ...hooks } = user.readJson(FILE).hooks;
  user.write(FILE, { hooks: { ...hooks, PreToolUse: [hooks.PreToolUse[0], THEIRS] } });
  const trust = (...keys) => {
    const records = keys.map((key) => `[hooks.state."${user.path(FILE)}:${key}:0"]\ntrusted_hash = "sha256:0"\n`);
    user.write('.codex/config.toml', `${user.read('.codex/config.toml')}\n${records.join('')}`);
  };
  const events = ['session_start', 'user_prompt_submit', 'pre_tool_use', 'post_tool_use', 'stop', 'session_end'];
  trust(...events.map((event) => `${event}:0`), 'pre_tool_use:1');
  await user.prompt('hello', { host: 'codex' });
  const hookState = async () => (await user.json(['hook', 'doctor', '--agent', 'codex'])).agents[0];
  expect(await hookState()).toMatchObject({ status: 'active', pending_hooks: { reason: 'not_installed' } });

  const AWAITS = /await Codex's trust.*\/hooks/s;
  expect((await user.run(['self', 'refresh'])).stdout).toMatch(AWAITS);
  expect(await hookState()).toMatchObject({ status: 'active', pending_hooks: { reason: 'awaiting_trust' } });
  for (const command of [['status'], ['doctor'], ['hook', 'doctor'], ['setup', '--yes', '--strict']])
    expect(await user.run([...command, '--agent', 'codex'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(AWAITS),
    });

  trust('pre_tool_use:2', 'subagent_start:0');
  expect(await hookState()).not.toHaveProperty('pending_hooks');
});
