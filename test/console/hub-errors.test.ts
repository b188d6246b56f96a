import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HUB_ERRORS } from '../../console/chinese/hub-errors.ts';
import { inChinese } from '../../console/hub-errors.ts';
import { ROOT } from '../support/user.ts';

const blanksOf = (text) => text.match(/\{\w+\}/g) ?? [];

test("every message that the console translates is still one of the hub's", () => {
  const source = ['src/hub', 'src/protocol']
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(ROOT, folder, name)))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(file, 'utf8').replace(/\\(?=['"`])/g, ''))
    .join('\n');
  const isInSource = (english) => {
    const pattern = english.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(/\{\w+\}/g, '(?:\\$\\{.+?\\}|memhub [\\w ]+)');
    return new RegExp(`['"\`]${pattern}['"\`]`).test(source);
  };
  expect(Object.keys(HUB_ERRORS).filter((english) => !isInSource(english))).toEqual([]);
});

test('each has a translation of its own, with no blank that its English lacks', () => {
  for (const [english, chinese] of Object.entries(HUB_ERRORS)) {
    expect(blanksOf(english), english).toEqual(expect.arrayContaining(blanksOf(chinese)));
    expect(inChinese(english)).toBe(chinese);
  }
});

test("users' text stays as it is, and so does a message with no translation", () => {
  expect(inChinese('A knowledge base is already called "$& {kb}".')).toBe('已有名为“$& {kb}”的知识库。');
  expect(inChinese('name: is empty; tags.3: takes at most 200 characters')).toBe(
    'name：不能为空；tags.3：最多 200 个字符',
  );
  expect(inChinese('A skill needs a name.')).toBe('A skill needs a name.');
});
