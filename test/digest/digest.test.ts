import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { digestOf } from '../../src/digest/digest.ts';
import { readSample } from '../../src/run/sample.ts';
import { FILTERS } from '../../src/digest/filters/index.ts';
import { holds, textOf } from '../support/properties.ts';
import { casesOf, RUN_SETS } from '../support/run-cases.mjs';

const folder = mkdtempSync(join(tmpdir(), 'mh-'));
afterAll(() => rmSync(folder, { recursive: true }));

function sampleOf(output) {
  writeFileSync(join(folder, 'log'), output);
  const fd = openSync(join(folder, 'log'), 'r');
  const sample = readSample(fd);
  closeSync(fd);
  return sample;
}
const digest = (output, argv = ['tool'], filters) => digestOf(sampleOf(output), argv, filters);
const times = (count, lineOf) => Array.from({ length: count }, (_, n) => lineOf(n));
const routine = (count) => times(count, (n) => `copied part ${n} of the archive in ${10 + (n % 7)} ms`);

const recordings = RUN_SETS.flatMap(casesOf).map(({ file }) => readFileSync(file, 'utf8').split('\n'));
const excerpt = fc
  .tuple(fc.constantFrom(...recordings), fc.nat(), fc.integer({ min: 1, max: 150 }))
  .map(([lines, at, length]) => lines.slice(at % lines.length).slice(0, length));
const mixture = fc.array(excerpt, { minLength: 1, maxLength: 4 }).map((parts) => `${parts.flat().join('\n')}\n`);

test('every line is shown as it was, or lies within a mark that gives its number', () => {
  holds(mixture, (output) => {
    const { lines } = sampleOf(output);
    let next = 1;
    for (const shown of digest(output).split('\n')) {
      const [, first, last = first] = /^\[… lines? (\d+)(?::(\d+))?/.exec(shown) ?? [];
      if (first) expect(Number(first)).toBe(next);
      else if (!shown.endsWith(`[… line ${next} is cut]`)) expect(shown).toBe(lines[next - 1].text);
      next = first ? Number(last) + 1 : next + 1;
    }
    expect(next).toBe(lines.length + 1);
  });
});

test('no filter throws, and an error that no filter knows is kept wherever it stands', () => {
  holds(mixture, fc.nat(), (output, at) => {
    const lines = output.split('\n');
    for (const { classify } of FILTERS) expect(classify(lines).length).toBeLessThanOrEqual(lines.length);
    expect(digest(lines.toSpliced(at % lines.length, 0, 'zorp: 无法打开 the widget').join('\n'))).toContain(
      'zorp: 无法打开',
    );
  });
});

test('any bytes give a bounded digest of whole characters, with no control characters', () => {
  const text = textOf(
    ['\n', '\r', '\u001B[31m', '\0', '😀', '中'.repeat(700), 'error ', ' '.repeat(900), 'a.b:1:'],
    60,
  );
  holds(fc.oneof(fc.uint8Array({ maxLength: 20_000, size: 'max' }), text), (output) => {
    const result = digest(output);
    expect(result.isWellFormed()).toBe(true);
    expect(result).not.toMatch(/[^\P{Cc}\n\t]/u);
    expect(Buffer.byteLength(result)).toBeLessThan(20_000);
  });
});

test('a filter that throws loses nothing', () => {
  const output = [...routine(200), 'the one line that matters', ...routine(200)].join('\n');
  const broken = { content: /./, classify: () => JSON.parse('') };
  expect(digest(output, ['tool'], [broken, ...FILTERS])).toBe(digest(output));
  expect(digest(output)).toContain('the one line that matters');
});

test.each([
  ['Chinese', '磁盘空间只剩一点了'],
  ['Russian', 'диск почти заполнен'],
  ['one other word', 'skipped part 77 of the archive in 12 ms'],
  ['one slow step', 'copied part 77 of the archive in 90000 ms'],
])('a rare line is kept in a long output: %s', (_, rare) => {
  const result = digest([...routine(900), rare, ...routine(900)].join('\n'));
  expect(result).toContain(`: like earlier lines]\n${rare}\n[… lines 902:`);
  expect(result.length).toBeLessThan(600);
});

test('past the lines that fit in memory, rare lines and the trace of an error are still found', () => {
  const trace = ['\u001B[31mError: pool is closed\u001B[0m', '    at take (db.js:7:1)'];
  const result = digest(
    [...routine(60_000), 'диск почти заполнен', ...routine(20_000), ...trace, ...routine(20_000), 'bye'].join('\n'),
  );
  for (const kept of ['60000: like earlier lines]\nдиск', 'Error: pool is closed\n    at take (db.js:7:1)', ' ms\nbye'])
    expect(result).toContain(kept);
});

test('an error survives in the middle of a huge line, and under a progress bar', () => {
  const filler = 'word '.repeat(200_000);
  expect(digest(`start ${filler}fatal: no disk ${filler}end`)).toMatch(
    /^start .*\[…\].*fatal: no disk.*\[…\].*end \[… line 1 is cut\]$/,
  );
  expect(digest('10%\rerror: bad block at 20%\r30%\r100%\r\n')).toBe(
    'error: bad block at 20% ⏎ 100% [… line 1 is cut]',
  );
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a BOM', (text) => `\uFEFF${text}`],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('output with %s gives the same digest', (_, convert) => {
  const text = readFileSync(casesOf('first').find(({ name }) => name === 'pytest-fail').file, 'utf8');
  expect(digest(convert(text))).toBe(digest(text));
});

test('a count of no failures is no failure, in English or Chinese', () => {
  for (const lineOf of [(n) => `table ${n}: 900 rows copied, 0 failed`, (n) => `表 ${n}：成功 900 条，失败 0 条`])
    expect(digest(times(300, lineOf).join('\n'))).toMatch(/^.*\n.*\n\[… lines 3:298: like earlier lines\]\n.*\n.*$/);
});

test.each([
  ['English', 'word '],
  ['Chinese', '中文字符'],
  ['emoji', '😀'],
])('a long line of %s is cut, never dropped', (_, unit) => {
  for (const chars of [1500, 2100, 5990, 6000, 50_000]) {
    const line = `START${unit.repeat(chars / unit.length)}END`;
    for (const lines of [[line], ['before', line, 'after'], [...routine(500), line], [line, `${line}!`]]) {
      const shown = digest(`${lines.join('\n')}\n`);
      expect(shown, `${chars} characters in ${lines.length} lines`).toMatch(/START.*END/);
      expect(Buffer.byteLength(shown)).toBeLessThan(12_000);
    }
  }
});
