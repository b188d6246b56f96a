// Makes `memhub` a command: a link in a folder on PATH, and that folder in the shell's profile if it is not there yet.
import { existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter } from 'node:path';
import { basename, join, resolve } from 'pathe';
import which from 'which';
import { type Edit, markedBlock } from '../agents/edits.ts';
import { carryOut, planInstall, planRemoval } from '../agents/planner.ts';
import { displayPath, LAUNCHER, PATHS, resolveUserPath, stateFile } from '../client/paths.ts';
import { messageOf } from '../protocol/errors.ts';
import { SHELL } from '../system/config-files/marked-block.ts';
import { readState, writeState } from '../system/files.ts';
import { quoteForFish, quoteForSh } from '../system/shell-quote.ts';

const RECORD_FILE = stateFile('user-path');

interface PathRecord {
  link: string;
  profiles: string[];
}

export interface PathOutcome {
  link: string | null;
  on_path: boolean;
  profiles: string[];
  /** What the user still has to do or know. */
  notes: string[];
}

export function putOnPath(): PathOutcome {
  if (process.platform === 'win32') {
    const on_path = isOnPath(PATHS.bin);
    return {
      link: null,
      on_path,
      profiles: [],
      notes: on_path ? [] : [`Add ${PATHS.bin.replaceAll('/', '\\')} to your PATH.`],
    };
  }
  const folder = resolveUserPath(process.env.MEMHUB_BIN_DIR || '~/.local/bin');
  const link = join(folder, 'memhub');
  const notes: string[] = [];
  mkdirSync(folder, { recursive: true });
  if (!existsSync(link)) {
    rmSync(link, { force: true });
    symlinkSync(LAUNCHER, link);
  } else if (!isOurLink(link))
    notes.push(`${displayPath(link)} is another program's, and was left alone. memhub is ${displayPath(LAUNCHER)}.`);

  const on_path = isOnPath(folder);
  const profiles: string[] = [];
  for (const edit of on_path || process.env.MEMHUB_NO_MODIFY_PATH ? [] : profileEdits(folder)) {
    try {
      carryOut(planInstall(edit.file, [edit]));
      profiles.push(edit.file);
    } catch (error) {
      notes.push(`Could not edit ${displayPath(edit.file)}: ${messageOf(error)}`);
    }
  }
  const earlier = readState<PathRecord>(RECORD_FILE)?.profiles ?? [];
  writeState(RECORD_FILE, { link, profiles: [...new Set([...earlier, ...profiles])] } satisfies PathRecord);
  const command =
    shellName() === 'fish' ? `fish_add_path ${quoteForFish(folder)}` : `export PATH=${quoteForSh(folder)}:"$PATH"`;
  if (!on_path) notes.push(`To use \`memhub\`, ${profiles.length > 0 ? 'open a new terminal or ' : ''}run: ${command}`);
  return { link, on_path, profiles, notes };
}

/** False if typing `memhub` will find nothing, in a new terminal too. */
export function isCommand(): boolean {
  return existsSync(RECORD_FILE) || which.sync('memhub', { nothrow: true }) !== null;
}

export function takeOffPath(): void {
  const record = readState<PathRecord>(RECORD_FILE);
  if (record && isOurLink(record.link)) rmSync(record.link);
  for (const file of record?.profiles ?? []) carryOut(planRemoval(file, [markedBlock(file, '', SHELL)]));
}

function profileEdits(folder: string): Edit[] {
  const home = homedir();
  if (shellName() === 'fish') {
    const file = join(process.env.XDG_CONFIG_HOME || join(home, '.config'), 'fish/conf.d/memhub.fish');
    return [
      markedBlock(file, `contains ${quoteForFish(folder)} $PATH; or set -gx PATH ${quoteForFish(folder)} $PATH`, SHELL),
    ];
  }
  // bash reads only the first of these at login.
  const login =
    ['.bash_profile', '.bash_login'].map((name) => join(home, name)).find((file) => existsSync(file)) ??
    join(home, '.profile');
  const files = shellName() === 'zsh' ? [join(process.env.ZDOTDIR || home, '.zshrc')] : [login, join(home, '.bashrc')];
  const quoted = quoteForSh(folder);
  return files.map((file) =>
    markedBlock(file, `case ":$PATH:" in *:${quoted}:*) ;; *) export PATH=${quoted}:"$PATH" ;; esac`, SHELL),
  );
}

function shellName(): string {
  return basename(process.env.SHELL ?? '');
}

function isOnPath(folder: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((entry) => entry !== '' && resolve(entry) === folder);
}

function isOurLink(link: string): boolean {
  return Boolean(lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) && readlinkSync(link) === LAUNCHER;
}
