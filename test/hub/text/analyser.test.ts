import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyseMemory } from '../../../src/hub/text/analyser.ts';
import { runToEnd } from '../../../src/protocol/steps.ts';

const termsOf = (text: string): string[] =>
  runToEnd(analyseMemory({ title: '', text, tags: [] }))[0]!.terms.split(/\s/);

const awkwardText = fc
  .array(fc.oneof(fc.string({ unit: 'binary' }), fc.string(), fc.constantFrom('退款', '𠮷', 'İ', "'", '_', '.', 'C++')))
  .map((pieces) => pieces.join(''));

test.each([
  ['wave_generate_job', 'waveGenerateJob'],
  ['pre-commit', 'precommit'],
  ['Node.js', 'nodejs'],
  ['retries', 'retrying'],
  ['wrote', 'writes'],
  ['Café', 'cafe'],
  ['ＡＰＩ', 'api'],
  ['can’t', 'cannot'],
  ['v3.2.1', '3.2.1'],
  ['Миграции', 'миграция'],
  ['СЕРВЕРОВ', 'сервер'],
  ['ёлки', 'елка'],
  ['міграції', 'Міграція'],
  ['ΒΑΣΕΙΣ', 'βάση'],
  ['الخادم', 'خَادِم'],
  ['किताबें', 'किताब'],
  ['Straße', 'STRASSE'],
  ['İSTANBUL', 'istanbul'],
  ['KAPI', 'kapı'],
  ['Łódź', 'lodz'],
])('%s is the same term as %s', (one, other) => {
  expect(termsOf(one)[0]).toBe(termsOf(other)[0]);
});

test.each([
  ['C++', 'C#'],
  ['C#', 'C'],
  ['production', 'product'],
])('%s is not the same term as %s', (one, other) => {
  expect(termsOf(one)[0]).not.toBe(termsOf(other)[0]);
});

test('an identifier is indexed whole and by its parts', () => {
  expect(termsOf('parseHTTPUrl')).toEqual(['parsehttpurl', 'pars', 'http', 'url']);
});

test('stop words go, and sentences stay apart', () => {
  const [passage] = runToEnd(analyseMemory({ title: 'The port', text: 'It is 6543. Ask Bob!', tags: ['ops'] }));
  expect(passage).toEqual({
    start: 0,
    end: 20,
    heading: '',
    title_terms: 'port\nop',
    terms: '6543\nask bob',
    length: 5,
  });
});

test('an empty memory has one empty passage', () => {
  expect(runToEnd(analyseMemory({ title: '', text: '', tags: [] }))).toMatchObject([{ start: 0, end: 0, terms: '' }]);
});

test('terms hold only what the database tokenizer keeps together', () => {
  const property = fc.property(awkwardText, fc.integer({ min: 1, max: 40 }), (text, copies) => {
    for (const term of termsOf(text.repeat(copies))) {
      expect(term).toMatch(/^[\p{L}\p{N}\p{M}+#._]{0,64}$/u);
      expect(term).toBe(term.toLowerCase());
    }
  });
  fc.assert(property, { seed: 1 });
});

test('passages cover a long text in order, and split no character', () => {
  const property = fc.property(awkwardText, (unit) => {
    const text = `${unit}x`.repeat(Math.ceil(20_000 / (unit.length + 1)));
    const slices = runToEnd(analyseMemory({ title: '', text, tags: [] })).map(({ start, end }) =>
      text.slice(start, end),
    );
    expect(slices.join('')).toBe(text);
    expect(slices.every((slice) => slice.length <= 8000 && slice.isWellFormed())).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});
