import type { ArgsDef, ParsedArgs } from 'citty';
import type { Session } from './session.ts';

export interface Invocation<Args extends ArgsDef> extends Session {
  args: ParsedArgs<Args>;
  /** Every value of an option, whether it was repeated or written with commas. */
  list(option: keyof Args & string): string[];
  /** Every value of a repeated option, without splitting at commas. */
  values(option: keyof Args & string): string[];
}

/** A command returns a value. Printing it and choosing the exit code are left to `run.ts`: `ok: false` exits 1. */
export interface Command<Args extends ArgsDef = ArgsDef, Result = unknown> {
  purpose: string;
  args: Args;
  /** The last positional takes all the remaining words, so that they need no quotes. */
  takesWords?: boolean;
  examples: string[];
  /** Used by memhub itself, and left out of the help. */
  hidden?: boolean;
  /** The command installs or removes versions itself, so `installIfNewer` is skipped. */
  managesProgram?: boolean;
  /** If it returns a promise, that is the command's work, and no session is loaded. */
  runInstead?(args: ParsedArgs<Args>, words: string[]): Promise<void> | undefined;
  /** Returns undefined if it has written its own output. */
  run(invocation: Invocation<Args>): Promise<Result>;
  text(result: Result): string;
}

/** A command that runs another. It gets no session, since loading one would slow every command that it wraps. */
export interface Wrapper<Result extends { exit_code: number } = { exit_code: number }> extends Pick<
  Command<ArgsDef, Result>,
  'purpose' | 'args' | 'examples' | 'text'
> {
  wrap(argv: string[], json: boolean): Promise<Result>;
}

export interface Group {
  purpose: string;
  commands: Record<string, Command | Group>;
  /** The subcommand that runs when none is named. */
  defaultCommand?: string;
}

export function defineCommand<const Args extends ArgsDef, Result>(command: Command<Args, Result>): Command {
  return command as unknown as Command;
}

export function isGroup(entry: Command | Wrapper | Group): entry is Group {
  return 'commands' in entry;
}

export function listedIn({ commands }: Group): [name: string, entry: Command | Group][] {
  return Object.entries(commands).filter(([, entry]) => isGroup(entry) || !entry.hidden);
}
