// Vitest, Jest, Mocha, AVA, Playwright, and Node's spec reporter.
import { indentOf, isBlank } from '../line.ts';
import { byRules, DETAIL, HEADLINE, type Filter, type Marks, PASSED, ROUTINE } from './filter.ts';

const markLines = byRules([
  [/^\s*[✓✔√] |^ ?PASS +\S+\.\w+/, PASSED],
  [/^\s*(?:[●✕×✖✘] (?!Console$)|FAIL |\d+\) \S)/, HEADLINE],
  [/^\s*(?:[○↓] |▶ )/, ROUTINE],
  [/^\s*(?:Expected|Received)\b.*:|^\s*> *\d+ \||^\s*❯ \S+:\d+/, DETAIL],
]);

function classify(lines: string[]): Marks {
  const marks = markLines(lines);
  // A suite's title, when all that is indented under it passed. From the end, so that nested suites are done first.
  const under: { indent: number; hasPassed: boolean }[] = [];
  for (let index = lines.length - 1; index >= 0; index--) {
    if (isBlank(lines[index]!)) continue;
    const indent = indentOf(lines[index]!);
    const children = under.splice(under.findLastIndex((later) => later.indent <= indent) + 1);
    const isTitle =
      (indent > 0 || lines[index]!.startsWith('▶')) &&
      children.length > 0 &&
      marks[index] !== HEADLINE &&
      !lines[index]!.includes(': ');
    if (isTitle && children.every(({ hasPassed }) => hasPassed)) marks[index] = PASSED;
    under.push({ indent, hasPassed: marks[index] === PASSED && children.every(({ hasPassed }) => hasPassed) });
  }
  return marks;
}

export const jsTests: Filter = {
  command: /\b(?:vitest|jest|mocha|ava|playwright)\b/,
  content:
    /^\s*(?:Test Files |Test Suites: |RUN +v\d|\d+ passing\b|\d+ (?:tests? )?(?:passed|failed)(?: \(|$)|ℹ tests \d)/,
  classify,
};
