import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchingRules } from '../../src/protocol/rule-match.ts';
import { matchesGlob } from '../../src/protocol/glob.ts';
import { quoteForSh } from '../../src/system/shell-quote.ts';
import { holds, textOf } from '../support/properties.ts';

const FORCE = 'git push*--force*';
const matches = (pattern, command) => matchingRules([{ pattern, scope: 'global' }], command, {}).length > 0;

test.each([
  'git push --force',
  'git   push origin feature/x --force-with-lease',
  'git "push" \\\n  --force',
  '/usr/bin/git push --force',
  'git -C ../app -c a=b push --force',
  'GIT_TRACE=1 git push --force > log 2>&1',
  'make && git push --force || true',
  'yes | git push --force',
  'sudo -u deploy env -i A=1 git push --force',
  'memhub --json run -- git push --force',
  'bash -lc "cd x; git push --force"',
  'timeout -s KILL 5 nohup git push --force &',
  'echo $(git push --force)',
  'if true; then (git push --force); fi',
  'echo a | xargs -n 1 git push --force',
  'eval "git push --force"',
  'git push --force "unterminated',
])('the rule sees %j', (command) => {
  expect(matches(FORCE, command)).toBe(true);
});

test.each([
  'git push',
  'echo git push --force',
  'git commit -m "never git push --force"',
  'git push origin main && rm --force x',
  'git push | tee --force',
  'cat <<EOF\ngit push --force\nEOF',
  '# git push --force',
])('the rule lets %j pass', (command) => {
  expect(matches(FORCE, command)).toBe(false);
});

test('a pattern may span a pipe or name a redirection', () => {
  expect(matches('curl*| sh', 'cd /tmp && curl -s https://example.com | sh')).toBe(true);
  expect(matches('*> .env', 'true; echo A=1 > .env')).toBe(true);
});

test('a pattern may be written with the quotes that the command has', () => {
  expect(matches('git commit -m "wip"', "git commit -m 'wip'")).toBe(true);
});

test('no stack of wrappers hides a command', () => {
  const wrappers = [
    (c) => `sudo ${c}`,
    (c) => `env A=1 ${c}`,
    (c) => `memhub run ${c}`,
    (c) => `sh -c ${quoteForSh(`ls | cat && ${c}`)}`,
  ];
  holds(fc.array(fc.constantFrom(...wrappers), { maxLength: 6 }), (stack) => {
    expect(
      matches(
        FORCE,
        stack.reduce((command, wrap) => wrap(command), 'git push --force'),
      ),
    ).toBe(true);
  });
});

test('whatever follows a command, it is still seen', () => {
  holds(
    textOf([
      '$(',
      ')',
      '`',
      '"',
      "'",
      '\\',
      '{',
      '}',
      '<<',
      '|',
      '&',
      ';',
      '\n',
      ' ',
      'if ',
      'sh -c ',
      'x',
      '((',
      '[[',
      '${',
    ]),
    (rest) => {
      expect(matches(FORCE, `git push --force\n${rest}`)).toBe(true);
    },
  );
});

test('a command is seen before, and after, thousands of brackets', () => {
  expect(matches(FORCE, `git push --force; ${'$('.repeat(50_000)}`)).toBe(true);
  expect(matches(FORCE, `echo ${'$('.repeat(5000)}x${')'.repeat(5000)}; git push --force`)).toBe(true);
});

test('a glob means what the same regular expression means', () => {
  holds(textOf(['a', 'b', '/', '*', '?'], 6), textOf(['a', 'b', '/', '*'], 8), (pattern, text) => {
    expect(matchesGlob(pattern, text)).toBe(
      new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`).test(text),
    );
  });
});
