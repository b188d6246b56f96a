// The newest commits whole, and each older one as a line.
import { blankMarks, DETAIL, endOfRun, type Filter, type Marks } from './filter.ts';

const COMMIT = /^commit ([\da-f]{7})[\da-f]*\b(.*)/;
const WHOLE_COMMITS = 5;

function classify(lines: string[]): Marks {
  const marks = blankMarks(lines);
  let commits = 0;
  for (const [start, line] of lines.entries()) {
    const [, hash, refs] = COMMIT.exec(line) ?? [];
    if (!hash) continue;
    const message = endOfRun(lines, start + 1, (field) => /^\w+: /.test(field)) + 1;
    const end = endOfRun(lines, message, (text) => text === '' || text.startsWith('    '));
    marks.fill(DETAIL, start, end);
    const subject = lines[message]?.trim();
    const isBreaking = lines.slice(message, end).some((text) => text.includes('BREAKING'));
    if (++commits > WHOLE_COMMITS && subject && !isBreaking)
      marks[start] = { rank: 'plain', summary: { text: `${hash}${refs} ${subject}`, lines: end - start } };
  }
  return marks;
}

export const gitLog: Filter = { content: /^commit [\da-f]{40}\b/, classify };
