// Notices a command that passes after a real struggle, so that the agent can be asked to save what it found out.
import { commandsIn } from '../protocol/shell-commands.ts';
import { hidesFailure, isReadOnly } from '../protocol/shell-effects.ts';
import { setMostRecent } from '../system/lru.ts';

/** Not counting routine ones. In real sessions, three missed most of what was worth a note. */
const MIN_FAILURES = 2;
const MAX_COMMANDS = 20;
const OUTPUT_END_CHARS = 2000;

/** A failed assertion, or what a compiler or a linter says of a line. */
const ROUTINE =
  /\bexpect\(|assert|^× |\bexpected\b.*\b(?:got|to|received|but)\b|^\W*(?:--- FAIL|FAILED \S+::)|\berror(?: [A-Z]{2,6}\d{4}|\[E\d+\])|\.\w+:\d+(?::\d+)?:? (?:error|[A-Z]\d{3})|\.go:\d+:\d+: |\d:\d+ +error\b/im;
/** Trying again cures it. */
const FLEETING = /: EOF$|\b(?:ECONNRESET|EAI_AGAIN|rate limit|handshake timeout|bad gateway|service unavailable)\b/im;
/** They come before or after the command that matters, or take a script that is new each time. */
const INCIDENTAL = /^(?:kill|pkill|rm|mv|cp|mkdir|touch|chmod|export|source|set|wait|git add)\b|^\S+ -(?:[ec] |$)/;
const RUNS_FILES = /^(?:\w*sh|node|bun|deno|tsx|python\d?|ruby|php)$/;
const FILTERED = /\| *(?:e?grep|rg|wc)\b|\|\| *true$/;
const COUNTS_FAILURES = /\b[1-9]\d* (?:fail|errors?\b)|\bFAIL/;

interface Attempts {
  failures: number;
  /** A memory came with one of them, so the fix may be saved already. */
  recalled?: boolean;
}

export interface Result {
  command?: string;
  exit_code?: number;
  output?: string;
  /** From `errorLinesOf`. */
  error?: string;
}

export class Struggles {
  /** By program and subcommand, for commands that have failed since they last passed. */
  private readonly open = new Map<string, Attempts>();
  private hasEnded = false;

  /** True, once in a session at most, if this result ends a struggle. */
  endsWith({ command = '', exit_code, output = '', error }: Result): boolean {
    if (this.hasEnded) return false;
    if (error) {
      if (!ROUTINE.test(error) && !FLEETING.test(error)) for (const key of keysOf(command)) this.count(key);
      return false;
    }
    if (exit_code !== 0 || !this.mayBeOpen(command)) return false;
    // The exit code of `npm test | grep ok` says nothing of the tests.
    if (hidesFailure(command) && (FILTERED.test(command) || COUNTS_FAILURES.test(output.slice(-OUTPUT_END_CHARS))))
      return false;
    for (const key of keysOf(command)) {
      const { failures = 0, recalled } = this.open.get(key) ?? {};
      this.hasEnded ||= failures >= MIN_FAILURES && !recalled;
      this.open.delete(key);
    }
    return this.hasEnded;
  }

  noteRecall(command: string): void {
    for (const key of this.mayBeOpen(command) ? keysOf(command) : []) {
      const attempts = this.open.get(key);
      if (attempts) attempts.recalled = true;
    }
  }

  private count(key: string): void {
    const attempts = this.open.get(key) ?? { failures: 0 };
    attempts.failures++;
    setMostRecent(this.open, key, attempts, MAX_COMMANDS);
  }

  /** Spares most passing commands from being parsed. */
  private mayBeOpen(command: string): boolean {
    return [...this.open.keys()].some((key) => key.split(' ').every((word) => command.includes(word)));
  }
}

/** Variants of a command share a key: their flags, variables, wrappers and later arguments may differ. */
function keysOf(line: string): Set<string> {
  const commands = commandsIn(line).filter(
    ({ text, hasOperator }) => !hasOperator && !INCIDENTAL.test(text) && !isReadOnly(text),
  );
  return new Set(
    commands.map(({ words: [program = '', ...args] }) => {
      const first = args.find((word) => !/^(?:-|\d+s?$|run$|exec$)|=/.test(word)) ?? '';
      return RUNS_FILES.test(program) || /^[a-z][\w:-]*$/.test(first) ? `${program} ${first}` : program;
    }),
  );
}
