import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { transcripts } from '../../../src/agents/hosts/claude/sessions.ts';
import { turnsOf } from '../../../src/agents/transcripts/turns.ts';
import { SessionDraft } from '../../../src/protocol/history.ts';
import { assistant, edit, linesOf, shell, tool, user } from '../../support/claude-records.mjs';
import { write } from '../../support/scratch-user.mjs';

const hostFolder = mkdtempSync(join(tmpdir(), 'mh-'));
afterAll(() => rmSync(hostFolder, { recursive: true }));
const TOKEN = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'}`;

async function turnsIn(text) {
  write(join(hostFolder, 'projects/shop/one.jsonl'), text);
  const [transcript] = await transcripts.list({ hostFolder });
  const options = { defaultTime: new Date().toISOString(), isOffLimits: () => false };
  const turns = [];
  for await (const turn of turnsOf(transcript.read(), options)) turns.push(turn);
  return turns;
}
const textOf = (records) => linesOf(records, { cwd: '/code/shop' });
const entriesIn = async (text) => (await turnsIn(text)).flatMap(({ entries }) => entries);
const keptOf = async (...records) => (await entriesIn(textOf(records))).map(({ kind, text }) => `${kind}: ${text}`);
const fixesOf = async (...records) =>
  (await entriesIn(textOf([user('go'), ...records]))).filter(({ kind }) => kind === 'fixed');
const remediesOf = async (...records) => (await fixesOf(...records)).map(({ remedy }) => remedy);

test("what the user typed is kept, and none of the host's own messages", async () => {
  expect(
    await keptOf(
      user(
        '<command-name>/clear</command-name>\n<command-message>clear</command-message>\n<command-args></command-args>',
      ),
      user('<local-command-stdout>Cleared</local-command-stdout>'),
      user(
        '<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>the cart</command-args>',
      ),
      user('Base directory for this skill: /x', { isMeta: true }),
      assistant('The cart rounds twice.'),
      user('<system_instruction>You work in a workspace.</system_instruction>\n\n把缓存删掉'),
      assistant('API Error: 529', '<synthetic>'),
      user('[Request interrupted by user]'),
      user('<task-notification><status>completed</status></task-notification>'),
      user('What came before', { isCompactSummary: true }),
      user('A task for a subagent', { isSidechain: true }),
      { type: 'attachment', attachment: { type: 'queued_command', prompt: 'and the index too' } },
      tool('AskUserQuestion', {}, '', { answers: { 'Which cache?': 'Redis' } }),
      tool(
        'Edit',
        { file_path: 'a' },
        "The user doesn't want to proceed. To tell you how to proceed, the user said:\nnot that file",
        { is_error: true },
      ),
    ),
  ).toEqual([
    'asked: /review the cart',
    'concluded: The cart rounds twice.',
    'asked: 把缓存删掉',
    'asked: and the index too',
    'asked: Which cache? → Redis',
    'asked: not that file',
  ]);
});

test('a plan is kept once, and narration only if it says something', async () => {
  const plan = '# Refunds\n\nStore each event id.';
  expect(
    await keptOf(
      user('plan it'),
      ...['Let me read the file.', '现在看看测试。', 'Let me retry, because the port was taken.'].map((text) =>
        assistant(text),
      ),
      tool('ExitPlanMode', { plan: '# Refunds\n\nA first idea.' }),
      tool('ExitPlanMode', { plan }),
      user(
        `Implement the following plan:\n\n${plan}\n\nIf you need specific details from before exiting plan mode, read x`,
      ),
      assistant('Now add the column to `refunds`:'),
      shell('make'),
    ),
  ).toEqual([
    'asked: plan it',
    'said: Let me retry, because the port was taken.',
    `planned: ${plan}`,
    'said: Now add the column to `refunds`:',
  ]);
});

test("private text, secrets and memhub's own blocks are gone, wherever a long text is clipped", async () => {
  const around = (text, at) => `${'word '.repeat(at / 5)}${text} ${'rest '.repeat(3000)}`;
  const kept = await entriesIn(
    textOf([
      user(around(TOKEN, 2980)),
      user(around(`<private>${'salary '.repeat(4000)}</private>`, 100)),
      user('see <recall phase="prompt">0.90 | a://b | injected</recall> this'),
      shell(`deploy --token ${TOKEN}`, `Error: ${'x '.repeat(135)}${TOKEN} was refused`, 1),
      shell(`deploy --token ${TOKEN} --force`),
    ]),
  );
  expect(kept.map(({ kind }) => kind)).toEqual(['asked', 'asked', 'asked', 'fixed']);
  expect(kept[0].text.length).toBeLessThanOrEqual(6000);
  expect(JSON.stringify(kept)).not.toMatch(/ghp_|salary|injected/);
  expect(await keptOf(user('<memhub-learn>Draw lessons'), assistant('[]'), user('again'))).toEqual([]);
});

test('a failure is kept with the edits, the command or the steps that ended it', async () => {
  expect(
    await fixesOf(
      shell('npm test src/cart.test.ts 2>&1 | tail -20', 'TypeError: total is not a function\n1 failed'),
      assistant('Let me look. The problem is that `total` became a getter.'),
      edit('/code/shop/src/cart.ts'),
      shell('npm test | tail -3', '1 failed'),
      shell('cd /code/shop && npm test', '12 passed'),
    ),
  ).toEqual([
    {
      kind: 'fixed',
      command: 'npm test src/cart.test.ts',
      error: expect.stringContaining('TypeError: total is not a function'),
      remedy: 'It passed after edits to src/cart.ts. The agent said: The problem is that `total` became a getter.',
    },
  ]);
  expect(
    await remediesOf(shell('git add app/[id].ts', 'zsh: no matches found', 1), shell("git add 'app/[id].ts'")),
  ).toEqual(["`git add 'app/[id].ts'` worked instead."]);
  expect(
    await remediesOf(
      shell('make', 'Error: connection refused', 2),
      shell('ls'),
      shell('docker compose up -d'),
      shell('make'),
    ),
  ).toEqual(['It passed after `docker compose up -d`.']);
});

test('no fix is claimed without proof', async () => {
  const failing = shell('npm test', 'FAIL cart.test.ts\nAssertionError: expected 1 to be 2', 1);
  for (const after of [
    [shell('npm test other.test.ts')],
    [shell('npm test | grep passed', '3 passed')],
    [tool('Bash', { command: 'npm test', run_in_background: true })],
    [user('something else'), shell('npm test')],
    [assistant('It fails as expected.'), edit('/code/shop/a.ts'), shell('npm test')],
  ])
    expect(await fixesOf(failing, ...after)).toEqual([]);
});

test('a BOM, CRLF and blank lines change nothing, and damaged records are counted', async () => {
  const text = textOf([user('why is it slow?'), assistant('An index was missing.')]);
  expect(await entriesIn(`\uFEFF${text.replaceAll('\n', '\r\n\r\n')}`)).toEqual(await entriesIn(text));
  const [, turn] = await turnsIn(`${text}{"type":"novelty"}\n[1]\n{"type":"user","mess`);
  expect([turn.skipped, turn.entries.length]).toEqual([3, 2]);
});

test('records of any shape give turns that the hub accepts', async () => {
  const any = fc.jsonValue({ maxDepth: 1 });
  const oneOf = (...values) => fc.oneof(fc.constantFrom(...values), fc.constantFrom(...values), any);
  const block = fc.record({
    type: oneOf('text', 'tool_use', 'tool_result'),
    name: oneOf('Bash', 'Edit', 'ExitPlanMode', 'AskUserQuestion'),
    id: fc.constant('a'),
    tool_use_id: fc.constant('a'),
    text: any,
    content: oneOf('Exit code 1\nError: x'),
    is_error: fc.boolean(),
    input: fc.oneof(any, fc.record({ command: any, file_path: any, plan: any })),
  });
  const message = fc.oneof(any, fc.record({ content: fc.oneof(any, fc.array(block, { maxLength: 3 })) }));
  const record = fc.record({ type: oneOf('user', 'assistant'), message, timestamp: oneOf('+275760-09-13'), cwd: any });
  const check = async (records) => void SessionDraft.shape.turns.parse(await turnsIn(linesOf(records)));
  await fc.assert(fc.asyncProperty(fc.array(record), check), { seed: 1, numRuns: 60 });
});
