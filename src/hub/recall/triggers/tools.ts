// The files that a tool call touches, and the commands that it runs.
import { isAbsolute, join, normalize } from 'pathe';
import { LIMITS } from '../../../protocol/limits.ts';
import type { HookEvent } from '../../../protocol/hook-events.ts';
import { commandsIn, type ShellCommand } from '../../../protocol/shell-commands.ts';
import { bearsOn, keysOfCommand, normalised } from '../../text/anchors/commands.ts';
import { fitOfFile, keysOfFile, type TouchedFile } from '../../text/anchors/files.ts';
import { isFileName, pathsIn, segmentsOf } from '../../text/paths.ts';
import type { Trigger } from './trigger.ts';

/** What follows is a here-document or a long message. */
const COMMAND_CHARS = 3000;
const MAX_COMMANDS = 20;
/** Their arguments are text, or files that the agent has finished with. */
const TOUCHES_NO_FILE = /^(?:echo|printf|cd|gh|git (?:commit|add|push|checkout -b|switch|branch))(?: |$)/;

/** An agent reads far more files than it changes, so the weakest ties wait for an edit. */
const READ_FACTOR = 0.85;

const parsed = new WeakMap<HookEvent, ShellCommand[]>();

/** Also after a command, since some hosts take no text before one. */
function commandsOf(event: HookEvent): ShellCommand[] {
  if (event.type !== 'pre_exec' && event.type !== 'post_exec') return [];
  if (!parsed.has(event))
    parsed.set(event, commandsIn(event.command?.slice(0, COMMAND_CHARS) ?? '').slice(0, MAX_COMMANDS));
  return parsed.get(event)!;
}

export const commandTrigger: Trigger = {
  phase: 'command',
  subjectOf(event) {
    const commands = commandsOf(event).flatMap(({ words, hasOperator }) => (hasOperator ? [] : [normalised(words)]));
    if (commands.length === 0) return undefined;
    return {
      anchors: {
        keys: commands.flatMap(keysOfCommand),
        fitOf: (anchor) =>
          Number(anchor.kind !== 'file' && commands.some((words) => bearsOn(anchor, words, event.command!))),
      },
    };
  },
};

export const fileTrigger: Trigger = {
  phase: 'file',
  subjectOf(event) {
    const given = event.type === 'file' ? (event.files ?? []) : pathsInCommands(commandsOf(event));
    const files = given.slice(0, LIMITS.eventFiles).map((path) => located(path, event));
    if (files.length === 0) return undefined;
    const factor = event.access === 'edit' ? 1 : READ_FACTOR;
    return {
      anchors: {
        keys: files.flatMap(({ path }) => keysOfFile(path)),
        fitOf: (anchor, home) =>
          anchor.kind === 'file' ? factor * Math.max(...files.map((file) => fitOfFile(anchor, file, home))) : 0,
      },
    };
  },
};

/** From the working folder, past any `cd`. */
function pathsInCommands(commands: ShellCommand[]): string[] {
  let folder = '.';
  const from = (path: string): string => (isAbsolute(path) || path.startsWith('~') ? path : join(folder, path));
  const paths = commands.flatMap(({ words, text, hasOperator }) => {
    if (words[0] === 'cd' && words[1]) folder = from(words[1]);
    if (!hasOperator && TOUCHES_NO_FILE.test(text)) return [];
    const named = words.flatMap((word) =>
      /\s/.test(word) ? (isFileName(word) && !word.includes('\n') ? word : []) : pathsIn(`\`${word}\``),
    );
    return named.filter((path) => !path.includes('*')).map(from);
  });
  return [...new Set(paths)];
}

/** The project's top is as far above `cwd` as `folder` is deep. */
function located(given: string, { cwd, folder = '' }: HookEvent): TouchedFile {
  const path = normalize(given);
  if (path.startsWith('~/')) return { path: path.slice(1) };
  if (!cwd) return { path: isAbsolute(path) ? path.slice(1) : join(folder, path) };
  const absolute = isAbsolute(path) ? path : join(cwd, path);
  const top = join(cwd, ...segmentsOf(folder).map(() => '..'), '/');
  return {
    path: absolute.toLowerCase().startsWith(top.toLowerCase()) ? absolute.slice(top.length) : absolute,
    absolute,
  };
}
