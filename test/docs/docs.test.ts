import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { isGroup } from '../../src/cli/command.ts';
import { ALIASES } from '../../src/cli/commands/index.ts';
import { GLOBAL_OPTIONS } from '../../src/cli/options.ts';
import { spellingsOf } from '../../src/cli/parse.ts';
import { ROOT } from '../support/user.ts';
import { loadSections, reference } from './reference.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesUnder = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => ending.test(name))
    .map((name) => `${folder}/${name}`);
const PAGES = ['README.md', 'README.zh-CN.md', 'AGENTS.md', ...filesUnder('docs', /\.md$/)];

test('the command reference is what the definitions say; `npm run reference` rewrites it', async () => {
  await expect(await reference()).toMatchFileSnapshot(join(ROOT, 'docs/commands.md'));
});

test('every link in the docs leads to a file and a heading', () => {
  const anchorsIn = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\d -]/gu, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, anchor]) => {
        const file = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, file)) || (anchor && !anchorsIn(file).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('every command that the docs, a hint or the console names exists, with its flags', async () => {
  const commands = Object.fromEntries((await loadSections()).flatMap(([, entries]) => entries));
  function exists([first, ...words]) {
    let entry = commands[first];
    if (!entry) return first in ALIASES || first === 'help' || first.startsWith('-');
    while (isGroup(entry) && /^[a-z][a-z-]*$/.test(words[0] ?? ''))
      if (!(entry = entry.commands[words.shift()])) return false;
    if (isGroup(entry) || 'wrap' in entry) return true;
    const flags = Object.entries({ ...entry.args, ...GLOBAL_OPTIONS }).flatMap(([name, option]) =>
      spellingsOf(name, option),
    );
    return words.every((word) => !/^--[a-z-]+$/.test(word) || flags.includes(word));
  }
  const named = [...PAGES, ...filesUnder('src', /\.(ts|md)$/), ...filesUnder('console', /\.tsx?$/)].flatMap((file) =>
    [
      ...read(file).matchAll(
        file.startsWith('src')
          ? /(?:[^\s(]\s\\?`|run: )memhub ([a-z][^`'"$|&#\\\n]*)\\?[`'"]/g
          : /(?:`|^(?=memhub [a-z]+ -))memhub ([a-z][^`'"$|&#\\\n]*)/gm,
      ),
    ].map(([, line]) => [file, line.trim()]),
  );
  expect(named.length).toBeGreaterThan(300);
  expect(named.filter(([, line]) => !exists(line.split(/\s+/)))).toEqual([]);
});
