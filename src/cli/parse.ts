// citty applies defaults, choices and required arguments. It lets unknown options through and keeps only the last of a
// repeated one, so the words are first sorted and checked here.
import { stripVTControlCharacters } from 'node:util';
import { type ArgDef, type ArgsDef, parseArgs, type ParsedArgs } from 'citty';
import { closest, distance } from 'fastest-levenshtein';
import { MemhubError, messageOf } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { GLOBAL_OPTIONS } from './options.ts';

export interface Parsed {
  args: ParsedArgs;
  /** Every value given for each option. */
  values: Map<string, string[]>;
}

export function usageError(message: string, hint: string): MemhubError {
  return new MemhubError('usage', message, hint);
}

export function suggest(typed: string, known: string[]): string | undefined {
  const best = closest(typed.toLowerCase(), known);
  return distance(typed.toLowerCase(), best) <= Math.max(2, typed.length / 3)
    ? best
    : known.find((name) => name.startsWith(typed));
}

/** A switch that is on by default is written `--no-name`. */
export function spellingsOf(name: string, definition: ArgDef): string[] {
  const aliases = 'alias' in definition ? [definition.alias ?? []].flat() : [];
  return [definition.default === true ? `no-${name}` : name, ...aliases].map((word) =>
    word.length === 1 ? `-${word}` : `--${word}`,
  );
}

/** Text such as "- use pnpm" or "--force is banned" starts with a dash too. */
function isOption(word: string): boolean {
  return /^--?[a-z][\w-]*(=|$)/i.test(word);
}

/** The index of the first word that is neither a global option nor its value, or -1. */
function indexOfFirstWord(argv: string[]): number {
  const takesValue = Object.entries<ArgDef>(GLOBAL_OPTIONS).flatMap(([name, option]) =>
    option.type === 'string' ? spellingsOf(name, option) : [],
  );
  return argv.findIndex((word, at) => !isOption(word) && !takesValue.includes(argv[at - 1] ?? ''));
}

/** Splits memhub's own arguments from those of the command after `run`, which memhub must not parse. */
export function splitOffChild(argv: string[]): [own: string[], child: string[]] {
  const name = indexOfFirstWord(argv);
  const offset = argv[name] === 'run' ? indexOfFirstWord(argv.slice(name + 1)) : -1;
  if (offset < 0) return [argv, []];
  const start = name + 1 + offset;
  return [argv.slice(0, start), argv.slice(argv[start] === '--' ? start + 1 : start)];
}

export function takeCommandName(argv: string[]): [name: string | undefined, rest: string[]] {
  const index = indexOfFirstWord(argv);
  return index < 0 ? [undefined, argv] : [argv[index], argv.toSpliced(index, 1)];
}

export function hasSwitch(argv: string[], ...spellings: string[]): boolean {
  const end = argv.indexOf('--');
  return argv.slice(0, end < 0 ? undefined : end).some((word) => spellings.includes(word));
}

export function parseArguments(argv: string[], command: { args: ArgsDef; takesWords?: boolean }, path: string): Parsed {
  const help = `See \`${path} --help\`.`;
  const definitions: ArgsDef = { ...GLOBAL_OPTIONS, ...command.args };
  const options = Object.entries(definitions).filter(([, definition]) => definition.type !== 'positional');
  const bySpelling = new Map(
    options.flatMap(([name, definition]) => spellingsOf(name, definition).map((spelling) => [spelling, name])),
  );
  const values = new Map<string, string[]>();
  const words: string[] = [];

  const pending = [...argv];
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    if (word === '--') words.push(...pending.splice(0));
    else if (!isOption(word)) words.push(word);
    else {
      const [spelling = '', attached] = word.split(/=(.*)/s);
      const name = bySpelling.get(spelling);
      if (!name) {
        const guess = suggest(
          spelling,
          [...bySpelling.keys()].filter((known) => known.length > 2),
        );
        throw usageError(`Unknown option ${spelling}.${guess ? ` Did you mean ${guess}?` : ''}`, help);
      }
      const { type, default: isOn } = definitions[name]!;
      if (type === 'boolean' && attached !== undefined) throw usageError(`${spelling} takes no value.`, help);
      const value =
        type === 'boolean' ? String(!isOn) : (attached ?? (isOption(pending[0] ?? '') ? undefined : pending.shift()));
      if (!value)
        throw usageError(
          `${spelling} needs a value.`,
          pending[0] ? `If that is "${pending[0]}", write ${spelling}=${pending[0]}. ${help}` : help,
        );
      values.set(name, [...(values.get(name) ?? []), type === 'enum' ? value.toLowerCase() : value]);
    }
  }

  const slots = Object.keys(definitions).length - options.length;
  if (command.takesWords && words.length > slots) words.push(words.splice(slots - 1).join(' '));
  if (words.length > slots)
    throw usageError(`Unexpected argument "${words[slots]}".`, `Quote text that has spaces. ${help}`);
  try {
    return {
      values,
      args: parseArgs(
        [...[...values].map(([name, given]) => `--${name}=${given.at(-1)}`), '--', ...words],
        definitions,
      ),
    };
  } catch (error) {
    throw usageError(stripVTControlCharacters(messageOf(error)), help);
  }
}

export function wholeNumber(value: string | undefined, option: string): number | undefined {
  if (value === undefined) return undefined;
  if (/^[1-9]\d{0,9}$/.test(value)) return Number(value);
  throw usageError(`--${option} takes a whole number above 0, not "${value}".`, `For example: --${option} 10`);
}

/** A time such as 90s, 10m or 2h; a bare number counts seconds. */
export function seconds(value: string | undefined, option: string): number | undefined {
  if (value === undefined) return undefined;
  const [, count, unit = 's'] = /^(\d+(?:\.\d+)?) ?([smh])?$/.exec(value.trim().toLowerCase()) ?? [];
  const total = Math.round(Number(count) * 60 ** 'smh'.indexOf(unit));
  if (total >= 1 && total <= LIMITS.taskSeconds) return total;
  throw usageError(`--${option} takes a time from 1s to 24h, not "${value}".`, `For example: --${option} 10m`);
}

export function oneOf<const Choice extends string>(typed: string, choices: readonly Choice[], subject: string): Choice {
  const choice = choices.find((known) => known === typed.trim().toLowerCase());
  if (choice) return choice;
  throw usageError(`${subject} cannot be "${typed}".`, `Use one of: ${choices.join(', ')}.`);
}
