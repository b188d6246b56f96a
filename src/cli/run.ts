// Finds the command, runs it, prints its value as text or JSON, and gives the exit code.
import type { ArgDef } from 'citty';
import { describeError, errnoOf, type MemhubError } from '../protocol/errors.ts';
import { splitList } from '../protocol/text.ts';
import { VERSION } from '../protocol/version.ts';
import { type Command, type Group, isGroup, listedIn, type Wrapper } from './command.ts';
import { ALIASES, COMMANDS_BY_NAME } from './commands/index.ts';
import { GLOBAL_OPTIONS } from './options.ts';
import {
  hasSwitch,
  parseArguments,
  spellingsOf,
  splitOffChild,
  suggest,
  takeCommandName,
  usageError,
} from './parse.ts';
import { synonymOf } from './synonyms.ts';
import { messages, printable, showProgress } from './terminal.ts';

interface Output {
  value: unknown;
  text(): string;
  exitCode?: number;
}

export async function runCli(words: string[]): Promise<number> {
  const [argv, child] = splitOffChild(words);
  watchOutput(child.length > 0);
  const json = hasSwitch(argv, '--json');
  const print = (text: string): void => void (text && process.stdout.write(`${text}\n`));
  try {
    const { value, text, exitCode } = await route(argv, child).finally(showProgress);
    if (value !== undefined) print(json ? JSON.stringify(value, null, 2) : printable(text()));
    return exitCode ?? ((value as { ok?: unknown } | null | undefined)?.ok === false ? 1 : 0);
  } catch (thrown) {
    const error = describeError(thrown);
    if (json) print(JSON.stringify({ ok: false, error }, null, 2));
    else messages.error([error.message, error.hint].filter(Boolean).join('\n'));
    return error.code === 'usage' ? 2 : 1;
  }
}

/** A closed pipe, as with `| head`, is not a failure. Under `memhub run`, the command still runs to its end. */
function watchOutput(isWrapping: boolean): void {
  process.stderr.on('error', () => isWrapping || process.exit(0));
  process.stdout.on('error', (error) => {
    const hasLeft = ['EPIPE', 'ECONNRESET', 'EOF'].includes(errnoOf(error) ?? '');
    if (!hasLeft) messages.error(`The output could not be written: ${error.message}`);
    if (!isWrapping) process.exit(hasLeft ? 0 : 1);
  });
}

async function route(argv: string[], child: string[] = []): Promise<Output> {
  const [typed, rest] = takeCommandName(argv);
  if (typed === 'help') return routeHelp(rest);
  if (typed === 'version' || (!typed && hasSwitch(argv, '--version', '-v', '-V')))
    return { value: { version: VERSION }, text: () => VERSION };
  if (!typed) {
    parseArguments(argv, { args: {} }, 'memhub');
    return asHelp((pages) => pages.mainHelp());
  }
  if (Object.hasOwn(ALIASES, typed)) return route([...ALIASES[typed]!, ...rest]);

  if (!Object.hasOwn(COMMANDS_BY_NAME, typed)) throw unknownCommand(typed, Object.keys(COMMANDS_BY_NAME), 'memhub');
  const entry = await COMMANDS_BY_NAME[typed]!.load();
  const path = `memhub ${typed}`;
  if ('wrap' in entry) return wrap(entry, rest, child, path);
  return descend(entry, rest, path);
}

function routeHelp(argv: string[]): Promise<Output> {
  const [topic, rest] = takeCommandName(argv);
  if (topic ? topic !== 'all' : !hasSwitch(argv, '--all', '-a')) return route(['--help', ...argv]);
  parseArguments(rest, { args: { all: { type: 'boolean', alias: 'a' } } }, 'memhub');
  return asHelp((pages) => pages.fullHelp());
}

function descend(entry: Command | Group, argv: string[], path: string): Promise<Output> {
  if (!isGroup(entry)) return execute(entry, argv, path);
  const [subcommand, rest] = takeCommandName(argv);
  const byDefault = entry.commands[entry.defaultCommand ?? ''];
  // In `review --limit 5`, the first word is an option's value.
  const followsOption = isOwnOption(argv[argv.indexOf(subcommand ?? '') - 1]);
  const takesWords = byDefault && !isGroup(byDefault) && byDefault.takesWords;
  const isValue =
    byDefault &&
    subcommand &&
    (Object.hasOwn(entry.commands, subcommand) ? takesWords && followsOption : takesWords || followsOption);
  const names = listedIn(entry).map(([name]) => name);
  if (subcommand && !isValue) {
    if (!Object.hasOwn(entry.commands, subcommand)) throw unknownCommand(subcommand, names, path);
    return descend(entry.commands[subcommand]!, rest, `${path} ${subcommand}`);
  }
  if (hasSwitch(argv, '--help', '-h')) return asHelp((pages) => pages.groupHelp(path, entry));
  if (byDefault) return descend(byDefault, argv, `${path} ${entry.defaultCommand}`);
  throw usageError(`${path} needs one of: ${names.join(', ')}.`, `See \`${path} --help\`.`);
}

function isOwnOption(word = ''): boolean {
  const globals = Object.entries<ArgDef>(GLOBAL_OPTIONS).flatMap(([name, option]) => spellingsOf(name, option));
  return /^-[^=]+$/.test(word) && !globals.includes(word);
}

function unknownCommand(typed: string, available: string[], path: string): MemhubError {
  const guess = synonymOf(typed, available) ?? suggest(typed, available);
  return usageError(
    `Unknown command "${typed}".${guess ? ` Did you mean \`${path} ${guess}\`?` : ''}`,
    path === 'memhub' ? '`memhub help all` lists every command.' : `See \`${path} --help\`.`,
  );
}

async function execute(command: Command, argv: string[], path: string): Promise<Output> {
  if (hasSwitch(argv, '--help', '-h')) return asHelp((pages) => pages.commandHelp(path, command));
  const { args, values } = parseArguments(argv, command, path);
  const { installIfNewer } = await import('./program/install-if-newer.ts');
  if (!command.hidden && !command.managesProgram) await installIfNewer();
  const instead = command.runInstead?.(args, argv);
  if (instead) return instead.then(() => ({ value: undefined, text: () => '' }));
  const session = (await import('./session.ts')).createSession(args);
  const value = await command.run({
    ...session,
    args,
    list: (option) => (values.get(option) ?? []).flatMap(splitList),
    values: (option) => values.get(option) ?? [],
  });
  await session.noteReindexing();
  return { value, text: () => command.text(value) };
}

async function wrap(wrapper: Wrapper, argv: string[], child: string[], path: string): Promise<Output> {
  if (hasSwitch(argv, '--help', '-h')) return asHelp((pages) => pages.commandHelp(path, wrapper));
  const { args } = parseArguments([...argv, '--', ...child.slice(0, 1)], wrapper, path);
  const value = await wrapper.wrap(child, Boolean(args.json));
  return { value, text: () => wrapper.text(value), exitCode: value.exit_code };
}

async function asHelp(pageOf: (pages: typeof import('./help.ts')) => string): Promise<Output> {
  const help = pageOf(await import('./help.ts'));
  return { value: { help }, text: () => help };
}
