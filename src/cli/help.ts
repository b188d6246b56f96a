// Every help page has one shape: purpose, usage, options, examples.
import type { ArgDef, ArgsDef } from 'citty';
import { VERSION } from '../protocol/version.ts';
import { type Command, type Group, isGroup, listedIn, type Wrapper } from './command.ts';
import { COMMANDS, COMMANDS_BY_NAME, EVERYDAY_COMMANDS } from './commands/index.ts';
import { GLOBAL_OPTIONS } from './options.ts';
import { spellingsOf } from './parse.ts';
import { accent, bold, columns, indented } from './style.ts';

export function mainHelp(): string {
  const more = columns([
    [accent('memhub help all'), `List all ${Object.keys(COMMANDS_BY_NAME).length} commands`],
    [accent('memhub help COMMAND'), "Show a command's options and examples"],
  ]);
  const sections = Object.entries(EVERYDAY_COMMANDS).map(([heading, names]) => commandList(heading, names));
  return overview([...sections, section('More', more)]);
}

export function fullHelp(): string {
  return overview(Object.entries(COMMANDS).map(([heading, entries]) => commandList(heading, Object.keys(entries))));
}

function commandList(heading: string, names: string[]): string {
  return section(heading, columns(names.map((name) => [accent(name.padEnd(11)), COMMANDS_BY_NAME[name]!.summary])));
}

function overview(sections: string[]): string {
  const examples = [
    'memhub setup',
    'memhub memorize "The staging database is on port 6543"',
    'memhub recall "which port is staging on?"',
  ];
  return page(
    `memhub ${VERSION}: one long-term memory for all of your coding agents.`,
    'memhub COMMAND [options]',
    sections,
    {},
    examples,
  );
}

export function groupHelp(path: string, group: Group): string {
  const shown = listedIn(group);
  const byDefault = group.commands[group.defaultCommand ?? ''];
  const list = section(
    'Commands',
    columns(shown.map(([name, command]) => [accent(name), command.purpose.split('\n')[0]!])),
  );
  const usage = `${path} ${byDefault ? '[COMMAND]' : 'COMMAND'} [options]`;
  return page(group.purpose, usage, [list], byDefault && !isGroup(byDefault) ? byDefault.args : {}, examplesOf(group));
}

function examplesOf(entry: Command | Group): string[] {
  return isGroup(entry) ? listedIn(entry).flatMap(([, inner]) => examplesOf(inner)) : entry.examples.slice(0, 1);
}

export function commandHelp(path: string, command: Command | Wrapper): string {
  return page(command.purpose, usageOf(path, command), [], command.args, command.examples);
}

export function usageOf(path: string, command: Command | Wrapper): string {
  const positionals = Object.entries(command.args).filter(([, definition]) => definition.type === 'positional');
  const usage = positionals.map(([name, { required }]) =>
    required === false ? `[${name.toUpperCase()}]` : name.toUpperCase(),
  );
  const words = 'wrap' in command ? ['[options]', `${usage[0]}…`] : [...usage, '[options]'];
  return [path, ...words].join(' ');
}

function page(purpose: string, usage: string, sections: string[], args: ArgsDef, examples: string[]): string {
  const options = Object.entries<ArgDef>({ ...args, ...GLOBAL_OPTIONS, ...args })
    .toSorted(([, a], [, b]) => Number(b.type === 'positional') - Number(a.type === 'positional'))
    .map(([name, option]) => [accent(labelOf(name, option)), option.description ?? '']);
  return [
    purpose,
    section('Usage', usage),
    ...sections,
    section('Options', columns(options)),
    section('Examples', examples.join('\n')),
  ].join('\n\n');
}

export function labelOf(name: string, option: ArgDef): string {
  if (option.type === 'positional') return name.toUpperCase();
  const value =
    option.type === 'enum' ? option.options?.join('|') : option.type === 'string' && (option.valueHint ?? 'TEXT');
  const [long, ...aliases] = spellingsOf(name, option);
  return [...aliases.filter((alias) => alias.length === 2), long].join(', ') + (value ? ` ${value}` : '');
}

function section(heading: string, body: string): string {
  return `${bold(heading)}\n${indented(body)}`;
}
