import { describe, expect, test } from 'vitest';
import { viewFor } from '../../../src/hub/memory/scopes.ts';
import { judge } from '../../../src/hub/recall/gate.ts';
import { fuseWith, retrieve } from '../../../src/hub/recall/pipeline.ts';
import { matchesLookup, topCandidates } from '../../../src/hub/recall/retrievers/retriever.ts';
import { newHub } from '../../support/hub.ts';

/** Finds every passage that the lookup allows, newest first. */
const newestFirst = {
  weight: 1,
  async retrieve(actor, lookup) {
    const passages = await actor.db
      .selectFrom('passages')
      .select(['id as passage_id', 'memory_id', 'id as score'])
      .where(matchesLookup(lookup))
      .execute();
    return topCandidates(actor, lookup, passages);
  },
};

test("another retriever's candidates are fused in, obey scope and corpus, and carry features", async () => {
  const { actor, save } = await newHub();
  await save('The mascot is an otter', { uri: 'note://otter' });
  await save('Refund webhooks need an idempotency key', { uri: 'note://refunds' });
  await save('Refund webhooks are signed', { uri: 'note://elsewhere', repo: 'example.com/other' });
  await save('# Refund webhooks\n\nThey are retried.', { uri: 'doc://manual', format: 'markdown' });
  const lookup = { text: 'refund webhooks', view: await viewFor(actor, {}), corpus: 'notes', limit: 5 };

  const byWords = await retrieve(actor, lookup);
  const fused = await fuseWith(newestFirst, actor, lookup, byWords);

  expect(byWords.map(({ memory }) => memory.uri)).toEqual(['note://refunds']);
  expect(fused).toMatchObject([
    { memory: { uri: 'note://refunds' }, score: 1, features: { corpus: 'notes', coverage: 1 } },
    { memory: { uri: 'note://otter' }, features: { corpus: 'notes', coverage: 0, evidence: 0 } },
  ]);
});

test('search, recall and answers rank alike', async () => {
  const { call, save, find } = await newHub();
  await save('Refund webhooks need an idempotency key', { uri: 'note://best' });
  await save('A refund takes five days to reach the card', { uri: 'note://second' });
  const question = 'do refund webhooks need an idempotency key?';
  const scoresOf = (hits) => hits.map(({ uri, score }) => [uri, score]);

  const searched = scoresOf(await find(question));

  expect(searched.map(([uri]) => uri)).toEqual(['note://best', 'note://second']);
  expect(scoresOf((await call('POST', '/recall', { prompt: question })).results)).toEqual(searched);
  expect((await call('POST', '/query', { question })).sources).toMatchObject([{ uri: 'note://best' }]);
});

describe('the gate', () => {
  test('asks more of a passage among many, where a match is more often by chance', async () => {
    const { actor, save } = await newHub();
    await save('# Refund webhooks\n\nThey are retried.', { format: 'markdown' });
    const [{ features }] = await retrieve(actor, { text: 'refund webhooks', view: await viewFor(actor, {}), limit: 1 });
    const neededAmong = (visiblePassages) => judge([{ ...features, visiblePassages }], 0.25)[0].needed;
    expect([1, 300, 900, 3600, 100_000].map(neededAmong)).toEqual([0.25, 0.25, 0.5, 0.8, 0.8]);
  });

  const PROMPT = 'do refund webhooks need an idempotency key?';
  const verdictsOf = async ({ call }, fields) =>
    (await call('POST', '/recall', { prompt: PROMPT, ...fields })).results.map(({ verdict }) => verdict);
  const [IN, OUT, WEAK] = ['injected', 'outranked', 'weak_match'];

  test.each([
    [2, 2, [IN, IN, IN, OUT]],
    [0, 3, [IN, IN, OUT]],
  ])('gives documents the places that %i notes leave, and two at most', async (notes, documents, verdicts) => {
    const hub = await newHub();
    for (let n = 0; n < notes + documents; n++)
      await hub.save(`Refund webhooks need an idempotency key in ${['Adyen', 'Stripe', 'Klarna', 'Mollie'][n]}`, {
        format: n < notes ? undefined : 'markdown',
      });
    expect(await verdictsOf(hub)).toEqual(verdicts);
  });

  test('asks more of a document that covers little than of such a note', async () => {
    const hub = await newHub();
    await hub.save('Webhooks are signed');
    await hub.save('Webhooks are retried', { format: 'markdown' });
    const [note, document] = (await hub.call('POST', '/recall', { prompt: PROMPT })).results;
    expect(document.needed).toBeGreaterThan(2 * note.needed);
  });

  test("counts down-votes but not up-votes, and takes the user's threshold", async () => {
    const hub = await newHub();
    const { id } = await hub.save('Refund webhooks are signed');
    const probability = async () => (await hub.call('POST', '/recall', { prompt: PROMPT })).results[0].evidence;
    const before = await probability();
    expect(await verdictsOf(hub, { threshold: before - 0.01 })).toEqual([IN]);
    expect(await verdictsOf(hub, { threshold: before + 0.01 })).toEqual([WEAK]);
    await hub.call('POST', '/feedback', { ref: id, signal: 'positive' });
    expect(await probability()).toBe(before);
    for (const signal of ['negative', 'negative']) await hub.call('POST', '/feedback', { ref: id, signal });
    expect(await probability()).toBeLessThan(before);
  });
});
