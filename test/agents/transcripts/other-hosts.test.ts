// What a scripted run does not produce: older formats, rewinds, and moved folders.
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../../src/system/hash.ts';
import { asLines, eventsOf, readerOf, recorded, RECORDINGS, settingIn, stepsIn } from '../../support/readers.ts';
import { write } from '../../support/user.ts';

describe('Pi', () => {
  const NAME = '2026-01-01T00-00-00-000Z_one.jsonl';
  const entry = (id, parentId, role, content, rest) => ({
    type: 'message',
    id,
    parentId,
    message: { role, content, ...rest },
  });
  const TREE = [
    entry('a', null, 'user', 'first'),
    entry('b', 'a', 'assistant', [
      { type: 'thinking', thinking: 'hm' },
      { type: 'text', text: 'one' },
    ]),
    entry('c', 'b', 'user', 'wrong turn'),
    { type: 'session_info', id: 'd', parentId: 'c', name: 'Refunds' },
    entry('e', 'd', 'assistant', 'oops'),
    { type: 'custom_message', content: 'recall', id: 'f', parentId: 'b' },
    entry('g', 'f', 'user', '<skill name="deploy" location="/s">\nSteps\n</skill>\n\nto staging'),
    entry('h', 'g', 'bashExecution', undefined, { command: 'make', output: 'no rule', exitCode: 2 }),
    entry('i', 'h', 'bashExecution', undefined, { command: 'cat .env', excludeFromContext: true }),
  ];
  const LAST_TURN = [
    ['prompt', '/skill:deploy to staging'],
    ['command', 'make', 2, 'no rule'],
  ];

  test('follows the path to the last entry, also from a prompt that was abandoned since', async () => {
    const reader = readerOf('pi');
    reader.write(`sessions/--work--/${NAME}`, TREE);
    expect(await reader.steps()).toEqual([['prompt', 'first'], ['message', 'one'], ...LAST_TURN]);
    expect(settingIn(await reader.events()).title).toBe('Refunds');
    expect(stepsIn(await eventsOf((await reader.list())[0], asLines(TREE.slice(0, 2)).length))).toEqual(LAST_TURN);
  });

  test('after a return to before a prompt, that prompt is gone, so the connector starts over', async () => {
    const reader = readerOf('pi');
    reader.write(`sessions/--work--/${NAME}`, [...TREE, entry('j', 'a', 'user', 'again')]);
    const events = await eventsOf((await reader.list())[0], asLines(TREE.slice(0, 6)).length);
    expect(stepsIn(events)).toEqual([['prompt', 'again']]);
  });

  test('a lost entry costs only itself, and the first version has no tree', async () => {
    const reader = readerOf('pi');
    reader.write(`sessions/--work--/${NAME}`, [TREE[0], TREE[2]]);
    expect(await reader.steps()).toEqual([
      ['prompt', 'first'],
      ['prompt', 'wrong turn'],
    ]);
    reader.write(
      `sessions/--work--/${NAME}`,
      ['a', 'b'].map((text) => entry(undefined, undefined, 'user', text)),
    );
    expect(await reader.steps()).toEqual([
      ['prompt', 'a'],
      ['prompt', 'b'],
    ]);
  });

  test('finds sessions where the setting and the variable have moved them', async () => {
    const reader = readerOf('pi');
    reader.env.PI_CODING_AGENT_SESSION_DIR = join(reader.home, 'by-variable');
    reader.write('settings.json', { sessionDir: '~/by-setting' });
    const files = ['by-variable', 'by-setting'].map((name) => write(join(reader.home, name, NAME), asLines(TREE)));
    expect((await reader.list()).map(({ source }) => source)).toEqual(files);
  });
});

describe('Gemini CLI', () => {
  const message = (id, type, content, toolCalls) => ({ id, type, content, toolCalls });
  const call = (id, name, args, output, status = 'success') => ({
    id,
    name,
    args,
    status,
    result: [{ functionResponse: { response: { output } } }],
  });

  test('drops what was rewound, and what Gemini and hooks add', async () => {
    const reader = readerOf('gemini');
    const report = 'Output: no rule\nExit Code: 2\n\n<hook_context>a note</hook_context>';
    reader.write('tmp/shop/chats/session-1.jsonl', [
      { sessionId: 'one' },
      message('a', 'user', [
        { text: 'see @a.py' },
        { text: '\n--- Content from referenced files ---' },
        { text: 'x = 1' },
      ]),
      message('b', 'gemini', 'Seen.'),
      message('b', 'gemini', 'Seen.', [call('1', 'run_shell_command', { command: 'make' }, report)]),
      message('c', 'user', 'wrong turn'),
      message('d', 'gemini', 'oops'),
      { $rewindTo: 'c' },
      message('e', 'user', [{ text: 'Please continue.' }]),
      message('f', 'info', 'An update is available.'),
      message('g', 'gemini', '', [
        call('2', 'write_todos', { todos: [{ description: 'Mend' }] }),
        call('3', 'replace', { file_path: 'a.py' }, '', 'cancelled'),
      ]),
      { $set: { summary: 'Refunds' } },
    ]);
    expect(await reader.steps()).toEqual([
      ['prompt', 'see @a.py'],
      ['message', 'Seen.'],
      ['command', 'make', 2, 'no rule'],
      ['plan', '- Mend'],
    ]);
    expect(settingIn(await reader.events()).title).toBe('Refunds');
  });

  test('after a rewind to before a prompt, that prompt is gone, so the connector starts over', async () => {
    const reader = readerOf('gemini');
    const [first, second, third] = ['a', 'b', 'c'].map((id) => message(id, 'user', id));
    reader.write('tmp/shop/chats/session-1.jsonl', [first, second, { $rewindTo: 'a' }, third]);
    expect(stepsIn(await eventsOf((await reader.list())[0], asLines([first]).length))).toEqual([['prompt', 'c']]);
  });

  test('reads a whole .json in a hashed folder, until it is resumed as a log', async () => {
    const reader = readerOf('gemini');
    const report = 'Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: (none)';
    const calls = [
      call('1', 'run_shell_command', { command: 'make' }, report),
      call('2', 'read_file', { absolute_path: '/work/shop/a.py' }),
    ];
    const messages = [7, message('a', 'user', 'build'), message('b', 'gemini', 'It fails.', calls)];
    const name = `tmp/${sha256('/work/shop')}/chats/session-1.json`;
    reader.write('projects.json', { projects: { '/work/shop': 'shop' } });
    reader.write(name, '{"sessionId": "on');
    expect(await reader.steps()).toEqual([['skipped']]);
    utimesSync(reader.write(name, JSON.stringify({ sessionId: 'one', messages }, null, 2)), 1, 1);
    expect(await reader.steps()).toEqual([
      ['skipped'],
      ['prompt', 'build'],
      ['message', 'It fails.'],
      ['command', 'make', 2, 'no rule'],
      ['read', '/work/shop/a.py'],
    ]);
    expect(settingIn(await reader.events())).toMatchObject({ session_id: 'one', cwd: '/work/shop' });

    reader.write('tmp/shop/chats/session-1.jsonl', [{ sessionId: 'one', kind: 'subagent' }, ...messages]);
    expect(await reader.steps()).toEqual([]);
  });
});

test("Copilot CLI: plans, patches, a change of folder, the user's name for it, and none of its own prompts", async () => {
  const reader = readerOf('copilot');
  const tool = (toolName, args, content) => [
    { type: 'tool.execution_start', data: { toolCallId: '1', toolName, arguments: args } },
    { type: 'tool.execution_complete', data: { toolCallId: '1', success: true, result: { content } } },
  ];
  reader.write('session-state/one/workspace.yaml', 'name: Refunds\nuser_named: true\n');
  reader.write('session-state/empty/workspace.yaml', 'cwd: /work\n');
  reader.write('session-state/one/events.jsonl', [
    { type: 'session.context_changed', data: { cwd: '/b', repository: 'acme/shop', repositoryHost: 'github.com' } },
    ...[{ source: 'skill-pdf' }, { isAutopilotContinuation: true }, {}].map((marks) => ({
      type: 'user.message',
      data: { content: 'go', ...marks },
    })),
    ...tool('create', { path: '/home/li/.copilot/session-state/one/plan.md', file_text: '# Plan' }),
    ...tool('apply_patch', '*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch'),
    ...tool('bash', { command: 'make' }, 'no rule\n<exited with exit code 2>'),
  ]);
  expect(await reader.steps()).toEqual([
    ['prompt', 'go'],
    ['plan', '# Plan'],
    ['edit', 'a.py'],
    ['command', 'make', 2, 'no rule'],
  ]);
  expect(settingIn(await reader.events())).toMatchObject({
    cwd: '/b',
    remote: 'https://github.com/acme/shop',
    title: 'Refunds',
  });
});

describe('OpenCode', () => {
  test('a new row changes the stamp; a damaged or unknown one is counted', async () => {
    const { database, list, steps } = recorded('opencode-2');
    const [[{ stamp, session_id }], before] = [await list(), await steps()];
    const tool = (name, input) => ({ type: 'tool', name, state: { status: 'completed', input } });
    const content = [
      { type: 'text', text: 'Do this.' },
      tool('todowrite', { todos: [{ content: 'Mend' }] }),
      tool('patch', { patchText: '*** Delete File: a.py' }),
    ];
    const rows = [
      ['user', '{"text": "cut'],
      ['hologram', '{}'],
      ['user', JSON.stringify({ text: '"a b" or "c d"' })],
      ['assistant', JSON.stringify({ agent: 'plan', content })],
    ];
    for (const [index, [type, data]] of rows.entries())
      database.run('INSERT INTO session_message VALUES (?, ?, ?, ?, 1, 1, ?)', [
        `new${index}`,
        session_id,
        type,
        100 + index,
        data,
      ]);
    database.exec('UPDATE event_sequence SET seq = seq + 4');
    expect((await list())[0].stamp).not.toBe(stamp);
    expect(await steps()).toEqual([
      ...before,
      ['skipped'],
      ['skipped'],
      ['prompt', '"a b" or "c d"'],
      ['plan', 'Do this.'],
      ['plan', '- Mend'],
      ['edit', 'a.py'],
    ]);
  });

  test('a session that version 2 took over is read once, and a broken database hides no other', async () => {
    const { database, home, env, list, steps } = recorded('opencode-2');
    const [[{ session_id }], before] = [await list(), await steps()];
    const older = readFileSync(join(RECORDINGS, 'opencode-1.sql'), 'utf8');
    database.exec(
      older.replaceAll('ses_d32c039a8ffeFgTiVfdmIpR3nG', session_id).replace(/^INSERT INTO event_seq.*/gm, ''),
    );
    expect(await steps()).toEqual(before);

    env.OPENCODE_DB = write(join(home, 'moved.db'), 'not a database. '.repeat(10));
    const [whole, broken] = await list();
    expect(stepsIn(await eventsOf(whole))).toEqual(before);
    await expect(eventsOf(broken)).rejects.toThrow(`Cannot read ${env.OPENCODE_DB}: it is not a SQLite database.`);
  });
});
