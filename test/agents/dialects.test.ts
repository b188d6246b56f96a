// What the dialects make of tool calls, transcripts and subagents. host-hooks.test.ts runs them through the hooks.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { withDetails } from '../../src/agents/hooks/payload.ts';
import { touchedFiles } from '../../src/agents/hooks/touched-files.ts';
import { recordsWith } from '../../src/agents/hooks/transcript.ts';
import { findHost } from '../../src/agents/hosts/index.ts';
import { buildLog, ERROR } from '../support/at-work.ts';
import { holds, textOf } from '../support/properties.ts';
import { filesIn, write } from '../support/user.ts';

let home;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'mh-'));
  for (const name of ['HOME', 'MEMHUB_HOME', 'COPILOT_HOME']) vi.stubEnv(name, home);
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
  rmSync(home, { recursive: true });
});

function eventOf(id, payload) {
  const { dialect } = findHost(id);
  const event = dialect.toEvent(payload);
  return event && withDetails(dialect, event, payload);
}
const called = (hook_event_name, tool_name, tool_input) => ({ hook_event_name, tool_name, tool_input });
const transcriptOf = (records, name = 'transcript.jsonl') =>
  write(join(home, name), records.map((record) => `${JSON.stringify(record)}\n`).join(''));
const PATCH = '*** Begin Patch\n*** Update File: a.ts\n@@\n-a\n+b\n*** End Patch';

test.each([
  ['claude', called('PreToolUse', 'Read', { file_path: 'a.ts' }), 'read'],
  ['claude', called('PostToolUse', 'Edit', { file_path: 'a.ts', new_string: PATCH.replace('a.ts', 'b.ts') }), 'edit'],
  ['claude', called('PreToolUse', 'NotebookEdit', { notebook_path: 'a.ts' }), 'edit'],
  ['claude', called('PreToolUse', 'Grep', { path: 'a.ts' }), undefined],
  ['claude', called('PreToolUse', 'Read', { file_path: 7 }), undefined],
  ['claude', called('PreToolUse', 'constructor', { file_path: 'a.ts' }), undefined],
  ['codex', called('PostToolUse', 'apply_patch', { command: PATCH }), 'edit'],
  ['gemini', called('AfterTool', 'replace', { file_path: 'a.ts' }), 'edit'],
  // No text reaches the model from these two.
  ['gemini', called('BeforeTool', 'replace', { file_path: 'a.ts' }), undefined],
  ['cursor', called('preToolUse', 'Read', { file_path: 'a.ts' }), undefined],
  ['cursor', called('postToolUse', 'Read', { path: 'a.ts' }), 'read'],
  ['copilot', { hook_event_name: 'preToolUse', toolName: 'view', toolArgs: '{"path":"a.ts"}' }, 'read'],
  ['copilot', { hook_event_name: 'postToolUse', toolName: 'apply_patch', toolArgs: PATCH }, 'edit'],
  ['opencode', { type: 'file', access: 'edit', files: [null], patch: PATCH }, 'edit'],
])('%s: %j is a file access of the kind %s', (id, payload, access) => {
  expect(eventOf(id, payload)).toEqual(access && expect.objectContaining({ type: 'file', files: ['a.ts'], access }));
});

test("a patch names the files in its headers, whatever the files' own text", () => {
  const path = textOf(['a', '/', '.ts', '文', 'b c', '*', ':'], 6).filter(Boolean);
  const verb = fc.constantFrom('Add File', 'Update File', 'Delete File', 'Move to');
  const body = textOf(['\n+', '\n ', '\n-', '\n@@ ', '*** Add File: x', 'a']);
  holds(fc.array(fc.tuple(verb, path, body), { maxLength: 30 }), fc.constantFrom('\n', '\r\n'), (parts, lineEnd) => {
    const lines = parts.map(([how, name, text]) => `*** ${how}: ${name}\n+${text}\n`).join('');
    const command = `*** Begin Patch\n${lines}*** End Patch`.replaceAll('\n', lineEnd);
    expect(touchedFiles({ command })).toEqual([...new Set(parts.map(([, name]) => name))].slice(0, 20));
  });
});

test('the records with a marker are found, the last first', () => {
  holds(fc.array(textOf(['mark', '\n', '文', '"', 'a'], 5)), fc.constantFrom('', '\n'), (texts, end) => {
    const lines = Buffer.from(texts.map((text) => JSON.stringify(text)).join('\n') + end);
    expect([...recordsWith(lines, 'mark')]).toEqual(texts.filter((text) => text.includes('mark')).toReversed());
  });
});

test('a command is checked without using up a recall where its reply cannot reach the model', () => {
  const before = {
    claude: called('PreToolUse', 'Bash', {}),
    copilot: { hook_event_name: 'preToolUse', toolName: 'bash' },
    gemini: called('BeforeTool', 'run_shell_command', {}),
    cursor: { hook_event_name: 'beforeShellExecution' },
    pi: { type: 'pre_exec' },
  };
  expect(Object.keys(before).filter((id) => eventOf(id, before[id]).transient)).toEqual(['gemini', 'cursor', 'pi']);
});

test('an output that the host cut is read from its file: both ends of a failure, and the end of a success', () => {
  const outputOf = (id, payload) => eventOf(id, payload).outcome().output;
  const saved = write(join(home, '1-copilot-tool-output-2.txt'), `first\n${buildLog(3000, 20_000)}last`);
  const failure = outputOf('pi', { type: 'post_exec', exit_code: 1, output: 'cut', output_file: saved });
  expect([failure.length, failure.includes(ERROR)]).toEqual([200_000, true]);
  expect(failure).toMatch(/^first\n.*last$/s);

  const passed = (tool_response) => outputOf('claude', { ...called('PostToolUse', 'Bash', {}), tool_response });
  expect(passed({ stdout: 'first', persistedOutputPath: saved })).toBe(failure.slice(-20_000));
  expect(passed({ stdout: 'out', stderr: 'error', persistedOutputPath: join(home, 'gone') })).toBe('out\nerror');

  const pointingAt = (file) => {
    const textResultForLlm = `Output too large to read at once (1 MB). Saved to: ${file}\n<shellId: 0 completed with exit code 1>`;
    return outputOf('copilot', { hook_event_name: 'postToolUse', toolName: 'bash', toolResult: { textResultForLlm } });
  };
  expect(pointingAt(saved)).toBe(failure);
  expect(pointingAt(write(join(home, 'notes.txt'), 'private'))).not.toContain('private');
});

const blocks = (text) => [{ type: 'text', text }];
test.each([
  [
    'claude',
    'UserPromptSubmit',
    (text) => ({ type: 'assistant', message: { content: blocks(text) } }),
    { type: 'assistant', message: { model: '<synthetic>', content: blocks('API Error') } },
  ],
  [
    'codex',
    'UserPromptSubmit',
    (text) => ({ type: 'response_item', payload: { role: 'assistant', content: blocks(text) } }),
    { type: 'response_item', payload: { role: 'user', content: blocks('assistant') } },
  ],
  ['gemini', 'BeforeAgent', (content) => ({ type: 'gemini', content }), { type: 'user', content: 'gemini' }],
  [
    'cursor',
    'beforeSubmitPrompt',
    (text) => ({ role: 'assistant', message: { content: blocks(text) } }),
    { role: 'assistant', message: { content: [{ type: 'tool_use' }] } },
  ],
  [
    'copilot',
    'userPromptSubmitted',
    (content) => ({ type: 'assistant.message', data: { content } }),
    { type: 'assistant.message', data: { content: "A subagent's" }, agentId: 'one' },
  ],
])("%s's last message is read from its transcript", (id, hook_event_name, said, other) => {
  const records = [said('Earlier'), said('要迁移吗？'), { output: 'x'.repeat(100_000) }, said(''), other];
  const transcript_path = transcriptOf(records, 'session-state/s/events.jsonl');
  expect(eventOf(id, { hook_event_name, sessionId: 's', transcript_path }).previousMessage()).toBe('要迁移吗？');
  expect(eventOf(id, { hook_event_name, transcript_path: null }).previousMessage()).toBeUndefined();
});

test('what was recalled is told to the user where the host has a way, and never to the model', () => {
  const answer = { decision: 'allow', context: 'A note', recalled: 'memhub recalled: one' };
  const outputOf = (id, hook_event_name) => findHost(id).dialect.toOutput(answer, { hook_event_name });
  const told = { claude: 'PreToolUse', codex: 'UserPromptSubmit', gemini: 'AfterTool' };
  for (const [id, hookEventName] of Object.entries(told))
    expect(outputOf(id, hookEventName)).toEqual({
      systemMessage: answer.recalled,
      hookSpecificOutput: { hookEventName, additionalContext: 'A note' },
    });
  for (const [id, name] of Object.entries({ zcode: 'PreToolUse', cursor: 'postToolUse', copilot: 'postToolUse' }))
    expect(JSON.stringify(outputOf(id, name))).toMatch(/^(?!.*recalled).*A note/);
});

const { noteTask } = findHost('claude').dialect;
const delegate = (prompt, fields) =>
  noteTask({ ...called('PreToolUse', 'Agent', { prompt, ...fields }), session_id: 's' });
const taskAtStart = (fields) =>
  eventOf('claude', { hook_event_name: 'SubagentStart', session_id: 's', agent_type: 'Plan', ...fields }).prompt;

test("each of Claude Code's parallel subagents gets its own task, though the first is the slowest to start", async () => {
  const tasks = ['one', 'two', 'three'];
  const launch = async (task, index) => {
    await delegate(task);
    await sleep(40 - 20 * index);
    return taskAtStart();
  };
  expect(await Promise.all(tasks.map(launch))).toEqual(tasks);
  expect(filesIn(home)).toEqual({});
});

test('a task waits masked, for its own session and kind of subagent, and not for long', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  await delegate('Log in with password=hunter2hunter2 <private>at home</private>', { subagent_type: 'Plan' });
  expect(Object.values(filesIn(home)).join()).toMatch(/^(?!.*(hunter2|at home)).*Log in/s);
  expect([taskAtStart({ session_id: 'other' }), taskAtStart({ agent_type: 'Explore' })]).toEqual([
    undefined,
    undefined,
  ]);
  vi.advanceTimersByTime(11_000);
  expect([taskAtStart(), filesIn(home)]).toEqual([undefined, {}]);

  await delegate('Refused');
  await noteTask({ hook_event_name: 'SessionEnd', session_id: 's' });
  expect(filesIn(home)).toEqual({});
});

test("failing that, the task is the transcript's one open call", () => {
  const call = (id) => ({ message: { content: [{ type: 'tool_use', id, name: 'Task', input: { prompt: id } }] } });
  const result = { message: { content: [{ type: 'tool_result', tool_use_id: 'one' }] } };
  expect(taskAtStart({ transcript_path: transcriptOf([call('one'), result, call('two')]) })).toBe('two');
  expect(taskAtStart({ transcript_path: transcriptOf([call('one'), call('two')]) })).toBeUndefined();
});

test("a subagent's tool calls say whose they are", () => {
  expect(eventOf('codex', { ...called('PreToolUse', 'Bash', {}), agent_id: 'a1' }).subagent).toBe('a1');
  const ofCopilot = { hook_event_name: 'preToolUse', toolName: 'bash', agentId: 'a1' };
  expect(eventOf('copilot', { ...ofCopilot, parentAgentId: 's' }).subagent).toBe('a1');
});
