// Drops stack frames in runtimes and libraries. The frame that threw the exception is always kept.
import { blankMarks, DETAIL, endOfRun, type Filter, type Marks, noise } from './filter.ts';

const LIBRARY = noise('library frames');

/** JavaScript, Java and Ruby list the innermost frame first. Node's TAP output has no "at". */
const FRAME = /^\s+(?:at \S|❯ .*:\d+|from \S+:\d+:in |# \S+:\d+:in |\S.* \((?:node|file):\S+\)$|node:\S+:\d+$)/;
const FOREIGN = [
  /node_modules[\\/]|[( ]node:|\(<anonymous>\)$|[\\/]gems[\\/]/,
  /at (?:[\w.@-]*\/+)?(?:java|javax|jdk|sun|kotlin|scala|junit|org\.(?:junit|testng|gradle|apache\.maven|springframework|codehaus))\./,
];
const TWO_LINE_FOREIGN = /^ +at \/rustc\/[\da-f]+\/|^\t\S*\/src\/(?:runtime|testing)\/\w+\.go:\d+/;
const NUMBERED_FRAME = /^\s*#\d+ +(?:0x[\da-f]+ )?\S.*(?::\d+|\))$/;
const PYTHON_FRAME = /^\s*File "(.+)", line \d+/;
const PYTHON_FOREIGN = /[\\/](?:site|dist)-packages[\\/]|[\\/]lib[\\/]python\d|^<frozen /;

function classify(lines: string[]): Marks {
  const marks = blankMarks(lines);
  for (const [index, line] of lines.entries()) {
    if (FRAME.test(line) && FRAME.test(lines[index - 1] ?? '') && FOREIGN.some((pattern) => pattern.test(line)))
      marks[index] = LIBRARY;
    if (FRAME.test(line) && line === lines[index - 1]) marks[index] = noise('the same frame again');
    // Sanitisers and debuggers number their frames, which makes two different stacks look alike.
    if (NUMBERED_FRAME.test(line)) marks[index] = DETAIL;
    // Rust and Go name the function on one line, and its file on the next.
    if (TWO_LINE_FOREIGN.test(line)) marks.fill(LIBRARY, index - 1, index + 1);
    const file = PYTHON_FRAME.exec(line)?.[1];
    if (!file) continue;
    // Python lists the innermost frame last, and quotes its source under each.
    const end = endOfRun(lines, index + 1, (source) => source.startsWith('    ') && !PYTHON_FRAME.test(source));
    const isLast = !PYTHON_FRAME.test(lines[end] ?? '');
    if (isLast) marks[index] = DETAIL;
    else if (PYTHON_FOREIGN.test(file)) marks.fill(LIBRARY, index, end);
  }
  return marks;
}

export const stackFrames: Filter = {
  content: new RegExp(`${FRAME.source}|${NUMBERED_FRAME.source}|${PYTHON_FRAME.source}|^goroutine \\d+ `),
  classify,
};
