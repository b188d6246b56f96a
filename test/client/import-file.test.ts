import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inBatches, parseRows } from '../../src/client/import/rows.ts';
import { holds } from '../support/properties.ts';

const rowsOf = (text) => [...parseRows(text).rows].map(({ row }) => row);

test('line endings, blank lines, comments, key case and an array all give the same rows', () => {
  const rows = fc.array(fc.record({ text: fc.string({ unit: 'grapheme' }).map((text) => `x${text}`) }), {
    maxLength: 5,
  });
  holds(
    rows,
    fc.constantFrom('\n', '\r\n', '\r', '\n\n', '\n# note\n', ',\n  // note\n'),
    fc.constantFrom('text', 'Text', 'TEXT'),
    (expected, gap, key) => {
      const written = expected.map(({ text }) => ({ [key]: text }));
      expect(rowsOf(written.map((row) => JSON.stringify(row)).join(gap))).toEqual(expected);
      expect(rowsOf(JSON.stringify(written, null, 2))).toEqual(expected);
    },
  );
});

test('a time is read as people write it, or refused with the reason', () => {
  const { rows, errors } = parseRows(
    '{"text":"x","createdAt":"March 3, 2026"}\n{"text":"y","updated_at":"03/01/2026"}',
  );
  expect([...rows].map(({ row }) => row.created_at)).toEqual(['2026-03-03T00:00:00.000Z']);
  expect(errors).toEqual([{ line: 2, message: expect.stringMatching(/^updated_at: .*2026-03-01 or 2026-01-03/) }]);
});

test('versions too large for one request go one by one, oldest first', () => {
  const revision = (version) => ({
    version,
    title: 't',
    text: String(version).repeat(4e6),
    tags: [],
    origin: 'cli',
    updated_at: '2026-01-01T00:00:00Z',
  });
  const { rows } = parseRows(JSON.stringify({ uri: 'a://b', ...revision(3), history: [revision(2), revision(1)] }));
  expect([...inBatches(rows)].map((batch) => batch.map(({ row }) => row.version))).toEqual([[1, 2], [3]]);
});

test.each([
  '```jsonl\n{"text":"a","version":"2"}\n{"text":"b",}\n```\n',
  '{\r\n  "text": "a",\r\n  "version": 2,\r\n  "extra": {\r\n  }\r\n}\r\n{\r\n  "text": "b"\r\n}',
  '// notes\n[\n  {"text":"a","version":2}, /* c */\n  {"text":"b"},\n]\n',
  '{"text":"a","version":2,"usage":"often"} // first\n\uFEFF{"text":"b"}',
])('%j gives the same rows as a clean file', (text) => {
  expect(rowsOf(text)).toEqual([{ text: 'a', version: 2 }, { text: 'b' }]);
});

test('a broken row takes no other with it, and its error names the cause', () => {
  const { rows, errors } = parseRows('{"text":\n{"text":"a"}\n{"text"："b"}\n{"content":"c"}');
  expect([...rows].map(({ line }) => line)).toEqual([2]);
  expect(errors).toEqual([
    { line: 1, message: 'not valid JSON: value expected' },
    { line: 3, message: 'not valid JSON: invalid symbol (：)' },
    { line: 4, message: 'has no "text" field' },
  ]);
});
