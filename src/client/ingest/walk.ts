// Lists a folder's files as git would see them.
import { type Dirent, readdirSync, statSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import { dirname, join, relative } from 'pathe';
import { messageOf } from '../../protocol/errors.ts';
import { readText } from '../../system/files.ts';
import { findRepository } from '../repository.ts';
import { isToolMetadata, isDependencyFolder, isSecretFolder, LIKELY_SECRET } from './read-file.ts';

export interface Entry {
  path: string;
  /** Why it is not read. A folder's path ends in a slash. */
  problem?: { status: 'skipped' | 'failed'; reason: string };
}

export interface Listing {
  entries: Entry[];
  /** How many files and folders a .gitignore left out. */
  ignored: number;
  /** How many subfolders were skipped because `recursive` is off. */
  subfolders: number;
}

/** The patterns of one .gitignore, and the folder that it is in, with its last slash. */
interface Rules {
  folder: string;
  patterns: Ignore;
}

/** `root` is a real path. `include` is in the form of a .gitignore; with none, every file is included. */
export function walk(root: string, recursive: boolean, include: string[]): Listing {
  const listing: Listing = { entries: [], ignored: 0, subfolders: 0 };
  const wanted = include.length > 0 ? ignore({ allowRelativePaths: true }).add(include) : undefined;
  const wantsDependencies = root.split('/').some(isDependencyFolder);
  const leaveOut = (path: string, reason: string, status: 'skipped' | 'failed' = 'skipped'): void =>
    void listing.entries.push({ path, problem: { status, reason } });

  function visit(folder: string, inherited: Rules[]): void {
    let children: Dirent[], rules: Rules[];
    try {
      children = readdirSync(folder, { withFileTypes: true });
      // An unreadable .gitignore fails the whole folder, since any of its files may be private.
      rules = children.some(({ name }) => name === '.gitignore') ? [...inherited, ...rulesIn(folder)] : inherited;
    } catch (error) {
      return leaveOut(folder, messageOf(error), 'failed');
    }
    for (const child of children) {
      const isFolder = child.isDirectory();
      const path = `${folder}${child.name}${isFolder ? '/' : ''}`;
      if (
        isToolMetadata(child.name, isFolder) ||
        (!isFolder && wanted && !wanted.ignores(path.slice(withSlash(root).length)))
      )
        continue;
      if (isIgnored(rules, path)) listing.ignored++;
      // A link may lead anywhere, such as to a key outside the folder.
      else if (child.isSymbolicLink()) leaveOut(path, 'a link');
      else if (child.isFile()) listing.entries.push({ path });
      else if (!isFolder) leaveOut(path, 'not a regular file');
      else if (!recursive) listing.subfolders++;
      else if (isSecretFolder(child.name)) leaveOut(path, LIKELY_SECRET);
      else if (isDependencyFolder(child.name) && !wantsDependencies) leaveOut(path, 'dependencies');
      else visit(path, rules);
    }
  }
  // A folder that is asked for by name is read, even if the rules above it leave it out.
  const above = rulesAbove(root);
  visit(withSlash(root), isIgnored(above, withSlash(root)) ? [] : above);
  return listing;
}

export function isIgnoredByGit(path: string): boolean {
  return isIgnored(rulesAbove(path), statSync(path).isDirectory() ? withSlash(path) : path);
}

export function withSlash(folder: string): string {
  return folder.replace(/\/?$/, '/');
}

/** From the top of the repository down to the folder that holds `path`. */
function rulesAbove(path: string): Rules[] {
  const top = findRepository(path)?.root;
  if (!top) return [];
  const folders: string[] = [];
  for (let folder = path; relative(top, folder) !== '';) folders.unshift((folder = dirname(folder)));
  return [...rulesIn(top, '.git/info/exclude'), ...folders.flatMap((folder) => rulesIn(folder))];
}

function rulesIn(folder: string, name = '.gitignore'): Rules[] {
  const text = readText(join(folder, name));
  return text
    ? [{ folder: withSlash(folder), patterns: ignore({ allowRelativePaths: true }).add(text.split(/\r\n?|\n/)) }]
    : [];
}

/** The deepest .gitignore with a matching pattern decides. */
function isIgnored(rules: Rules[], path: string): boolean {
  const verdicts = rules
    .filter(({ folder }) => folder !== path)
    .map(({ folder, patterns }) => patterns.test(path.slice(folder.length)));
  return verdicts.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}
