// Make, CMake, Ninja, CTest and GoogleTest.
import { byRules, type Filter, type Marks, noise, PASSED } from './filter.ts';

const STEP = noise('build steps');
const COMPILER = /^(?:\S*\/)?(?:[\w-]+-)?(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-\d+)? (?:.* )?-c /;

const markLines = byRules([
  [COMPILER, STEP],
  [
    /^\[ *\d+(?:%|\/\d+)\] (?:Building|Built target|Compiling) |^g?make(?:\[\d+\])?: (?:Entering|Leaving) directory /,
    STEP,
  ],
  [/^ *\d+\/\d+ Test +#\d+: .* Passed +[\d.]+ sec$|^ +Start +\d+: |^\[ +OK \] /, PASSED],
]);

function classify(lines: string[]): Marks {
  const marks = markLines(lines);
  for (const [index, line] of lines.entries())
    if (line.startsWith('[ RUN      ] ') && marks[index + 1] === PASSED) marks[index] = PASSED;
  // One command stays, to show the flags.
  const first = lines.findIndex((line) => COMPILER.test(line));
  if (first >= 0) marks[first] = undefined;
  return marks;
}

export const buildTools: Filter = {
  command: /\b(?:g?make|cmake|ninja|ctest)\b/,
  content: /^g?make(?:\[\d+\])?: |^\[ *\d+(?:%|\/\d+)\] Building |^Test project |^\[==========\] /,
  classify,
};
