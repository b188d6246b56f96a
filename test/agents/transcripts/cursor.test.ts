// Cursor does not run here, so these records are written as other readers of its stores describe them.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../../src/system/hash.ts';
import { holdsSlowly } from '../../support/properties.ts';
import { liveDatabase, readerOf, settingIn } from '../../support/readers.ts';
import { write } from '../../support/user.ts';

const text = (words) => [{ type: 'text', text: words }];
const query = (words) =>
  text(`<timestamp>Friday, Jul 10, 2026, 10:29 AM (UTC-7)</timestamp>\n<user_query>\n${words}\n</user_query>`);

function withTranscript() {
  const reader = readerOf('cursor');
  const cwd = join(reader.home, 'my-work/shop.v2');
  for (const folder of [cwd, join(reader.home, 'my/work')]) mkdirSync(folder, { recursive: true });
  const folder = `projects/${cwd.match(/[a-z\d]+/gi).join('-')}/agent-transcripts/one`;
  const use = (name, input) => ({ type: 'tool_use', name, input });
  const work = [
    use('Shell', { command: 'make' }),
    use('Read', { path: 'a.py' }),
    use('ApplyPatch', '*** Add File: b.py'),
    use('CreatePlan', { plan: '# Plan' }),
  ];
  reader.write(`${folder}/one.jsonl`, [
    { role: 'user', message: { content: query('修一下构建') } },
    { role: 'assistant', message: { content: [...text('Building.\n\n[REDACTED]'), ...work] } },
    { type: 'turn_ended', status: 'success' },
    null,
    { role: 'user', message: { content: text('<attached_files>\na.py\n</attached_files>\nand <b>this</b>') } },
  ]);
  reader.write(`${folder}/subagents/two.jsonl`, [{ role: 'user', message: { content: 'count the zebras' } }]);
  return { reader, cwd };
}

/** `saveRoot` makes these messages the conversation. */
function terminalStore(reader) {
  const database = liveDatabase(join(reader.hostFolder, 'chats/5d41/one/store.db'));
  database.exec(
    'CREATE TABLE blobs (id TEXT PRIMARY KEY, data BLOB); CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT)',
  );
  const field = (tag, bytes) => Buffer.concat([Buffer.of(tag, bytes.length), bytes]);
  function save(data) {
    database.run('INSERT OR IGNORE INTO blobs VALUES (?, ?)', [sha256(data), data]);
    return sha256(data);
  }
  return function saveRoot(messages, meta, rest = field(0x4a, Buffer.from('file:///work/shop'))) {
    const ids = messages.map((message) => Buffer.from(save(Buffer.from(JSON.stringify(message))), 'hex'));
    const latestRootBlobId = save(Buffer.concat([Buffer.of(0x50, 0x81, 1), ...ids.map((id) => field(0x0a, id)), rest]));
    const value = Buffer.from(JSON.stringify({ latestRootBlobId, ...meta })).toString('hex');
    database.run("REPLACE INTO meta VALUES ('0', ?)", [value]);
  };
}

test('a transcript gives prompts with their time, calls without results, and the folder that its name fits', async () => {
  const { reader, cwd } = withTranscript();
  expect(await reader.steps()).toEqual([
    ['prompt', '修一下构建'],
    ['message', 'Building.'],
    ['command', 'make'],
    ['read', 'a.py'],
    ['edit', 'b.py'],
    ['plan', '# Plan'],
    ['skipped'],
    ['prompt', 'and <b>this</b>'],
  ]);
  expect({ ...(await reader.events()) }).toMatchObject({ 0: { cwd }, 1: { at: '2026-07-10T17:29:00.000Z' } });
});

test("the terminal agent's store takes its place, with results, and with what a summary replaced", async () => {
  const { reader } = withTranscript();
  const saveRoot = terminalStore(reader);
  const opening = [
    { role: 'system', content: 'You are…' },
    { role: 'user', content: '<user_info>\nOS: linux\n</user_info>\n<new_block>x</new_block>' },
  ];
  const tool = (toolName, args, result, output) => [
    {
      role: 'assistant',
      content: [
        { type: 'reasoning', text: 'hm' },
        { type: 'tool-call', toolCallId: 'c', toolName, args },
      ],
    },
    {
      role: 'tool',
      content: [{ toolCallId: 'c', result }],
      providerOptions: { cursor: { highLevelToolCallResult: { output } } },
    },
  ];
  const work = [
    ...tool('Shell', { command: 'make' }, 'Exit code: 2\n\nCommand output:\n\n```\nno rule\n```\n\nDone in 1 ms.', {
      failure: {},
    }),
    ...tool('Shell', { command: 'rm -r .' }, 'Rejected: no', { rejected: {} }),
    ...tool('Read', { path: 'gone.py' }, 'Error: File not found', { error: {} }),
    ...tool('StrReplace', { path: 'Makefile' }, 'Done', { success: {} }),
  ];
  const steps = [
    ['prompt', 'build'],
    ['command', 'make', 2, 'no rule'],
    ['edit', 'Makefile'],
  ];
  saveRoot([...opening, { role: 'user', content: query('build') }, ...work], { name: 'Build' });
  expect(await reader.steps()).toEqual(steps);
  expect(settingIn(await reader.events())).toMatchObject({ cwd: '/work/shop', title: 'Build' });

  const [{ stamp }] = await reader.list();
  const summary = { role: 'user', content: 'So far…', providerOptions: { cursor: { isSummary: true } } };
  saveRoot([...opening, summary, { role: 'assistant', content: text('Mended.') }]);
  expect((await reader.list())[0].stamp).not.toBe(stamp);
  expect(await reader.steps()).toEqual([...steps, ['message', 'Mended.']]);
  saveRoot([{ format: 'new' }]);
  expect((await reader.steps()).slice(0, 2)).toEqual([['skipped'], ['prompt', '修一下构建']]);
});

test("a subagent's store is left out", async () => {
  const reader = readerOf('cursor');
  terminalStore(reader)([{ role: 'user', content: query('count') }], { subagentInfo: { parentAgentId: 'zero' } });
  expect(await reader.steps()).toEqual([]);
});

test('garbage at the end of a root loses no message before it', async () => {
  const reader = readerOf('cursor');
  const saveRoot = terminalStore(reader);
  await holdsSlowly(20, fc.uint8Array({ maxLength: 200, size: 'max' }), async (garbage) => {
    saveRoot([{ role: 'user', content: query('build') }], {}, garbage);
    expect((await reader.steps())[0]).toEqual(['prompt', 'build']);
  });
});

test.runIf(process.platform === 'linux')(
  "the editor's database gives bubbles in the chat's order, and its folder",
  async () => {
    const { reader, cwd } = withTranscript();
    const user = join(reader.home, '.config/Cursor/User');
    function store(folder, table) {
      const database = liveDatabase(join(user, folder, 'state.vscdb'));
      database.exec(`CREATE TABLE ${table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)`);
      return (key, value) => database.run(`INSERT INTO ${table} VALUES (?, ?)`, [key, JSON.stringify(value)]);
    }
    const save = store('globalStorage', 'cursorDiskKV');
    const tool = (name, params, result, status = 'completed') => ({
      type: 2,
      toolFormerData: { name, status, params: JSON.stringify(params), result: JSON.stringify(result) },
    });
    const bubbles = {
      z: { type: 1, text: 'build' },
      y: tool('run_terminal_command_v2', { command: 'make' }, { output: 'no rule', exitCode: 2 }),
      x: tool('run_terminal_command_v2', { command: 'rm -r .' }, { rejected: true }),
      w: tool('read_file_v2', { targetFile: 'Makefile' }),
      v: tool('edit_file_v2', { relativeWorkspacePath: 'skipped.py' }, {}, 'cancelled'),
      u: tool('edit_file_v2', { relativeWorkspacePath: 'Makefile' }),
      t: { type: 2, text: 'Mended.' },
    };
    for (const [id, bubble] of Object.entries(bubbles)) save(`bubbleId:one:${id}`, bubble);
    const chat = {
      name: 'Build',
      fullConversationHeadersOnly: [...Object.keys(bubbles), 'lost'].map((bubbleId) => ({ bubbleId })),
    };
    save('composerData:one', chat);
    save('composerData:two', { conversation: [{ type: 1, text: 'count the zebras' }] });
    expect(await reader.steps()).toEqual([
      ['prompt', 'build'],
      ['command', 'make', 2, 'no rule'],
      ['read', 'Makefile'],
      ['edit', 'Makefile'],
      ['message', 'Mended.'],
      ['skipped'],
    ]);
    expect(settingIn(await reader.events())).toMatchObject({ cwd, title: 'Build' });

    store('workspaceStorage/5d41', 'ItemTable')('composer.composerData', { allComposers: [{ composerId: 'one' }] });
    write(join(user, 'workspaceStorage/5d41/workspace.json'), { folder: pathToFileURL('/work/商店').href });
    expect(settingIn(await reader.events()).cwd).toBe('/work/商店');
    const [{ stamp }] = await reader.list();
    save('composerData:one', { ...chat, workspaceIdentifier: { uri: { fsPath: '/work/shop' } } });
    expect((await reader.list())[0].stamp).not.toBe(stamp);
    expect(settingIn(await reader.events()).cwd).toBe('/work/shop');
  },
);
