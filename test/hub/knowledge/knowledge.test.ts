import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkCitations } from '../../../src/hub/knowledge/answers/citations.ts';
import { mentionsIn } from '../../../src/hub/text/entities/mentions.ts';
import { extractByRule } from '../../../src/hub/text/entities/extract.ts';
import { holds, textOf } from '../../support/properties.ts';

test.each([
  ['Redis backs GitHub Actions, on Monday.', ['name Redis', 'name GitHub Actions']],
  [
    'Always set MAX_RETRIES, `retry.limit` and userId, NEVER `true`.',
    ['identifier MAX_RETRIES', 'identifier retry.limit', 'identifier userId'],
  ],
  [
    'Edit src/api/user.ts, ~/.config/app and .env for Node.js.',
    ['path src/api/user.ts', 'path ~/.config/app', 'path .env', 'name Node.js'],
  ],
  ['Run `npm install -D left-pad` for @acme/ui and vite@5.', ['package left-pad', 'package @acme/ui', 'package vite']],
  ['ENOENT, TS2345 or a TypeError: EVERY time.', ['error ENOENT', 'error TS2345', 'error TypeError']],
  ['See [[Release Process|it]], not [[ -f x ]] or https://example.com/a_b/c.md', ['link Release Process']],
  ['重启订单服务前先检查连接池，这表示「灰度发布」完成。', ['term 订单服务', 'term 连接池', 'term 灰度发布']],
  ['Thanks. Please fix this and/or that in a separate service.', []],
])('the entities of %s', (sentence, expected) => {
  expect(mentionsIn(sentence).map(({ type, name }) => `${type} ${name}`)).toEqual(expected);
});

test.each([
  ['Stripe was replaced by Adyen.', ['Adyen replaces Stripe']],
  ['Django uses Celery and Celery needs Redis.', ['Django uses Celery', 'Celery depends_on Redis']],
  ['Django does not use Celery.', []],
  ['订单服务不依赖支付网关。', []],
  ['订单服务使用Redis和MySQL。', ['订单服务 uses Redis', '订单服务 uses MySQL']],
  ['More in [[Runbook]].', ['Page links_to Runbook']],
])('the relations of %s', (text, expected) => {
  expect(extractByRule(text, null, 'Page').relations.map(({ from, type, to }) => `${from} ${type} ${to}`)).toEqual(
    expected,
  );
});

test('every entity is in the text, and no two overlap', () => {
  const pieces = [
    'Redis',
    ' ',
    '`',
    'a_b',
    '[[',
    ']]',
    '/',
    '.ts',
    'src',
    '订单',
    '服务',
    '表',
    ' uses ',
    '. ',
    '@x/y',
    'ENOENT',
    '「',
    '」',
    '\n',
  ];
  holds(textOf(pieces), (text) => {
    const mentions = mentionsIn(text);
    for (const [index, { name, start, end }] of mentions.entries()) {
      expect(text.slice(start, end)).toContain(name);
      expect(start).toBeGreaterThanOrEqual(mentions[index - 1]?.end ?? 0);
    }
  });
});

const SOURCES = ['Payouts leave on Tuesdays.', 'The staging database is on port 6543; set `items[0]` first.'];

test.each([
  [
    'It is on port 6543. [2] Payouts leave on Tuesdays [1, 2].',
    'It is on port 6543 [1]. Payouts leave on Tuesdays [2][1].',
  ],
  [
    '- Set `items[0]` first. The port is 6543 [2].\n- Set `items[1]` [2].',
    '- Set `items[0]` first. The port is 6543 [1].',
  ],
  ['端口是 6543 [2]。端口是 5432 [2]。', '端口是 6543 [1]。'],
  ['The database is encrypted and replicated nightly [2].', ''],
  ['It is on port 6543 [1].', ''],
  ['The staging database is on port 6543 in Heroku [2].', ''],
  ['端口是 6543【2】。', '端口是 6543[1]。'],
  ['It is on port 6543 [2].\n```\nrm -rf data\n```', 'It is on port 6543 [1].'],
])('the checked form of %s', (reply, answer) => {
  expect(checkCitations(reply, SOURCES, 'which port?').answer).toBe(answer);
});

test('a checked answer cites each of its sources, and no other', () => {
  const pieces = ['port 6543', 'Tuesdays', ' ', '. ', '\n', '[1]', '[2]', '[0]', '[3]', '[1, 2]', '- ', '# ', '。'];
  holds(textOf(pieces), fc.constantFrom('', 'port'), (reply, question) => {
    const { answer, used } = checkCitations(reply, SOURCES, question);
    expect([...new Set(answer.match(/\[\d\]/g))]).toEqual(used.map((_, index) => `[${index + 1}]`));
    expect(used.filter((index) => !SOURCES[index])).toEqual([]);
  });
});
