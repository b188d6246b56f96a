import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compare, statementOf } from '../../../src/hub/text/claims/compare.ts';
import { notePairs } from '../../support/note-pairs.mjs';

const PAIRS = notePairs('development');
const relationOf = ({ older, newer }) => compare(statementOf(newer), statementOf(older))?.relation;
const labelled = (label) => PAIRS.filter((pair) => pair.label === label);

test('two facts that both hold are not linked', () => {
  expect(labelled('holds').filter(relationOf)).toEqual([]);
});

test('nearly all updates and paraphrases are found, and neither is taken for the other', () => {
  const [updates, paraphrases] = ['replaces', 'repeats'].map((label) => labelled(label).map(relationOf));
  expect(updates).not.toContain('repeats');
  expect(paraphrases.filter((relation) => relation && relation !== 'repeats')).toEqual([]);
  for (const found of [updates, paraphrases]) expect(found.filter(Boolean).length / found.length).toBeGreaterThan(0.9);
});

test('a title or a tag can be all that tells two notes apart', () => {
  const port = (number, title, tags) => statementOf(`The port is ${number}.`, title, tags);
  expect(compare(port(2, 'Billing service'), port(1, 'Search service'))).toBeUndefined();
  expect(compare(port(2, '', ['production']), port(1, '', ['staging']))).toBeUndefined();
  expect(compare(port(2, 'Billing port'), port(1, 'Billing'))).toMatchObject({ relation: 'replaces' });
});

test('a note that says more than what changed is not replaced whole', () => {
  const older = 'The cache TTL is 5 minutes. Flush it after each deploy.';
  expect(relationOf({ older, newer: 'The cache TTL is 1 hour.' })).toBe('updates');
});

test('no text updates itself', () => {
  const words = fc.constantFrom(...PAIRS.flatMap(({ newer }) => newer.split(/ |(?<=[了用为])/)));
  fc.assert(
    fc.property(fc.array(words, { maxLength: 25 }), (some) => {
      const text = some.join(' ');
      expect([undefined, 'repeats']).toContain(relationOf({ older: text, newer: text }));
    }),
  );
});
