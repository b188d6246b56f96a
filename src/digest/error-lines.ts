// The few lines of a failed command's output that name its cause, for recall to search by.
import { hidesFailure, isReadOnly } from '../protocol/shell-effects.ts';
import { clipMiddle, oneLine } from '../protocol/text.ts';
import { atMostEach } from '../system/collections.ts';
import { rankLines } from './digest.ts';
import { errorCodesIn, looksLikeError } from './error-words.ts';
import { type Entry, isBlank, type Line, shapeOf, shorten, toLine } from './line.ts';

const READ_CHARS = 2_000_000;
/** Of a longer output, these many lines are ranked: from its start, those between that look like errors, and from its end. */
const SAMPLED = { head: 300, middle: 400, tail: 800 };
const MAX_LINES = 8;
const LINE_CHARS = 300;
const LAST_LINES = 3;
/** A person's Ctrl-C, or a host's time limit. */
const STOPPED = [130, 143];

/** What a message of failure starts with. Only this marks a failure when the exit code does not. */
const MESSAGE =
  /^(?:E )?\W{0,12}(?:[\w.$]{0,80}(?:Error|Exception)(?: \[\w+\])?: |(?:error|fatal|panic)(?:\[\w+\])?: |npm (?:error|ERR!) |ERR_\w+ )|\berror [A-Z]{2,6}\d{4}: |: (?:fatal )?error: |: command not found$/im;
/** It says that something failed, and not what. */
const SUMMARY =
  /^\W*(?:exit (?:code|status)|npm (?:error|ERR!) (?:A complete log|errno|path|workspace|location|command|Lifecycle)|(?:error:? )?(?:script |command |").{0,80}(?:exited with|failed with)|ELIFECYCLE|Traceback|make\b.*\*\*\*|throw |raise |(?:tests?|test (?:files|suites)):? +\d|(?:found )?\d+ (?:errors?|fail|problems?))/i;
/** A package manager prints the script that it runs. */
const ECHO = /^\$ /;
const FRAME = /^\s+(?:at |File ")/;
/** A path's folders match whatever names the project. A quoted one may be a module's name, so it stays unless absolute. */
const FOLDERS =
  /(?:(?<![\w.@~+'"/\\\]-])|(?<=['"])(?=[/\\]|file:|[A-Z]:))(?:file:\/\/|[A-Z]:)?[\w.@~+[\]-]{0,80}(?:[\\/][\w.@~+[\]-]{1,80}){1,30}[\\/]/g;

export interface Ran {
  command?: string;
  exit_code?: number;
  output?: string;
}

/** Undefined unless the command failed in a way that a memory could help with. */
export function errorLinesOf({ command = '', exit_code, output }: Ran): string | undefined {
  if (!output || STOPPED.includes(exit_code ?? 0)) return undefined;
  const read = clipMiddle(output, READ_CHARS);
  const isFailure = exit_code ? true : (exit_code === undefined || hidesFailure(command)) && MESSAGE.test(read);
  if (!isFailure || (command && isReadOnly(command))) return undefined;

  const entries = rankLines(sampleOf(read), command).filter(
    ({ text }) => !isBlank(text) && ![SUMMARY, ECHO, FRAME].some((pattern) => pattern.test(text)),
  );
  const telling = entries.filter((entry) => tellingOf(entry) > 0);
  // Many causes have no error word, such as "Address already in use".
  const chosen = (entries.length <= MAX_LINES ? entries : telling.length > 0 ? telling : entries.slice(-LAST_LINES))
    .toSorted((a, b) => tellingOf(b) - tellingOf(a))
    .filter(atMostEach(1, ({ text }) => shapeOf(withoutFolders(text)).replace(/^\S+[:(]0\S* /, '')))
    .slice(0, MAX_LINES);
  return chosen.map(({ text }) => shorten(withoutFolders(text), LINE_CHARS)).join('\n') || undefined;
}

function sampleOf(output: string): Line[] {
  const all = output.split('\n').map((raw, index) => ({ raw, number: index + 1 }));
  const tail = all.splice(-SAMPLED.tail);
  const middle = all
    .splice(SAMPLED.head)
    .filter(({ raw }) => looksLikeError(raw) || errorCodesIn(raw).length > 0)
    .filter(atMostEach(1, ({ raw }) => shapeOf(raw)));
  return [...all, ...middle.slice(0, SAMPLED.middle), ...tail].map(({ raw, number }) => toLine(raw.trimEnd(), number));
}

function tellingOf({ text, rank }: Entry): number {
  if (rank === 'noise' || rank === 'minor') return 0;
  const isCause = rank === 'headline' || (rank === 'detail' && looksLikeError(text));
  return 2 * Number(errorCodesIn(text).length > 0) + 2 * Number(MESSAGE.test(text)) + Number(isCause);
}

function withoutFolders(text: string): string {
  return oneLine(text.replace(FOLDERS, ''));
}
