// Recall by meaning, with the real model.
import { expect, test } from 'vitest';
import { Meaning } from '../../../src/hub/recall/meaning/meaning.ts';
import { MODEL_FILES } from '../../../src/system/model-files.ts';
import { newHub } from '../../support/hub.ts';
import { damage, emptyModels, installedModels, linkModel, withModel } from '../../support/local-model.ts';
import { describeWith } from '../../support/programs.ts';
import { callerOf } from '../../support/team.ts';
import { eventually, newUser } from '../../support/user.ts';

const NOTES = {
  'note://photos': 'Uploaded pictures are shrunk to 800 pixels before they are stored.',
  'note://flags': 'Feature flags live in LaunchDarkly; never hard-code them.',
  'note://replicas': 'Replicas lag by up to 5 seconds, so read your own writes from the primary.',
  'note://port': 'The staging database listens on port 6543.',
  'note://holiday': 'Nobody may ship a release on Friday afternoon or before a public holiday.',
};
const IN_CHINESE = '周五下午或者节假日前可以发版吗？';
const urisOf = (hits) => hits.map(({ uri }) => uri);

/** One call stops after a few seconds, which on a busy machine may be too few. */
async function embedAll({ call }) {
  let share;
  do share = await call('POST', '/backfill', {});
  while (share.remaining > 0 && !share.problem);
}

async function hubWithNotes(models_dir = installedModels()) {
  const hub = await newHub({ local_model: 'on', models_dir });
  for (const [uri, text] of Object.entries(NOTES)) await hub.save(text, { uri });
  await embedAll(hub);
  const recalled = async (prompt, fields) => (await hub.call('POST', '/recall', { prompt, ...fields })).injected;
  return { ...hub, recalled };
}

describeWith(['the local model'], 'with the local model', () => {
  test('recall, search and query find a note in other words or another language, and nothing for nonsense', async () => {
    const { call, find, recalled } = await hubWithNotes();
    expect(await recalled(IN_CHINESE)).toEqual(['note://holiday']);
    expect(urisOf(await find('thumbnail resizing'))[0]).toBe('note://photos');
    expect(urisOf((await call('POST', '/query', { question: IN_CHINESE })).sources)).toEqual(['note://holiday']);
    expect((await call('POST', '/search', { query: 'thumbnail', hybrid: true })).hybrid).toBe('embeddings');

    expect(await find('zebra')).toEqual([]);
    expect((await call('POST', '/query', { question: 'Which port does production Redis use?' })).sources).toEqual([]);
    for (const prompt of ['add a dark mode toggle', 'follow the steps above', 'continue', 'looks good, thanks', '继续'])
      expect([prompt, await recalled(prompt)]).toEqual([prompt, []]);
  });

  test('a new note is found by words at once, and by meaning soon after; a cue has a vector too', async () => {
    const { save, find } = await hubWithNotes();
    await save('Run make seed first.', { uri: 'note://seed', cues: ['the local site shows no products'] });
    expect(urisOf(await find('make seed'))[0]).toBe('note://seed');
    await eventually(async () => expect(urisOf(await find('本地商城页面是空的，没有商品'))[0]).toBe('note://seed'));
  });

  test('vectors obey scope, edits, forgetting and purging', async () => {
    const { actor, call, save, find } = await hubWithNotes();
    const isFound = async (fields) => {
      await embedAll({ call });
      return urisOf(await find('小猫每天吃几顿饭', fields)).includes('note://cat');
    };
    const [text, place] = ['The office kitten is fed three times a day.', { repo: 'example.com/shop' }];
    const { id } = await save(text, { uri: 'note://cat', ...place });
    expect([
      await isFound(place),
      await isFound({ repo: 'example.com/blog' }),
      await isFound({ ...place, tags: ['x'] }),
    ]).toEqual([true, false, false]);
    await save('Invoices are numbered per tenant.', { uri: 'note://cat', ...place });
    expect(await isFound(place)).toBe(false);
    await save(text, { uri: 'note://cat', ...place });
    expect(await isFound(place)).toBe(true);
    await call('DELETE', `/memories/${id}?purge=true`);
    expect(await isFound(place)).toBe(false);
    expect(await actor.db.selectFrom('passage_vectors').select('seq').execute()).toHaveLength(
      Object.keys(NOTES).length,
    );
  });

  test("the hub that a command starts uses the model, and one user's vectors are not another's", async () => {
    const user = newUser({ env: withModel() });
    const { uri } = await user.json(['memorize', '--scope', 'global', NOTES['note://holiday']]);
    expect(await user.json(['backfill'])).toMatchObject({ remaining: 0, has_model: true });
    expect((await user.run(['recall', IN_CHINESE])).stdout).toMatch(
      /injected \(.*similarity 0\.\d+; \d+% likely to fit/,
    );
    expect((await user.json(['recall', IN_CHINESE], { env: { MEMHUB_RECALL_THRESHOLD: '1' } })).injected).toEqual([]);

    const { url, call, find } = await user.api();
    await call('POST', '/users', { name: 'other' });
    const other = callerOf(url, (await call('POST', '/keys', { user: 'other' })).api_key);
    expect([urisOf(await find(IN_CHINESE)), await other.finds(IN_CHINESE)]).toEqual([[uri], []]);
  });

  test('a model that is late leaves a prompt to its words, and is counted', async () => {
    const { actor } = await newHub();
    const meaning = new Meaning(
      { db: actor.db, urgentDb: actor.db },
      async () => ({ embed: () => new Promise(() => {}) }),
      () => {},
      () => {},
    );
    expect(await meaning.of('a prompt', 'hook')).toBeUndefined();
    expect(await meaning.status()).toMatchObject({ in_use: true, prompts: 1, late: 1 });
  });

  test('a missing or damaged model leaves recall to words, and one that appears is used', async () => {
    const folder = emptyModels();
    const { find, recalled } = await hubWithNotes(folder);
    const byWords = async () =>
      expect(await recalled('which port is the staging database on?')).toEqual(['note://port']);
    await byWords();
    linkModel(folder);
    await eventually(async () => expect(urisOf(await find('thumbnail resizing'))[0]).toBe('note://photos'));
    damage(folder, MODEL_FILES[0], (bytes) => bytes.subarray(0, 100));
    await byWords();
  });
});

test("the words of a search that led to a memory help that user's recall, and no other's", async () => {
  const { url, call, save, find } = await newUser().api();
  await call('POST', '/knowledge-bases', { name: 'team', visibility: 'team' });
  await call('POST', '/users', { name: 'other' });
  const other = callerOf(url, (await call('POST', '/keys', { user: 'other' })).api_key);
  const { id, uri } = await save('Set NODE_OPTIONS=--openssl-legacy-provider for webpack.', { kb: 'team' });
  const recalled = async (caller) =>
    (await caller('POST', '/recall', { prompt: 'digital envelope routines unsupported' })).injected;

  await find('webpack digital envelope routines unsupported');
  expect(await recalled(call)).toEqual([]);
  await call('GET', `/memories/${id}`);
  expect([await recalled(call), await recalled(other.call)]).toEqual([[uri], []]);
  await call('DELETE', '/recalls');
  expect(await recalled(call)).toEqual([]);
});
