// A symbol is gone if this line of history removed its declaration, and no code in the working tree names it any more.
import { chunk } from 'es-toolkit';
import { declaredIn, isComment } from './declarations.ts';
import { type Depth, type History, UNCOMMITTED } from './history.ts';

// prettier-ignore
const CODE = [
  'ts', 'tsx', 'mts', 'cts', 'js', 'jsx', 'mjs', 'cjs', 'vue', 'svelte', 'astro', 'py', 'rb', 'go', 'rs', 'java', 'kt', 'kts', 'scala', 'swift',
  'm', 'mm', 'c', 'h', 'cc', 'cpp', 'hpp', 'cs', 'php', 'lua', 'r', 'R', 'dart', 'ex', 'exs', 'pl', 'zig', 'sol', 'sh', 'bash', 'zsh', 'ps1', 'proto',
].map((extension) => `*.${extension}`);
const VENDORED = ['*.min.js', '*node_modules/*', 'vendor/*', '*/vendor/*'].map((path) => `:!${path}`);
/** These go on naming what the code has lost. */
const PROSE = ['*.md', '*.mdx', '*.mdc', '*.rst', '*.txt', '*.adoc', '*.jsonl', '*.log', '*.patch', '*.diff', '*.map']
  .map((path) => `:!${path}`)
  .concat(['CHANGELOG', 'CHANGES', 'NEWS', 'HISTORY', 'README'].map((name) => `:(exclude,glob)**/${name}`));

const WORD = /[A-Za-z_$][\w$]*/g;
const SYMBOLS_PER_SEARCH = 100;

interface Removal {
  path: string;
  depth: Depth;
}

/** Those of `symbols` that are gone, each with where it was last declared. It looks no further back than `since`. */
export function findGoneSymbols(history: History, symbols: Set<string>, since: number): Map<string, Removal> {
  if (symbols.size === 0) return new Map();
  const args = ['-p', '-U0', '--no-renames', '--', ...CODE, ...VENDORED];
  const patch = history.uncommittedChanges(args) + history.committedChanges(history.countSince(since), args).output;
  const removed = removedDeclarations(history, patch, symbols);
  for (const some of chunk([...removed.keys()], SYMBOLS_PER_SEARCH))
    for (const symbol of stillNamed(history, some)) removed.delete(symbol);
  return removed;
}

/** The newest change to a declaration decides, so one that moved to a file outside a sparse checkout is not removed. */
function removedDeclarations(history: History, patch: string, symbols: Set<string>): Map<string, Removal> {
  const removed = new Map<string, Removal>();
  const added = new Map<string, Depth>();
  let [depth, path] = [UNCOMMITTED, ''];
  for (const line of patch.split('\n')) {
    if (line.startsWith('--- ')) path = /^--- "?a\/([^\t"]*)/.exec(line)?.[1] ?? '';
    else if (!/^[-+]/.test(line)) depth = history.depthOf(line) ?? depth;
    else if (line.match(WORD)?.some((word) => symbols.has(word))) {
      for (const symbol of declaredIn(line.slice(1)).filter((name) => symbols.has(name))) {
        if (line.startsWith('+') && !added.has(symbol)) added.set(symbol, depth);
        if (line.startsWith('-') && !removed.has(symbol)) removed.set(symbol, { depth, path });
      }
    }
  }
  return new Map([...removed].filter(([symbol, removal]) => removal.depth < (added.get(symbol) ?? Infinity)));
}

function stillNamed(history: History, symbols: string[]): string[] {
  const flags = ['-h', '-I', '-w', '-F', '--untracked', '--no-color', '--no-line-number', '--no-column', '--threads=1'];
  const patterns = symbols.flatMap((symbol) => ['-e', symbol]);
  const output = history.git(['grep', '--no-recurse-submodules', ...flags, ...patterns, '--', ...PROSE]);
  if (!output) return symbols;
  const lines = output.toString().split('\n');
  const code = lines.filter((line) => !isComment(line)).map((line) => line.replace(/\s(?:\/\/|#)\s.*/, ''));
  const words = new Set(code.flatMap((line) => line.match(WORD) ?? []));
  return symbols.filter((symbol) => words.has(symbol));
}
