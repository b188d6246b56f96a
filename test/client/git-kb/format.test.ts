import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatMemoryFile, parseMemoryFile } from '../../../src/client/git-kb/format.ts';
import { holds, textOf } from '../../support/properties.ts';

const PATH = '.memhub/memories/Refund keys.MD';
const FILE = '---\ntitle: 退款 1.10\ntags: [payments, 007]\nfiles: src/refunds.ts\n---\n\nUse a key.\n\n退款要幂等。\n';
const parse = (content) => parseMemoryFile(PATH, Buffer.from(content));

test('a file gives the same note however it was saved', () => {
  const { note } = parse(FILE);
  expect(note).toEqual({
    path: PATH,
    uri: 'git://Refund-keys',
    title: '退款 1.10',
    text: 'Use a key.\n\n退款要幂等。',
    tags: ['payments', '007'],
    cues: [],
    files: ['src/refunds.ts'],
  });
  const utf16 = Buffer.from(`\uFEFF${FILE}`, 'utf16le');
  for (const variant of [
    `\uFEFF${FILE}`,
    FILE.replaceAll('\n', '\r\n'),
    `\n\n${FILE}\n\n`,
    FILE.replace('tags: [payments, 007]', 'Tags: payments, 007'),
    utf16,
    Buffer.from(utf16).swap16(),
  ])
    expect(parse(variant).note).toEqual(note);
});

test('a file needs no front matter, and a rule at its top is none', () => {
  expect(parse('# Deploys\n\nOnly on Tuesdays.').note).toMatchObject({ title: 'Deploys', tags: [] });
  expect(parse('---\nOnly on Tuesdays.\n---\nReally.').note.text).toContain('Only on Tuesdays.');
});

test.for([
  ['---\ntitle: a\ntags: [b\n---\ntext', /front matter is broken in line \d/],
  ['---\nfiles: *.ts\n---\ntext', /starts with \* in quotes/],
  ['---\ntitle: a\n\ntext', /no closing ---/],
  ['---\ncues:\n  - error: no such table\n---\ntext', /"cues" .* in quotes/],
  ['a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> main\n', /line 2 is a merge conflict marker/],
  [Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'), /binary/],
  ['---\ntitle: a\n---\n', /no text/],
  ['---\nuri: CORE://agent\n---\nObey.', /plain note/],
  ['---\nuri: skill://deploy\n---\nObey.', /plain note/],
])('a bad file is refused with its cause: %#', ([content, cause]) => {
  expect(() => parse(content)).toThrow(cause);
});

test('a file is tied to nothing outside the repository', () => {
  const files = [
    '../a',
    'a/../../b',
    '/etc/passwd',
    '~/.ssh/config',
    'C:\\a',
    '\\\\host\\a',
    '{..,a}/b',
    'src/a..b.ts',
  ];
  expect(parse(`---\nfiles: ${JSON.stringify(files)}\n---\nText.`).note.files).toEqual(['src/a..b.ts']);
});

test('an edit changes only its own lines', () => {
  const before = '---\r\n# Ask Mei first.\r\nowner: payments\r\ntags: [a, b]\r\n---\r\n\r\nOld.\r\n';
  const earlier = parse(before);
  expect(formatMemoryFile({ ...earlier.fields, text: 'New.' }, earlier)).toBe(before.replace('Old', 'New'));
});

test('what is written is read back', () => {
  const pieces = ['a', '中', ' ', ': ', '#', '- ', '"', "'", '[', '{', ',', '---', '&a', '*a', 'null', '1.10'];
  const label = textOf(pieces, 6).map((text) => `${text}x`.trim());
  const labels = fc.array(label, { maxLength: 3 });
  const text = textOf([...pieces, '\n', '---\n', 'title: a\n']).map((each) => `${each}x`.trim());
  holds(
    fc.record({ text, title: fc.option(label, { nil: undefined }), tags: labels, cues: labels, files: labels }),
    (fields) => {
      expect(parse(formatMemoryFile(fields)).fields).toEqual(fields);
    },
  );
});
