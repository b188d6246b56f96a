import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyseMemory } from '../../../src/hub/text/analyser.ts';
import { type Scored, scorePool } from '../../../src/hub/recall/candidates.ts';
import { matchedWordsOf } from '../../../src/hub/recall/features/term-matches.ts';
import { judge } from '../../../src/hub/recall/gate.ts';
import { type CorpusStats, type Query, prepareQuery } from '../../../src/hub/recall/query/query.ts';
import { rank } from '../../../src/hub/recall/features/relevance.ts';
import { snippetOf } from '../../../src/hub/recall/snippet.ts';
import { runToEnd } from '../../../src/protocol/steps.ts';

type Note = string | { text: string; title?: string; tags?: string[]; created_at?: string };

interface Outcome {
  query: Query;
  ranked: Scored[];
  found: string[];
  verdicts: string[];
  injected: string[];
  lookUps: string[][];
}

async function ask(prompt: string, notes: Note[], outOfView: string[] = []): Promise<Outcome> {
  const passages = [...notes, ...outOfView].map((note, id) => {
    const memory = {
      title: '',
      tags: [],
      created_at: '2024-01-01',
      ...(typeof note === 'string' ? { text: note } : note),
    };
    const passage = runToEnd(analyseMemory(memory))[0]!;
    return { id, ...memory, ...passage, held: new Set(`${passage.title_terms} ${passage.terms}`.split(/\s/)) };
  });
  const lookUps: string[][] = [];
  const corpus: CorpusStats = {
    passages: passages.length,
    averageLength: passages.reduce((sum, { length }) => sum + length, 0) / passages.length,
    frequencies: async (terms) => {
      lookUps.push(terms);
      return new Map(terms.map((term) => [term, passages.filter(({ held }) => held.has(term)).length]));
    },
  };
  const query = await prepareQuery(prompt, corpus);
  const candidates = passages
    .slice(0, notes.length)
    .filter(({ held }) => query.variants.some(({ term }) => held.has(term)));
  const pool = rank(query, candidates);
  const ranked = scorePool(query, 'notes', { byWords: pool, pool }).sort((a, b) => b.score - a.score);
  const found = ranked.map(({ passage }) => passage.text);
  const verdicts = judge(ranked.map(({ features }) => features)).map(({ verdict }) => verdict);
  return { query, ranked, found, verdicts, injected: found.filter((_, at) => verdicts[at] === 'injected'), lookUps };
}

const OTHERS = ['Invoices are numbered per tenant', 'The mascot is an otter', '周会改到星期三'];

describe('search', () => {
  test.each([
    ['退款', '订单服务的退款接口必须带幂等键'],
    ['幂', '订单服务的退款接口必须带幂等键'],
    ['nginx', '部署前先跑pnpm构建再重启nginx'],
    ['pre-commit', 'Install the pre-commit hooks'],
    ['src/api/user.ts', 'Validation lives in src/api/user.ts.'],
    ['C++', 'The codec is in C++17'],
    ['C#', 'The launcher is C#.'],
    ["can't", "Workers can't reach the vault"],
    ['été', "Fermé pendant l'été"],
    ['СЕРВЕР', 'Перезапусти сервер'],
    ['time zone', 'Store the timezone'],
    ['k8s', 'It runs on Kubernetes'],
    ['数据库', 'The database is shared'],
    ['kafka', 'The queue keeps a week'],
    ['镜像', 'Push the image'],
    ['图片', 'Crop the image'],
    ['migartion', 'Squash old migrations'],
    ['kuberentes', 'It runs on Kubernetes'],
  ])('%s finds "%s"', async (prompt, note) => {
    expect((await ask(prompt, [...OTHERS, note])).found).toEqual([note]);
  });

  test('finds a tag', async () => {
    expect((await ask('billing', [{ text: 'Round half up', tags: ['billing'] }])).found).toHaveLength(1);
  });

  test('does not correct a real word', async () => {
    expect((await ask('stable', ['Drop the table', 'A staple'])).found).toEqual([]);
  });

  test.each(['', 'what is it', '"*( -'])('finds nothing for "%s"', async (prompt) => {
    expect((await ask(prompt, OTHERS)).query.variants).toEqual([]);
  });

  test('asks the store about a bounded number of terms', async () => {
    const words = fc.sample(fc.stringMatching(/^[a-z]{8,19}$/), { seed: 1, numRuns: 500 });
    const { lookUps } = await ask(words.join(' '), OTHERS);
    expect(lookUps.length).toBeLessThanOrEqual(2);
    expect(lookUps.flat().length).toBeLessThan(600);
  });

  test('any text gives scores between 0 and 1', async () => {
    const property = fc.asyncProperty(fc.string({ unit: 'grapheme' }), async (text) => {
      for (const { score } of (await ask(text, [text, ...OTHERS])).ranked) expect(score > 0 && score < 1).toBe(true);
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('ranking', () => {
  test.each<[string, string, Note, Note]>([
    ['the word to a synonym', 'postgres', 'Use psql', 'Use postgres'],
    ['a synonym to a related term', 'database', 'Use sqlite', 'Use db'],
    ['a phrase', 'refund webhook', 'refund otter mascot webhook', 'otter mascot refund webhook'],
    ['the title', 'otter', { title: 'Mascot', text: 'otter' }, { title: 'Otter', text: 'mascot' }],
    ['the named day', 'outage on 3 May 2024', 'Outage one', { text: 'Outage two', created_at: '2024-05-04' }],
    ['the named month', '5月的故障', '故障一', { text: '故障二', created_at: '2024-05-20' }],
  ])('prefers %s', async (_, prompt, worse, better) => {
    const { found } = await ask(prompt, [worse, better]);
    expect(found).toEqual([better, worse].map((note) => (typeof note === 'string' ? note : note.text)));
  });

  test('keeps ties in order and names the words as typed', async () => {
    const { found, ranked } = await ask('Refunding Webhooks', ['refund webhook y', 'refund webhook x']);
    expect(found).toEqual(['refund webhook y', 'refund webhook x']);
    expect(matchedWordsOf(ranked[0]!.matches)).toEqual(['Refunding', 'Webhooks']);
  });
});

describe('the gate', () => {
  test.each([
    ['staging DB is on port 6543', 'which port is staging DB on?'],
    ['Refund webhooks need an idempotency key', 'how should I handle refund webhooks?'],
    ['Deploy with make ship, never by hand', 'How do we deploy?'],
    ['Use pnpm, not npm, in this repo', 'should I use npm or pnpm here?'],
    ['Run tests with make check', 'how do I run the tests?'],
    ['订单服务的退款接口必须带幂等键', '退款接口要注意什么'],
  ])('brings back a first memory: %s', async (note, prompt) => {
    expect((await ask(prompt, [note])).injected).toEqual([note]);
  });

  test.each([1, 50, 10_000])('is silent on chatter in a store of %i', async (size) => {
    const filler = Array.from({ length: size - 1 }, (_, index) => `Tenant t${index} has its own schema`);
    const notes = ['Thanks to the fix, tests continue to look good. 可以继续修改代码', ...filler];
    for (const prompt of ['continue', 'fix the tests', 'looks good, thanks', '继续']) {
      expect((await ask(prompt, notes)).injected).toEqual([]);
    }
  });

  test('ignores weak matches scattered through a paste, but not the request after it', async () => {
    const note = 'The refund worker reads the request status, then sets a response header and a message type';
    const log = ['request', 'status', 'response', 'header', 'message', 'type']
      .flatMap((word, line) => [word, ...Array.from({ length: 30 }, (_, index) => `f${line}x${index}`)])
      .join(' ');
    expect((await ask(log, [note, ...OTHERS])).injected).toEqual([]);
    expect((await ask(`${log}\nis this the refund worker?`, [note, ...OTHERS])).injected).toEqual([note]);
  });

  test('is not put off by memories that are out of view', async () => {
    const notes = ['Migrations must be reversible', ...OTHERS];
    const elsewhere = Array.from(
      { length: 5000 },
      (_, index) => `Tenant t${index} needs a ${index % 9 || 'migration'}`,
    );
    expect((await ask('write the migration', notes, elsewhere)).injected).toEqual([notes[0]]);
  });

  test('is less sure when the word comes late and in passing', async () => {
    const rest = 'Invoices get numbers per tenant, without gaps, as auditors in several countries demand sequences';
    const [early, late] = [`Tooltips: ${rest}`, `${rest}, ${rest}, ${rest}: tooltips`];
    expect((await ask('add tooltips', [early, ...OTHERS])).injected).toEqual([early]);
    const scoreOf = async (note) => (await ask('add tooltips', [note, ...OTHERS])).ranked[0].score;
    expect(await scoreOf(late)).toBeLessThan(0.75 * (await scoreOf(early)));
  });

  test('is less sure when the prompt is about other things too', async () => {
    const scoreFor = async (prompt) => (await ask(prompt, OTHERS)).ranked[0].score;
    expect(await scoreFor('change the mascot font and animation')).toBeLessThan(await scoreFor('change the mascot'));
  });

  test.each([
    ['add a dark mode toggle', 'Feature flags live in LaunchDarkly; never hard-code them'],
    ['write a script to resize the photos', 'All new code is TypeScript, in strict mode'],
    ['follow the steps above', 'Replicas lag by up to 5 seconds, so read your own writes from the primary'],
    ['do everything except the footer', 'Errors are reported to Sentry'],
  ])('is not misled by a piece of a name, or by another sense: %s', async (prompt, note) => {
    for (const notes of [[note], [note, ...OTHERS]]) expect((await ask(prompt, notes)).injected).toEqual([]);
  });

  test.each(['orders', 'orders.customer_id', 'orders(customer_id)', 'public.orders'])(
    'brings the same note for an index on %s',
    async (target) => {
      const note = 'An index on orders must be created CONCURRENTLY, or checkout is locked for minutes';
      expect((await ask(`add an index on ${target}`, [note, ...OTHERS])).injected).toEqual([note]);
    },
  );

  test('injects three at most', async () => {
    const notes = [...'wxyz'].map((letter) => `Refund webhooks ${letter}`);
    const { verdicts } = await ask('fix refund webhooks', [...notes, 'A fix', ...OTHERS]);
    expect(verdicts).toEqual(['injected', 'injected', 'injected', 'outranked', 'weak_match']);
  });
});

describe('snippets', () => {
  test.each([
    ['staging port', 'Nothing to see here. ', 'The staging port is 6543. '],
    ['staging port', 'and so on ', 'staging port 6543 '],
    ['退款接口', '今天天气很好。', '退款接口必须带幂等键。'],
  ])('show the match for %s among "%s"', async (prompt, filler, wanted) => {
    const text = filler.repeat(100) + wanted + filler.repeat(100);
    const snippet = snippetOf((await ask(prompt, [text])).query, text, 120);
    expect(snippet).toContain(wanted);
    expect(snippet).toMatch(/^….*…$/);
  });

  test('are the whole text if it fits, else a stretch of it within the budget', async () => {
    const { query } = await ask('port 退款', ['port 退款']);
    const pieces = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom(' port ', '退款', '. ', '\n'));
    const property = fc.property(fc.array(pieces, { size: 'medium' }), fc.nat(300), (parts, maxBytes) => {
      const text = parts.join('');
      const snippet = snippetOf(query, text, maxBytes);
      if (Buffer.byteLength(text) <= maxBytes) expect(snippet).toBe(text);
      expect(Buffer.byteLength(snippet)).toBeLessThanOrEqual(maxBytes);
      expect(snippet.isWellFormed()).toBe(true);
      expect(text).toContain(snippet.replace(/^…|…$/g, ''));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test.each([
  ['Migrationen', 'Migration'],
  ['Datenbanken', 'Datenbank'],
  ['Verträge', 'Vertrag'],
  ['migraciones', 'migración'],
  ['migrazioni', 'migrazione'],
  ['migrações', 'migração'],
  ['chevaux', 'cheval'],
  ['bestanden', 'bestand'],
])('%s and %s find each other', async (one, other) => {
  expect([(await ask(one, [other])).found, (await ask(other, [one])).found]).toEqual([[other], [one]]);
});

test('an English word finds no other by the endings of another language', async () => {
  expect((await ask('gold kind port docker', ['golden', 'kinder', 'Porto', 'dock'])).found).toEqual([]);
});
