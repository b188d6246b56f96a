import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { Encoder } from '../../../src/hub/models/local/encoder.ts';
import { installedModels } from '../../support/local-model.ts';
import { describeWith } from '../../support/programs.ts';
import { holds } from '../../support/properties.ts';

const fixture = (name) => JSON.parse(readFileSync(new URL(`../../fixtures/local-model/${name}`, import.meta.url)));
const REFERENCE = fixture('reference.json');
const CASES = fixture('texts.json').map((each) => ({ ...each, ...REFERENCE[each.name] }));
const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

describeWith(['the local model'], 'the encoder', () => {
  let encoder;
  beforeAll(() => void (encoder = new Encoder(installedModels())));

  test.for(CASES)('agrees with the reference on $name', ({ text, repeat = 1, maxTokens, ids, vector }) => {
    expect(encoder.tokenize(text.repeat(repeat), maxTokens)).toEqual(ids);
    const ours = encoder.embed(text.repeat(repeat), maxTokens);
    expect(ours).toHaveLength(384);
    expect(dot(ours, ours)).toBeCloseTo(1, 5);
    expect(dot(ours, vector)).toBeGreaterThan(0.995);
  });

  test('cuts any text to the first of the tokens that it has uncut', () => {
    const pieces = fc.constantFrom(...'a¦ing¦ ¦\n¦=¦测试¦的¦😀¦\ud800¦\0¦\u0301¦Ａ¦𓀀¦\u2581¦</s>'.split('¦'));
    const texts = fc.oneof(fc.string({ unit: pieces, maxLength: 60 }), fc.string({ unit: 'binary', maxLength: 30 }));
    holds(texts, fc.integer({ min: 2, max: 40 }), (text, maxTokens) => {
      const uncut = encoder.tokenize(text).slice(0, -1);
      expect(encoder.tokenize(text, maxTokens)).toEqual([...uncut.slice(0, maxTokens - 1), 2]);
    });
  });

  test('gives the same vector whatever ran before, or runs between its steps', () => {
    const [{ text }, { text: other }] = CASES;
    const expected = encoder.embed(text);
    const steps = encoder.embedInSteps(text);
    let step = steps.next();
    for (; !step.done; step = steps.next()) encoder.embed(other, 7);
    expect(step.value).toEqual(expected);
  });
});
