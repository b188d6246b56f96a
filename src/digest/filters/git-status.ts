// Keeps git's state and every conflict. Of many numbered or generated files in one place, it keeps the first few.
import { countsOf, tally } from '../counting.ts';
import { DETAIL, type Filter, HEADLINE, type Marks, noise } from './filter.ts';

const ALIKE = { all: 12, first: 3 };
const ENTRY = /^(?:\t|[ MADRC?][ MADRC?] )(?=\S)/;
const CONFLICT = /^\t(?:both |\w+ by (?:us|them):|双方|由(?:我们|他们))|^(?:U[UAD]|[AD]U|AA|DD) /;

/** The change, the folder and the extension. */
function kindOf(line: string): string {
  return line.replace(/[^\s/]*?(\.\w+)?"?$/, (name, extension = '') => `${/\d/.test(name) ? '0' : ''}*${extension}`);
}

function classify(lines: string[]): Marks {
  const kinds = lines.map((line) => (ENTRY.test(line) && line.length < 500 ? kindOf(line) : undefined));
  const [totals, countSoFar] = [countsOf(kinds.filter((kind) => kind !== undefined)), tally()];
  return lines.map((line, index) => {
    if (CONFLICT.test(line)) return HEADLINE;
    if (/^ {2}\(use "git (?:add|restore|add\/rm) .*to (?:unstage|update|discard|include)/.test(line)) return noise();
    const kind = kinds[index];
    if (!kind)
      return /^(?:On branch |HEAD detached |Your branch |You (?:are|have) |All conflicts |.*rebase in progress)/.test(
        line,
      )
        ? HEADLINE
        : undefined;
    // Distinctly named files get a higher limit than numbered ones.
    const all = kind.includes('0*') ? ALIKE.all : 5 * ALIKE.all;
    return totals.get(kind)! > all && countSoFar(kind) > ALIKE.first
      ? noise(`more of ${kind.replace('0*', '*').replace(/\s+/g, ' ').trim()}`)
      : DETAIL;
  });
}

export const gitStatus: Filter = {
  command: /\bgit\b.* status\b/,
  content: /^(?:Changes (?:to be committed|not staged for commit)|Untracked files|Unmerged paths):$/,
  classify,
};
