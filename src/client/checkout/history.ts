// The line of commits that led to a checkout's HEAD, and what each removed. Only plumbing commands are used, since they
// ignore the settings that change output or run programs, such as textconv.
import { existsSync, lstatSync, statSync } from 'node:fs';
import { attempt, once } from 'es-toolkit';
import { dirname, join } from 'pathe';
import { MemhubError } from '../../protocol/errors.ts';
import { branchOf, readSmallFile, type WorkTree } from '../git/layout.ts';
import { inTree, runGit } from '../git/run.ts';

const MAX_COMMITS = 2000;
const GIT_MS = 15_000;

/** How many commits back a change is. HEAD's own changes are at 0. */
export type Depth = number;
export const UNCOMMITTED: Depth = -1;

interface Commit {
  id: string;
  parent?: string;
  second: number;
}

/** Undefined without git, before the first commit, and in a repository that git cannot read. */
export function readHistory(tree: WorkTree): History | undefined {
  const args = ['rev-list', '--first-parent', '--parents', '--timestamp', `-${MAX_COMMITS}`, 'HEAD', '--'];
  const { status, stdout } = runGit([...inTree(tree), ...args], { timeoutMs: GIT_MS });
  if (status !== 0) return undefined;
  const commits = stdout.toString().trim().split('\n');
  return new History(
    tree,
    commits.map((line) => line.split(' ')).map(([time, id, parent]) => ({ id: id!, parent, second: Number(time) })),
  );
}

export class History {
  private readonly depths: Map<string, Depth>;

  constructor(
    readonly tree: WorkTree,
    /** Newest first, by first parents: a merged branch's changes come with its merge. */
    readonly commits: Commit[],
  ) {
    this.depths = new Map(commits.map(({ id }, depth) => [id, depth]));
  }

  /** Undefined if git fails or takes too long. */
  git(args: string[], input?: string): Buffer | undefined {
    const { status, stdout } = runGit([...inTree(this.tree), ...args], { input, timeoutMs: GIT_MS });
    // grep, config and check-ignore exit with 1 if they find nothing.
    return status === 0 || status === 1 ? stdout : undefined;
  }

  /** The changes of the newest `count` commits, each after its id. Out of time, it gives those that it has. */
  committedChanges(count: number, args: string[]): { output: string; isWhole: boolean } {
    const pairs = this.commits.slice(0, count).flatMap(({ id, parent }) => (parent ? `${id} ${parent}\n` : []));
    if (pairs.length === 0) return { output: '', isWhole: true };
    const diff = [...inTree(this.tree), 'diff-tree', '--stdin', '-r', '--ignore-submodules', ...args];
    const { status, stdout } = runGit(diff, { input: pairs.join(''), timeoutMs: GIT_MS });
    return { output: stdout?.toString() ?? '', isWhole: status === 0 };
  }

  /** From HEAD to the working tree. A file outside a sparse checkout counts as unchanged. */
  uncommittedChanges(args: string[]): string {
    const filters = this.filtersOff();
    // After `git clone --no-checkout` there is no index, and every file would count as deleted.
    if (!filters || !existsSync(join(this.tree.gitFolder, 'index'))) return '';
    return this.git([...filters, 'diff-index', '--ignore-submodules', 'HEAD', ...args])?.toString() ?? '';
  }

  /** git passes a working file through the repository's filter programs before it compares it. */
  private readonly filtersOff = once((): string[] | undefined => {
    const keys = this.git(['config', '-z', '--name-only', '--get-regexp', '^filter\\.'])?.toString().split('\0');
    // `-c` ends a key at its first equals sign.
    return keys?.some((key) => key.includes('=')) ? undefined : keys?.flatMap((key) => (key ? ['-c', `${key}=`] : []));
  });

  trackedFiles(): string[] {
    return this.listFiles('--cached');
  }

  readonly untrackedFiles = once(() => this.listFiles('--others'));

  private listFiles(which: string): string[] {
    const output = this.git(['ls-files', '-z', which, '--exclude-standard']);
    if (!output)
      throw new MemhubError('file_error', `git cannot list the files of ${this.tree.root}.`, 'See `git status`.');
    return output.toString().split('\0').filter(Boolean);
  }

  /** The content of each `commit:path`, where there is one. */
  blobs(names: string[]): (Buffer | undefined)[] {
    const input = names.map((name) => `${name.replaceAll('\n', '?')}\n`).join('');
    let rest = this.git(['cat-file', '--batch'], input) ?? Buffer.alloc(0);
    return names.map(() => {
      const start = rest.indexOf('\n') + 1;
      const [, type, size] = /^\w+ (\w+) (\d+)\n/.exec(rest.toString('utf8', 0, start)) ?? [];
      const content = rest.subarray(start, start + Number(size ?? 0));
      rest = rest.subarray(size ? start + content.length + 1 : start);
      return type === 'blob' ? content : undefined;
    });
  }

  depthOf(commit: string): Depth | undefined {
    return this.depths.get(commit);
  }

  /** How many commits came after `time`. The reflog knows when this checkout got them; their dates are the fallback. */
  countSince(time: number): number {
    const byDate = (): number => this.commits.findIndex((commit) => this.isBy(time, commit));
    const count = this.depthAt(time) ?? byDate();
    return count < 0 ? this.commits.length : count;
  }

  /** Where HEAD was at `time`. Undefined if that is not known, or was on another line. */
  private depthAt(time: number): Depth | undefined {
    return this.depthOf(this.reflog().findLast((entry) => this.isBy(time, entry))?.id ?? '');
  }

  hasHeadStayedSince(time: number): boolean {
    const isElsewhereLater = (entry: Commit): boolean => this.depthOf(entry.id) !== 0 && !this.isBy(time, entry);
    return this.depthAt(time) === 0 && !this.reflog().some(isElsewhereLater);
  }

  /** Whether a change to `path` came after `time`. */
  isAfter(time: number, { depth, path }: { depth: Depth; path: string }): boolean {
    return depth === UNCOMMITTED ? changedAt(join(this.tree.root, path)) > time : depth < this.countSince(time);
  }

  private readonly reflog = once((): Commit[] => {
    const lines = (readSmallFile(join(this.tree.gitFolder, 'logs/HEAD')) ?? '').matchAll(
      /^\w+ (\w+) [^\t\n]*> (\d+) /gm,
    );
    return [...lines].map(([, id, second]) => ({ id: id!, second: Number(second) }));
  });

  /** git counts whole seconds, and a script may commit and save within one. A new commit's own file tells the order. */
  private isBy(time: number, { id, second }: Commit): boolean {
    if (second !== Math.floor(time / 1000)) return second * 1000 < time;
    const file = join(this.tree.common, 'objects', id.slice(0, 2), id.slice(2));
    return (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) <= time;
  }

  /** The remote's default branch, else `main` or `master`. In a repository with none of these, any branch is. */
  readonly isOnDefaultBranch = once((): boolean => {
    const refs = ['refs/remotes/origin/HEAD', 'refs/heads/main', 'refs/heads/master'];
    const found = this.git(['for-each-ref', '--format=%(refname) %(symref)', ...refs])?.toString() ?? '';
    const name = (/ refs\/remotes\/origin\/(.+)/.exec(found) ?? /^refs\/heads\/(main|master) /m.exec(found))?.[1];
    const branch = branchOf(this.tree);
    return name ? branch === name : !/^HEAD(?: |$)/.test(branch);
  });
}

/** The path itself, or the nearest folder above that exists. */
function nearestExisting(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}

/** For a missing file, the latest time at which it can have been deleted. */
export function changedAt(path: string): number {
  return attempt(() => lstatSync(nearestExisting(path)).ctimeMs)[1] ?? 0;
}
