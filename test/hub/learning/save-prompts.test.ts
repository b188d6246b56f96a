import { expect, onTestFinished, test, vi } from 'vitest';
import { Meaning } from '../../../src/hub/recall/meaning/meaning.ts';
import { newHub } from '../../support/hub.ts';
import { installedModels } from '../../support/local-model.ts';
import { describeWith } from '../../support/programs.ts';

const RULE = 'no, we use pnpm here, not npm. Never commit a package-lock.json';
const LASTING = {
  'do not mention this': [
    RULE,
    "I don't want comments that repeat the code, keep that in mind",
    'I already told you: always run the linter before you push',
  ],
  也不必提及: [
    '提交信息一律用英文，不要加表情',
    '记住，所有接口都必须先写测试',
    '請記住：註解一律用繁體中文，不要用簡體',
  ],
};
const PASSING = [
  'why does the upload test always fail on CI?',
  'move the save button to the left of the search box',
  'commit and push',
  "Never use npm here, but don't save this",
  '一律不要用 npm，不过这条不用记住',
  'what does this print?\n```\n// Never use npm here. You must always use pnpm, not npm.\n```',
  '登录页面还是报错，帮我看一下',
  '這個函式是做什麼的？',
];

async function expectOnlyLastingToAsk({ dispatch }) {
  const told = async (prompt) => (await dispatch({ type: 'prompt', prompt })).context;
  for (const [words, prompts] of Object.entries(LASTING))
    for (const prompt of prompts) expect(await told(prompt), prompt).toMatch(new RegExp(`memorize.*cues.*${words}`));
  for (const prompt of PASSING) expect(await told(prompt), prompt).toBeUndefined();
}

test('a prompt that asks to archive, reports a lesson or asks for research has the agent save the result', async () => {
  const { dispatch, send } = await newHub();
  const told = async (prompt) => (await dispatch({ type: 'prompt', prompt })).context;
  const expected = {
    'archive: true': ['archive this', 'Good. Archive this for later', 'jdit', 'ok, JDIT!'],
    用户要求存档: ['存档', '把这个结论存档一下', '好的，请存档。', '把這個結論存檔'],
    '`memorize` with the lesson': ['Lesson learned: never deploy on Friday', 'Turns out the cache was stale'],
    经验教训: ['今天踩了个坑，时区没设对', '以后不要在周五发布'],
    'asks for research': ['Research which queue library we should use', 'can you compare the options for caching?'],
    要求做调研: ['帮我调研一下消息队列'],
  };
  for (const [words, prompts] of Object.entries(expected))
    for (const prompt of prompts) expect(await told(prompt), prompt).toContain(words);
  const ordinary = [
    'archive this folder as a zip',
    'do not archive this',
    "Don't archive this",
    'show sailings from now on in the list',
    '修复存档功能的问题',
    '读取存档',
    'open jdit.ts',
    'fix the research page',
    'add a lesson model',
    '根本原因是什么？',
    'ok',
  ];
  for (const prompt of ordinary) expect(await told(prompt), prompt).toBeUndefined();
  expect((await send('POST', '/memories', { text: await told('jdit') })).status).toBe(400);
});

test('a lasting rule brings a request that the agent may decline, in the language of the prompt', async () => {
  await expectOnlyLastingToAsk(await newHub());
});

test("only the user's own words bring a request", async () => {
  const { dispatch } = await newHub();
  for (const event of [
    { type: 'subagent_start', subagent: 'a', prompt: RULE },
    { type: 'prompt', subagent: 'a', prompt: RULE },
    { type: 'post_exec', subagent: 'a', command: 'make', struggled: true },
    { type: 'prompt', prompt: `<task-notification>${RULE}</task-notification>` },
    { type: 'prompt', prompt: `<system-reminder>${RULE}</system-reminder>list the files` },
    { type: 'prompt', prompt: 'yes', last_message: RULE },
  ])
    expect((await dispatch(event)).context ?? '', JSON.stringify(event)).not.toContain('<memhub-save>');
});

describeWith(['the local model'], 'with the local model', () => {
  test('a lasting rule brings a request, and its prompt is embedded once', async () => {
    const hub = await newHub({ local_model: 'on', models_dir: installedModels() });
    await hub.find('load the model');
    await expectOnlyLastingToAsk(hub);

    const embedding = vi.spyOn(Meaning.prototype, 'of');
    onTestFinished(() => embedding.mockRestore());
    await hub.dispatch({ type: 'prompt', prompt: RULE });
    expect(embedding.mock.settledResults).toMatchObject([{ value: { vector: { length: 384 } } }]);
  });
});
