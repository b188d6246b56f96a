// Finds the real host behind an SSH alias, as ssh_config(5) describes. `ssh -G` would tell, but it takes a process, and
// runs the commands of `Match exec`.
import { basename, dirname, join, resolve } from 'pathe';
import { matchesGlob } from '../../protocol/glob.ts';
import { listFolder } from '../../system/files.ts';
import { expandHome } from '../paths.ts';
import { readSmallFile } from './layout.ts';

const MAX_INCLUDE_DEPTH = 4;

export function sshHostName(alias: string): string {
  const inFolder = (folder: string, name: string): string | undefined =>
    hostNameIn(join(folder, name), alias, folder, MAX_INCLUDE_DEPTH);
  return (
    (inFolder(expandHome('~/.ssh'), 'config') ?? inFolder('/etc/ssh', 'ssh_config'))?.replace('%h', () => alias) ??
    alias
  );
}

/** The first value wins. A relative `Include` starts from `base`. */
function hostNameIn(file: string, alias: string, base: string, depth: number): string | undefined {
  let applies = true;
  for (const line of readSmallFile(file)?.split('\n') ?? []) {
    const [keyword, words] = parseSshLine(line);
    if (keyword === 'host') applies = matchesList(words, alias);
    else if (keyword === 'match') applies = matchesCriteria(words, alias);
    else if (applies && keyword === 'hostname') return words[0];
    else if (applies && keyword === 'include' && depth > 0) {
      for (const included of words.flatMap((word) => filesLike(resolve(base, expandHome(word))))) {
        const found = hostNameIn(included, alias, base, depth - 1);
        if (found) return found;
      }
    }
  }
  return undefined;
}

export function parseSshLine(line: string): [keyword: string, words: string[]] {
  const [, keyword = '', rest = ''] = /^(\w+)[\s=]+(.*)/.exec(line.trim()) ?? [];
  const words = (rest.match(/"[^"]*"|#.*|\S+/g) ?? []).filter((word) => !word.startsWith('#'));
  return [keyword.toLowerCase(), words.map((word) => word.replaceAll('"', ''))];
}

function matchesList(patterns: string[], host: string): boolean {
  const matching = patterns.filter((pattern) =>
    matchesGlob(pattern.replace(/^!/, '').toLowerCase(), host.toLowerCase()),
  );
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

/** A criterion other than the host counts as not met. */
function matchesCriteria([criterion = '', list = '', ...rest]: string[], host: string): boolean {
  if (/^all$/i.test(criterion)) return true;
  const isMet = /^(original)?host$/i.test(criterion) && matchesList(list.split(','), host);
  return isMet && (rest.length === 0 || matchesCriteria(rest, host));
}

function filesLike(pattern: string): string[] {
  if (!/[*?]/.test(pattern)) return [pattern];
  return filesLike(dirname(pattern)).flatMap((folder) => {
    try {
      const names = listFolder(folder).filter((name) => !name.startsWith('.') && matchesGlob(basename(pattern), name));
      return names.toSorted().map((name) => join(folder, name));
    } catch {
      // As for ssh, an unreadable folder holds nothing.
      return [];
    }
  });
}
