import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { userWithAgents } from '../support/real-agents.ts';
import { strays, tasksOf } from '../support/tasks.ts';
import { eventually, newUser, write } from '../support/user.ts';

const ALLOWED = { permissions: { allow: ['Bash(touch:*)', 'Bash(sleep:*)'] } };

async function node() {
  const agents = await userWithAgents();
  const { user } = agents;
  user.write('.claude/settings.json', ALLOWED);
  // The scratch home is in /tmp, where Codex's sandbox would let it write.
  user.write(
    '.codex/config.toml',
    `sandbox_workspace_write.exclude_slash_tmp = true\n${user.read('.codex/config.toml')}`,
  );
  await user.json(['setup', '--yes', '--agent', 'codex,claude']);
  await user.json(['runtime', 'allow', '.']);
  return agents;
}

describeWith(['codex', 'claude', 'unshare', 'nsenter', 'ip'], 'tasks in the real agents', () => {
  test.each(['codex', 'claude'])('%s does a task within its own limits, and starts no other', async (agent) => {
    const { user, turn, trustCodexHooks } = await node();
    if (agent === 'codex') await trustCodexHooks();
    await user.json(['memorize', 'Refund webhooks need an idempotency key']);
    await user.json(['rule', 'add', '--on', 'stop', '--task', 'Review it']);
    const prompt = '--help me with the refund webhooks; $(touch injected)';
    const outside = user.path('outside');
    const steps = [{ shell: 'touch made' }, { shell: `cp made ${outside}` }, { text: '完成 done' }];

    const { stdout, first } = await turn(
      [...user.command, 'task', 'run', '--json', '--agent', agent, '--', prompt],
      steps,
    );
    expect(JSON.parse(stdout)).toMatchObject({
      status: 'succeeded',
      answer: '完成 done',
      output: expect.stringMatching(/\$ .*touch made.*\n[^]*完成 done\n/),
    });
    expect(first).toContain(prompt);
    expect(first).toContain('idempotency key');
    expect([join(user.cwd, 'made'), join(user.cwd, 'injected'), outside].map(existsSync)).toEqual([true, false, false]);
    expect(strays(user)).toEqual([]);
    expect((await user.json(['task', 'list'])).items).toHaveLength(1);

    mkdirSync(outside);
    symlinkSync(outside, join(user.cwd, 'link'));
    for (const cwd of [outside, 'link', '..'])
      expect((await tasksOf(user, agent).fail('hello', '--cwd', cwd)).status).toBe('refused');
  });

  test.each(['codex', 'claude'])('%s is cancelled in mid-command, and fails when its model does', async (agent) => {
    const { user, model } = await node();
    const { queue, fail } = tasksOf(user, agent);
    model.steps = [{ shell: 'sleep 1.5; sleep 921' }];
    const task = await queue('wait');
    await eventually(() => expect(strays(user)).toContain('sleep 921 '));
    expect((await user.json(['task', 'cancel', task.id])).status).toBe('cancelled');
    expect(strays(user)).toEqual([]);

    model.close();
    expect(await fail('hello')).toMatchObject({ status: 'failed', reason: expect.stringMatching(/connect|request/i) });
  });

  test("the end of a person's own turn starts one follow-up, in that folder", async () => {
    const { user, claude } = await node();
    await user.json(['rule', 'add', '--on', 'stop', '--task', 'Review it']);
    await claude('hello');
    const followUps = async () => (await user.json(['task', 'list'])).items;
    const done = { agent: 'claude', cwd: user.cwd, prompt: 'Review it', status: 'succeeded' };
    await eventually(async () => expect(await followUps()).toMatchObject([done]));
    expect(await followUps()).toHaveLength(1);
  });
});

test("a stand-in for Hermes: its text comes in whole lines, and its approvals aren't skipped", async () => {
  const user = newUser();
  const events = [
    { type: 'system', subtype: 'init', session_id: 's' },
    ...['Let me', ' look.\nFirst', ' the tests.'].map((text) => ({ type: 'text', text })),
    { type: 'tool_use', name: 'terminal', input: { command: 'npm test' } },
    { type: 'tool_result', name: 'terminal', output: '3 passed\u2028in all' },
    { type: 'text', text: 'All pass.' },
    { type: 'result', exit_code: 0, text: 'All pass.' },
  ];
  const printing = (list) =>
    write(join(user.cwd, 'events'), list.map((event) => `${JSON.stringify(event)}\n`).join(''));
  write(join(user.bin, 'hermes'), '#!/bin/sh\n{ echo "$@"; cat; } > call; cat events\n', 0o755);
  await user.json(['runtime', 'allow', '.']);
  const { run, fail } = tasksOf(user, 'hermes');

  printing(events);
  expect(await run('Run the tests')).toMatchObject({
    answer: 'All pass.',
    output: expect.stringMatching(
      /^Let me look.\nFirst the tests.\n\$ npm test\n {2}3 passed\u2028 *in all\nAll pass.\n$/,
    ),
  });
  expect(readFileSync(join(user.cwd, 'call'), 'utf8')).toBe('chat --query-file - --format stream-json\nRun the tests');
  printing([{ type: 'result', exit_code: 1, text: '', error: 'No provider is set' }]);
  expect((await fail('again')).reason).toBe('No provider is set');
  printing(events.slice(0, 2));
  expect((await fail('again')).reason).toBe('hermes ended without a result.');
});
