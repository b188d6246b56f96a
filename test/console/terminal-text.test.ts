import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runsOf } from '../../console/tasks/terminal-text.ts';

const [RED, GREEN] = ['187, 0, 0', '0, 187, 0'];
const shown = (output) => runsOf(output).map(({ content, fg }) => (fg ? [content, fg] : content));

test.each([
  ["grep's colours", 'a \x1b[01;31m\x1b[Kmatch\x1b[m\x1b[K.', ['a ', ['match', RED], '.']],
  ["tput's reset", '\x1b[32mok\x1b(B\x1b[m done', [['ok', GREEN], ' done']],
  ['a link and a title', '\x1b]0;title\x07\x1b]8;;https://example.com\x1b\\docs\x1b]8;;\x1b\\', ['docs']],
  ['a progress bar', '\x1b[?25l\x1b[32m10%\r50%\r\x1b[2K100%\x1b[0m\r\nnext\r\n', [['100%', GREEN], '\nnext\n']],
  ['a code that is cut short', 'so far\x1b[3', ['so far']],
])('%s', (_, output, runs) => expect(shown(output)).toEqual(runs));

test('no escape is left, and codes never swallow the text between them', () => {
  const codes = fc.constantFrom('\x1b[31m', '\x1b[0m', '\x1b[38;5;208m', '\x1b[2K', '\x1b[1A', '\x1b]0;t\x07', '\x1b7');
  const words = fc.constantFrom('m', '[1m', '<b>', '失败', ';', '\n', '3');
  const textOf = (output) =>
    runsOf(output)
      .map(({ content }) => content)
      .join('');
  fc.assert(
    fc.property(fc.array(fc.tuple(codes, words)), (pairs) => {
      expect(textOf(pairs.flat().join(''))).toBe(pairs.map(([, word]) => word).join(''));
    }),
    { seed: 1 },
  );
});
