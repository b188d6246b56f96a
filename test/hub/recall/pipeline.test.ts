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
  const note = (features) => ({
    corpus: 'notes',
    relevance: 0.8,
    evidence: 3,
    coverage: 1,
    usageWeight: 1,
    lead: 1,
    intent: 'statement',
    queryWeight: 3,
    subjectTerms: 2,
    unmatchedTechnicalTerms: 0,
    visiblePassages: 40,
    ...features,
  });
  const document = (features) => note({ corpus: 'documents', ...features });
  const [IN, OUT, WEAK] = ['injected', 'outranked', 'weak_match'];

  test.each([
    ['gives documents the places that notes leave', [note(), note(), document(), document()], [IN, IN, IN, OUT]],
    ['injects two documents at most', [document(), document(), document()], [IN, IN, OUT]],
    ['drops a candidate far behind a better one', [note(), note({ evidence: 1 })], [IN, OUT]],
    ['compares documents only with documents', [note({ evidence: 9 }), document()], [IN, IN]],
    ['asks more of a document that covers little', [document({ evidence: 1, coverage: 0.2 })], [WEAK]],
    ['asks no more of such a note', [note({ evidence: 1, coverage: 0.2 })], [IN]],
    ['counts down-votes', [note({ evidence: 1, usageWeight: 0.55 })], [WEAK]],
    ['does not count up-votes', [note({ evidence: 0.6, usageWeight: 1.45 })], [WEAK]],
  ])('%s', (_, candidates, verdicts) => {
    expect(judge(candidates).map(({ verdict }) => verdict)).toEqual(verdicts);
  });
});
