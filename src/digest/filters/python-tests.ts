// pytest and unittest.
import { tally } from '../counting.ts';
import { shapeOf } from '../line.ts';
import {
  byRules,
  DETAIL,
  endOfRun,
  HEADLINE,
  type Filter,
  type Marks,
  MINOR,
  noise,
  PASSED,
  ROUTINE,
} from './filter.ts';

const markLines = byRules([
  [/^\S+::\S.* PASSED(?: +\[ *\d+%\])?$|^(?:\[gw\d+\] \[ *\d+%\] )?PASSED \S+::/, PASSED],
  [/^(?:\S+\.py )?\.+ *(?:\[ *\d+%\])?$|^\w+ \([\w.]+\) \.\.\. ok$/, PASSED],
  [/^(?:cachedir|rootdir|configfile|plugins): |^-- Docs: https/, noise()],
  [/^_+ .+ _+$(?<!_ _)|^(?:FAILED|ERROR) \S+|^(?:FAIL|ERROR): /, HEADLINE],
  [/^E {3}|^> {3}|^\S+\.py:\d+:(?: |$)(?!\w*Warning)/, DETAIL],
  [/^\S+::\S.* (?:SKIPPED|XFAIL)\b/, ROUTINE],
]);

function classify(lines: string[]): Marks {
  const marks = markLines(lines);
  // With xdist, a test's name is printed once more when it starts.
  const passed = new Set(lines.flatMap((line) => /^\[gw\d+\] .* PASSED (.+)/.exec(line)?.[1] ?? []));
  for (const [index, line] of lines.entries()) if (passed.has(line)) marks[index] = PASSED;

  const start = lines.findIndex((line) => /^=+ warnings summary/.test(line));
  if (start < 0) return marks;

  // Each warning is the tests that raised it, an indented text, and a blank line.
  const [count, end] = [tally(), endOfRun(lines, start + 1, (line) => !/^(?:=+ |-+ )/.test(line))];
  for (let index = start + 1; index < end;) {
    const next = Math.min(end, endOfRun(lines, index, (line) => line !== '') + 1);
    const warning = /\w*Warning: .*/.exec(lines.slice(index, next).join('\n'))?.[0];
    if (warning) marks.fill(count(shapeOf(warning)) > 1 ? noise('repeated warnings') : MINOR, index, next);
    index = next;
  }
  return marks;
}

export const pythonTests: Filter = {
  command: /\b(?:pytest|unittest)\b/,
  content: /^=+ (?:test session starts|FAILURES|short test summary info) =|^Ran \d+ tests? in /,
  classify,
};
