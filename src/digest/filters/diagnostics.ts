// Compilers and linters. Every kind of error is shown, and of many alike the first few.
import { countsOf, tally } from '../counting.ts';
import { shapeOf } from '../line.ts';
import { blankMarks, DETAIL, endOfRun, type Filter, HEADLINE, type Mark, type Marks, MINOR, noise } from './filter.ts';

/** Errors with the same message are all shown up to `all`; of more, the `first` few and the last. */
const ERRORS = { all: 10, first: 3 };
/** Under one message. A C++ compiler can list a hundred candidates. */
const NOTES = 5;

const REPEATED_ERROR = noise('the same error again');

const PLACE = String.raw`(?:[A-Za-z]:)?[^\s:(][^:(]{0,200}\.\w{1,10}(?::\d+(?::\d+)?|\(\d+,\d+\)|:\[\d+,\d+\])`;
const FORMS = [
  // gcc, clang, javac, tsc, mypy, MSBuild
  new RegExp(String.raw`^${PLACE}(?::| -) (?:fatal )?(?<level>error|warning|note)\b:? ?(?<message>.*)`),
  // Maven
  new RegExp(String.raw`^\[(?<level>ERROR|WARNING)\] ${PLACE}:? (?<message>.*)`),
  // flake8, Ruff, Pylint
  new RegExp(String.raw`^${PLACE}: (?<message>(?<level>[A-Z]{1,4})\d{3,4}\b.*)`),
  // ESLint, under a line with the file's name
  /^ +\d+:\d+ +(?<level>error|warning) +(?<message>.*)/,
];
/** rustc and Ruff give the place on the next line. */
const ARROW = /^ *--> \S+:\d+/;
const ABOVE_ARROW = /^(?<level>error|warning|[A-Z]{1,4}(?=\d{3}))(?::|\[\w+\]:|\d+) (?<message>.*)/;
const CONTINUES = /^\s+\S|^\d+ |^\.\.\.|^(?:help|note): |^\[(?:ERROR|WARNING)\] {2,}\S/;
/** What leads up to a message: the file, the function, or the chain of includes. */
const LEADS = /^(?:\S+: In |In file included from | +from \S+:\d+[:,]$|\S*[\\/]?\S+\.\w{1,10}$)/;

interface Diagnostic {
  start: number;
  end: number;
  level: 'error' | 'warning' | 'note';
  /** The same for messages that say the same. Warnings are alike whatever they name. */
  kind: string;
}

function headAt(lines: string[], index: number): Record<string, string> | undefined {
  const line = lines[index]!;
  const forms = ARROW.test(lines[index + 1] ?? '') ? [ABOVE_ARROW] : FORMS;
  return forms.map((form) => form.exec(line)?.groups).find(Boolean);
}

function diagnosticsIn(lines: string[]): Diagnostic[] {
  const heads = lines.map((_, index) => headAt(lines, index));
  return heads.flatMap((head, start): Diagnostic[] => {
    if (!head) return [];
    // javac quotes a line of source as it is, above a caret.
    const end = endOfRun(
      lines,
      start + 1,
      (line, index) => !heads[index] && (CONTINUES.test(line) || /^\s*\^$/.test(lines[index + 1] ?? '')),
    );
    const message = head.message!.replace(/\s+/g, ' ');
    if (head.level === 'note') return [{ start, end, level: 'note', kind: '' }];
    // Among the linters' codes, only these are real errors. The rest are style warnings.
    if (!/^(?:error|F)$/i.test(head.level!) && !/^E(?:9\d\d|\d{4})\b/.test(message))
      return [{ start, end, level: 'warning', kind: shapeOf(message).replace(/[`'‘"][^`'’"]{0,200}[`'’"]/g, '_') }];
    // "mismatched types" and "cannot find symbol" say which only further down.
    const particulars = lines.slice(start + 1, end).map((line) => /\^ (\w.*)|symbol: (.*)/.exec(line)?.[0] ?? '');
    return [{ start, end, level: 'error', kind: message + particulars.join('') }];
  });
}

function marksOfEach(all: Diagnostic[]): Mark[] {
  const [totals, count] = [countsOf(all.map(({ kind }) => kind)), tally()];
  const hasErrors = all.some(({ level }) => level === 'error');
  let [parent, notes] = [DETAIL, 0];
  return all.map(({ level, kind }) => {
    if (level === 'note')
      return parent.rank !== 'noise' && ++notes > NOTES ? noise('more notes') : parent === HEADLINE ? DETAIL : parent;
    const [total, nth] = [totals.get(kind)!, count(kind)];
    // With no error, warnings may be what failed the command.
    const isShown =
      level === 'error' || !hasErrors
        ? total <= ERRORS.all || nth <= ERRORS.first || nth === total
        : nth === 1 || total === 2;
    if (level === 'error') parent = isShown ? HEADLINE : REPEATED_ERROR;
    else parent = isShown ? MINOR : noise('similar warnings');
    notes = 0;
    return parent;
  });
}

function fileOf(lines: string[]): string | undefined {
  return lines
    .map((line) => /^(?:\[ERROR\] | *--> )?((?:[A-Za-z]:)?[^\s:(]+\.\w+)(?:[:(]|$)/.exec(line)?.[1])
    .find(Boolean);
}

function classify(lines: string[]): Marks {
  const marks = blankMarks(lines);
  const all = diagnosticsIn(lines);
  let [leadStart, leadEnd] = [0, 0];
  for (const [index, mark] of marksOfEach(all).entries()) {
    const { start, end } = all[index]!;
    marks.fill(mark === HEADLINE ? DETAIL : mark, start, end);
    marks[start] = mark;

    // What leads up to a group of messages ranks with the highest of them.
    let first = start;
    while (first > 0 && !marks[first - 1] && LEADS.test(lines[first - 1]!)) first--;
    if (first < start || !marks[start - 1]) [leadStart, leadEnd] = [first, start];
    if (first < start || (mark.rank !== 'noise' && marks[leadStart] !== HEADLINE)) marks.fill(mark, leadStart, leadEnd);
    // The gap's marker names each file, since each has to be fixed.
    if (mark === REPEATED_ERROR)
      marks[start] = { ...mark, file: fileOf([lines[start]!, lines[start + 1] ?? '', lines[leadStart]!]) };
  }
  return marks;
}

export const diagnostics: Filter = {
  content: new RegExp([...FORMS, ARROW].map(({ source }) => source.replace(/\?<\w+>/g, '?:')).join('|')),
  classify,
};
