import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Changelog, changelogOf, changesBetween } from '../../src/protocol/changelog.ts';
import { holds, textOf } from '../support/properties.ts';

const SAMPLE =
  '# Changelog\n\n## Unreleased\n\n- c\n\n## [1.10.0] - 2026-03-31\r\n\r\n- b\r\n\n## v1.9.0\n### Upgrade\n- a\n';
const versionsOf = (entries) => entries.map(({ version }) => version);

test('"Unreleased" belongs to the version that is built, unless that has its own section', () => {
  expect(changelogOf('2.0.0-rc.1', SAMPLE)).toEqual([
    { version: '2.0.0-rc.1', text: '- c' },
    { version: '1.10.0', text: '- b' },
    { version: '1.9.0', text: '### Upgrade\n- a' },
  ]);
  expect(versionsOf(changelogOf('1.10.0', SAMPLE))).toEqual(['1.10.0', '1.9.0']);
  expect(changelogOf('1.0.0', '## Unreleased\n\n')).toEqual([]);
});

test('an update brings the entries after the installed version, up to the new one', () => {
  const between = (from, to) => versionsOf(changesBetween(changelogOf('2.0.0', SAMPLE).toReversed(), from, to));
  expect(between('1.9.0', '2.0.0')).toEqual(['2.0.0', '1.10.0']);
  expect(between('1.0.0', '1.10.0')).toEqual(['1.10.0', '1.9.0']);
  expect([between('2.0.0', '2.0.0'), between('2.0.0', '1.9.0')]).toEqual([[], []]);
});

test('every section of CHANGELOG.md is shipped whole', () => {
  const markdown = readFileSync(new URL('../../CHANGELOG.md', import.meta.url), 'utf8');
  const bodies = markdown.split(/^## .*/m).map((body) => body.trim());
  expect(changelogOf('999.0.0').map(({ text }) => text)).toEqual(bodies.slice(1).filter(Boolean));
});

test('no text gives an entry that could drive a terminal, and no value is an error', () => {
  const pieces =
    '\n## ¦\n## 1.0.0\n¦Unreleased¦1.2.3¦-¦[¦a¦ ¦\n¦\r¦\0¦\u001B¦[8m¦]0;¦\u0007¦\u009B¦\u202E¦\uD800'.split('¦');
  holds(textOf(pieces), fc.jsonValue(), (text, value) => {
    const fetched = Changelog.parse([{ version: '1.0.0', text }]);
    for (const entry of changesBetween([...changelogOf('2.0.0', text), ...fetched], '0.0.0', '9.0.0'))
      expect(entry.version + entry.text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\u202E]/u);
    expect(Changelog.parse(value)).toEqual([]);
  });
});
