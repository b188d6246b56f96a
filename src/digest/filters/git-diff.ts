// Every changed line matters, except in files that a tool writes.
import { blankMarks, DETAIL, endOfRun, type Filter, HEADLINE, type Mark, type Marks, noise } from './filter.ts';

const FILE = /^diff --(?:git|cc) /;
const HEADER = /^(?:index |--- |\+\+\+ |(?:old|new|deleted) |similarity |rename |copy |Binary )/;
const GENERATED =
  /(?:\.lock|\.lockb|-lock\.(?:json|ya?ml)|npm-shrinkwrap\.json|\bgo\.sum|\.min\.(?:js|css)|\.(?:js|css)\.map)"?$/;
const SMALL_CHANGE_LINES = 30;
/** A context line. The word "error" in it is source code, not a failure. */
const CONTEXT: Mark = { rank: 'plain' };

function classify(lines: string[]): Marks {
  const marks = blankMarks(lines);
  for (const [start, title] of lines.entries()) {
    if (!FILE.test(title)) continue;
    const body = endOfRun(lines, start + 1, (line) => HEADER.test(line));
    const end = endOfRun(lines, body, (line) => /^[ +\\@-]/.test(line));
    const isBulk = GENERATED.test(title) && end - body > SMALL_CHANGE_LINES;
    marks[start] = HEADLINE;
    for (let index = start + 1; index < end; index++) {
      const line = lines[index]!;
      if (index < body) marks[index] = /^(?:index |--- |\+\+\+ )/.test(line) ? noise() : HEADLINE;
      else if (/^[ +-]{1,2}(?:<{7}|>{7}) /.test(line)) marks[index] = HEADLINE;
      else if (isBulk) marks[index] = noise('changes to a generated file');
      else marks[index] = /^ ?[+@-]/.test(line) ? DETAIL : CONTEXT;
    }
  }
  return marks;
}

export const gitDiff: Filter = { content: FILE, classify };
