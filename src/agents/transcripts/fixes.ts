// The commands that failed in one turn, each with what then worked.
import { errorSignatureOf } from '../../digest/commands.ts';
import { errorLinesOf, type Ran } from '../../digest/error-lines.ts';
import type { Entry } from '../../protocol/history.ts';
import { hidesFailure } from '../../protocol/shell-effects.ts';
import { keptText } from './kept-text.ts';
import { type Happening, remedyOf } from './remedy.ts';
import { type Attempt, attemptOf, isChanged, isRerun } from './retries.ts';

const MAX_OPEN = 20;
/** After more than this has happened, nothing tells which of it was the fix. */
const MAX_SINCE = 60;
const ERRORS_PER_COMMAND = 3;
/** How soon after a failure a changed command counts as another try at it. */
const CHANGED_WITHIN = 3;
const MAX_CHARS = { command: 4000, output: 200_000 };
const TAIL_CHARS = 4000;
/** Where a pipe hides the exit code, these tell that the command has not passed yet. */
const STILL_FAILING = /\b[1-9]\d* (?:tests? )?(?:fail|errors?\b)|\bFAIL(?:ED)?\b|\(fail\)|[✗✘]/;

interface Failure {
  attempt: Attempt;
  error: string;
  signature: string;
  /** What has happened since. */
  since: Happening[];
  /** The command has failed in another way since, so what follows is about that. */
  isOvertaken: boolean;
}

export class Fixes {
  private open: Failure[] = [];
  private readonly signatures = new Set<string>();

  note(happening: Happening): void {
    for (const { since, isOvertaken } of this.open) if (!isOvertaken) since.push(happening);
    this.open = this.open.filter(({ since }) => since.length <= MAX_SINCE);
  }

  /** Returns the failures that it resolves. */
  ran(ran: Ran & { command: string }): Entry[] {
    const error = errorOf(ran);
    const attempt = error || this.open.length > 0 ? attemptOf(keptText(ran.command, MAX_CHARS.command)) : undefined;
    if (!attempt) return [];
    if (error) this.addFailure(attempt, error);
    if (error || !hasPassed(ran)) return [];
    const resolved = this.open.filter((failure) => isResolvedBy(failure, attempt));
    this.open = this.open.filter((failure) => !resolved.includes(failure));
    this.note({ kind: 'ran', text: attempt.text });
    return resolved.flatMap(({ attempt: failed, error: lines, since }) => {
      const remedy = remedyOf({ ...failed, error: lines }, attempt, since);
      return remedy ? { kind: 'fixed', command: failed.text, error: lines, remedy } : [];
    });
  }

  private addFailure(attempt: Attempt, error: string): void {
    const signature = errorSignatureOf(error);
    const earlier = this.open.filter((failure) => isRerun(failure.attempt, attempt));
    for (const failure of earlier)
      failure.isOvertaken = failure.signature !== signature && failure.since.some(({ kind }) => kind === 'edited');
    // A test that goes red and green ten times is one piece of work.
    const key = `${attempt.words.join(' ')}\n${signature}`;
    if (this.signatures.has(key) || earlier.length >= ERRORS_PER_COMMAND) return;
    if (this.open.some((failure) => failure.signature === signature && earlier.includes(failure))) return;
    this.signatures.add(key);
    this.open = [...this.open, { attempt, error, signature, since: [], isOvertaken: false }].slice(-MAX_OPEN);
  }
}

function errorOf(ran: Ran): string | undefined {
  const error = errorLinesOf(ran);
  const output = error && keptText(ran.output!, MAX_CHARS.output);
  // Again, since those lines are shortened, and half of a secret or of a private block is no longer recognised.
  return error && output !== ran.output!.trim() ? errorLinesOf({ ...ran, output }) : error;
}

function hasPassed({ command = '', exit_code, output }: Ran): boolean {
  if (exit_code || (exit_code === undefined && output === undefined)) return false;
  return (exit_code === 0 && !hidesFailure(command)) || !STILL_FAILING.test(output?.slice(-TAIL_CHARS) ?? '');
}

function isResolvedBy({ attempt, error, since }: Failure, passed: Attempt): boolean {
  if (isRerun(attempt, passed)) return true;
  const steps = since.filter(({ kind }) => kind !== 'said');
  const isNextTry = steps.length < CHANGED_WITHIN && steps.every(({ kind }) => kind === 'ran');
  return isNextTry && isChanged(attempt, error, passed);
}
