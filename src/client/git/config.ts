// Reads git's configuration files, as git-config(1) describes them. An INI parser would lose their order and escapes.
import { dirname, isAbsolute, join, resolve } from 'pathe';
import { matchesGlob } from '../../protocol/glob.ts';
import { expandHome } from '../paths.ts';
import { branchOf, readSmallFile, realFolder, type WorkTree } from './layout.ts';

const MAX_INCLUDES = 50;

export interface ConfigEntry {
  /** In lower case, like `name`. */
  section: string;
  subsection: string;
  name: string;
  value: string;
}

const HEADER = String.raw`\[([\w.-]+)(?:[ \t]+"((?:[^"\\\n]|\\.)*)")?\]`;
const VARIABLE = String.raw`([a-z][a-z\d-]*)[ \t]*(?:=[ \t]*((?:[^"\\#;\n]|\\[^]|"(?:[^"\\\n]|\\[^])*")*))?`;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', b: '\b', '\n': '' };

export function parseConfig(text: string): ConfigEntry[] {
  const entries: ConfigEntry[] = [];
  let [section, subsection] = ['', ''];
  const tokens = new RegExp(String.raw`${HEADER}|${VARIABLE}|\S.*`, 'gi');
  for (const [, header, quoted, name, raw = ''] of text.replaceAll('\r\n', '\n').matchAll(tokens)) {
    if (header) {
      // `[remote.origin]` is the older form.
      const [first = '', ...rest] = header.toLowerCase().split('.');
      [section, subsection] = [first, quoted?.replace(/\\(.)/g, '$1') ?? rest.join('.')];
    } else if (name) {
      const value = raw.trimEnd().replace(/"|\\([^]|$)/g, (_, escaped = '') => ESCAPES[escaped] ?? escaped);
      entries.push({ section, subsection, name: name.toLowerCase(), value });
    }
  }
  return entries;
}

/** One file, without those that it includes. */
export function readConfigFile(file: string): ConfigEntry[] {
  return parseConfig(readSmallFile(file) ?? '');
}

export function select(entries: ConfigEntry[], section: string, name: string): ConfigEntry[] {
  return entries.filter((entry) => entry.section === section && entry.name === name);
}

/** The system's file and the user's. */
export function sharedConfigFiles(): string[] {
  const { GIT_CONFIG_NOSYSTEM, GIT_CONFIG_SYSTEM, GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env;
  const own = [join(XDG_CONFIG_HOME || expandHome('~/.config'), 'git/config'), expandHome('~/.gitconfig')];
  return [
    ...(GIT_CONFIG_NOSYSTEM ? [] : [GIT_CONFIG_SYSTEM ?? '/etc/gitconfig']),
    ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : own),
  ];
}

/** Puts each file that `include` or `includeIf` names in its place. `urls` are those of the repository's remotes. */
export function withIncludes(entries: ConfigEntry[], file: string, tree: WorkTree, urls: string[]): ConfigEntry[] {
  let left = MAX_INCLUDES;
  const expand = (some: ConfigEntry[], folder: string): ConfigEntry[] =>
    some.flatMap((entry) => {
      const { section, subsection, name, value } = entry;
      const applies = section === 'include' || (section === 'includeif' && holds(subsection, folder, tree, urls));
      if (name !== 'path' || !applies || left-- <= 0) return entry;
      const included = resolve(folder, expandHome(value));
      return expand(readConfigFile(included), dirname(included));
    });
  return expand(entries, dirname(file));
}

function holds(condition: string, folder: string, tree: WorkTree, urls: string[]): boolean {
  const [, kind, given = ''] = /^(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.+)/.exec(condition) ?? [];
  if (!kind) return false;
  if (kind.startsWith('hasconfig')) return urls.some((url) => matchesPath(given, url));
  const pattern = given.replace(/\/$/, '/**');
  if (kind === 'onbranch') return matchesPath(pattern, branchOf(tree));
  const placed = pattern.replace(/^[~.](?=\/)/, (start) => realFolder(start === '~' ? expandHome('~') : folder));
  const cased = (path: string): string => (kind === 'gitdir' ? path : path.toLowerCase());
  return matchesPath(cased(isAbsolute(placed) ? placed : `**/${placed}`), cased(tree.gitFolder));
}

/** `*` stays within one segment, and `**` stands for any number of them. */
function matchesPath(pattern: string, path: string): boolean {
  const segments = path.split('/');
  // How many segments the pattern so far can have taken.
  let taken = [0];
  for (const part of pattern.split('/')) {
    if (part !== '**') taken = taken.flatMap((count) => (matchesSegment(part, segments[count]) ? count + 1 : []));
    else taken = [...segments.keys(), segments.length].filter((count) => count >= (taken[0] ?? Infinity));
  }
  return taken.includes(segments.length);
}

function matchesSegment(pattern: string, segment: string | undefined): boolean {
  return segment !== undefined && matchesGlob(pattern, segment);
}
