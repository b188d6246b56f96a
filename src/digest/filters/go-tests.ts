import { byRules, DETAIL, HEADLINE, type Filter, type Marks, PASSED, ROUTINE } from './filter.ts';

const STARTS = /^=== (?:RUN|PAUSE|CONT|NAME) /;

const markLines = byRules([
  [STARTS, PASSED],
  [/^\s*--- PASS: |^PASS$|^\?\s+\S+\s+\[no test files\]$/, PASSED],
  [/^\s*--- FAIL: |^FAIL\b/, HEADLINE],
  [/^ok\s/, ROUTINE],
]);

function classify(lines: string[]): Marks {
  const marks = markLines(lines);
  const passed = new Set(lines.flatMap((line) => /^\s*--- (?:PASS|SKIP): (\S+)/.exec(line)?.[1] ?? []));
  let hasPassed = true;
  for (const [index, line] of lines.entries()) {
    // Verbose output comes before its test's verdict, under the test's name; other output comes after it.
    const name = /^(?:=== \w+ +|\s*--- \w+: )(\S+)/.exec(line)?.[1];
    if (name) hasPassed = passed.has(name);
    if (STARTS.test(line) && !hasPassed) marks[index] = DETAIL;
    else if (STARTS.test(line) && !marks[index + 1]) marks[index] = ROUTINE;
    else if (/^\s+\S+_test\.go:\d+: /.test(line)) marks[index] = hasPassed ? ROUTINE : HEADLINE;
  }
  return marks;
}

export const goTests: Filter = { command: /\bgo test\b/, content: /^=== RUN |^--- (?:PASS|FAIL): /, classify };
