// The Test Anything Protocol: Node's test runner, tape, Bats, Perl.
import { blankMarks, endOfRun, HEADLINE, type Filter, type Marks, noise, PASSED } from './filter.ts';

function classify(lines: string[]): Marks {
  const marks = blankMarks(lines);
  for (const [index, line] of lines.entries()) {
    if (/^\s*not ok\b/.test(line)) marks[index] = HEADLINE;
    // A result repeats its subtest's name.
    else if (/^\s*# Subtest: |^\s+1\.\.\d+$/.test(line)) marks[index] = noise();
    else if (/^\s*ok \d+\b(?!.*# (?:SKIP|TODO))/i.test(line)) {
      const hasFields = lines[index + 1]?.trim() === '---';
      const end = hasFields ? endOfRun(lines, index + 2, (field) => /^\s+(?:\w+: |\.\.\.$)/.test(field)) : index + 1;
      // tape names a test in a comment above its results.
      const isNamed =
        /^# (?!Subtest)/.test(lines[index - 1] ?? '') &&
        lines[index - 2]?.startsWith('ok ') &&
        /^(?:# |$)/.test(lines[end] ?? '');
      marks.fill(PASSED, isNamed ? index - 1 : index, end);
    }
  }
  return marks;
}

export const tap: Filter = { content: /^TAP version \d|^1\.\.\d+$/, classify };
