// What became of a path. It is gone only if this line of history had it and removed it; being absent proves nothing.
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { attempt, maxBy, memoize, once } from 'es-toolkit';
import { basename, isAbsolute, join, relative } from 'pathe';
import { mainRootOf } from '../git/layout.ts';
import { type Depth, type History, UNCOMMITTED } from './history.ts';

/** How many files are read in search of those that were moved without telling git. */
const MAX_COMPARED = 200;

interface Removal {
  path: string;
  depth: Depth;
  renamedTo?: string;
}

/** Without `movedTo`, it is gone. `depth` is that of the last step. */
export interface Fate {
  movedTo?: string;
  depth: Depth;
}

export class Files {
  /** Newest first, by each file's and folder's name in their paths. */
  private readonly removals: Map<string, Removal[]>;

  /** It looks no further back than `since`. */
  constructor(
    private readonly history: History,
    since: number,
  ) {
    const flags = ['-z', '--name-status', '--diff-filter=DR'];
    const count = history.countSince(since);
    const similar = history.committedChanges(count, [...flags, '-M']);
    // A partial clone lacks the old files' contents, and needs none to find exact renames.
    const { output } = similar.isWhole ? similar : history.committedChanges(count, [...flags, '-M100%']);
    const uncommitted = this.parse(history.uncommittedChanges([...flags, '-M', '--']));
    this.findUnstagedMoves(uncommitted.filter(({ renamedTo }) => !renamedTo));
    this.removals = bySegment([...uncommitted, ...this.parse(output)], ({ path }) => path);
  }

  /** A note may give only a path's end, as one from a package's folder. */
  private hasMatch(name: string): boolean {
    return (this.present().get(basename(name)) ?? []).some((path) => endOfMatch(path, name) > 0);
  }

  /** For a name in a note that was saved in `folder`. Undefined if it still holds, or nothing proves otherwise. */
  fateOfName(written: string, folder: string, since: number): Fate | undefined {
    if (!this.removals.has(basename(written))) return undefined;
    const name = this.fromTop(written);
    const exact = name.includes('/') ? [join(folder, name), name] : [];
    if (exact.some((path) => this.exists(path))) return undefined;
    const fate = exact.map((path) => this.fateOfPath(path, since)).find(Boolean);
    if (fate || this.hasMatch(name)) return fate;

    const meant = this.removals.get(basename(name))!.map(({ path }) => path.slice(0, endOfMatch(path, name)));
    const fates = [...new Set(meant)].flatMap((path) => (path && this.fateOfPath(path, since)) || []);
    // Of several files with this name, the note may mean any.
    return new Set(fates.map(({ movedTo }) => movedTo)).size === 1 || !fates.some(({ movedTo }) => movedTo)
      ? fates[0]
      : undefined;
  }

  /** For a file or folder, from the repository's top. */
  fateOfPath(path: string, since: number): Fate | undefined {
    const inside = (this.removals.get(basename(path)) ?? []).filter((each) => isAtOrUnder(each.path, path));
    const last = inside[0];
    if (!last || !this.history.isAfter(since, last) || this.exists(path)) return undefined;
    const isFolder = last.path !== path;
    // What git now ignores is generated or local, and may be missing from any checkout.
    if (this.isIgnored(isFolder ? `${path}/` : path) || this.isIgnored(last.path)) return undefined;
    if (!isFolder) return this.follow(last);

    // A folder has moved if most of its files went to one other, under the same names.
    const recent = inside.filter((removal) => this.history.isAfter(since, removal));
    const counts = new Map<string, number>();
    for (const removal of recent) {
      const [rest, { movedTo }] = [removal.path.slice(path.length), this.follow(removal)];
      const folder = movedTo?.endsWith(rest) && movedTo.slice(0, 1 - rest.length);
      if (folder) counts.set(folder, (counts.get(folder) ?? 0) + 1);
    }
    const [folder, count = 0] = maxBy([...counts], ([, files]) => files) ?? [];
    return { depth: last.depth, movedTo: count * 2 >= recent.length ? folder : undefined };
  }

  private follow({ renamedTo, depth }: Removal): Fate {
    const later = (this.removals.get(basename(renamedTo ?? '')) ?? []).findLast(
      (removal) => removal.path === renamedTo && removal.depth < depth,
    );
    return later && !this.exists(later.path) ? this.follow(later) : { movedTo: renamedTo, depth };
  }

  /** By git's list, since a deleted folder often stays behind with ignored files in it. */
  private exists(path: string): boolean {
    return (
      (this.present().get(basename(path)) ?? []).some((each) => isAtOrUnder(each, path)) || this.isOnlyOnDisk(path)
    );
  }

  /** As an ignored file or one in a submodule is. Where letter case is ignored, a renamed file's old name opens it too. */
  private isOnlyOnDisk(path: string): boolean {
    const isRecased = (removal: Removal): boolean => removal.renamedTo?.toLowerCase() === path.toLowerCase();
    const [, stats] = attempt(() => lstatSync(join(this.history.tree.root, path)));
    return stats?.isDirectory() === false && !this.removals.get(basename(path))?.some(isRecased);
  }

  private readonly present = once((): Map<string, string[]> => {
    const isDeleted = (path: string): boolean =>
      Boolean(this.removals.get(basename(path))?.some((each) => each.path === path && each.depth === UNCOMMITTED));
    const tracked = this.history.trackedFiles().filter((path) => !isDeleted(path));
    return bySegment([...tracked, ...this.history.untrackedFiles()], (path) => path);
  });

  private readonly isIgnored = memoize((path: string): boolean =>
    Boolean(this.history.git(['check-ignore', '--', `./${path}`])?.length),
  );

  private fromTop(name: string): string {
    const { tree } = this.history;
    const top = isAbsolute(name) ? [tree.root, mainRootOf(tree)].find((root) => root && isAtOrUnder(name, root)) : '';
    return (top ? relative(top, name) : name).replace(/\/$/, '');
  }

  private parse(output: string): Removal[] {
    const removals: Removal[] = [];
    // The last field is empty, or was cut short.
    const fields = output.split('\0').slice(0, -1).values();
    let depth = UNCOMMITTED;
    for (const field of fields) {
      const next = (): string => fields.next().value ?? '';
      if (field === 'D') removals.push({ depth, path: next() });
      else if (field.startsWith('R')) removals.push({ depth, path: next(), renamedTo: next() });
      else depth = this.history.depthOf(field) ?? depth;
    }
    return removals.filter(({ path, renamedTo }) => path && renamedTo !== '');
  }

  /** After a plain `mv`, git sees a deleted file and an untracked one. */
  private findUnstagedMoves(deleted: Removal[]): void {
    if (deleted.length === 0 || deleted.length > MAX_COMPARED) return;
    const others = this.history.untrackedFiles().slice(0, MAX_COMPARED * 10);
    const inFull = (path: string): string => join(this.history.tree.root, path);
    const sizeOf = memoize((path: string) => attempt(() => lstatSync(inFull(path)).size)[1]);
    const blobs = this.history.blobs(deleted.map(({ path }) => `HEAD:${path}`));
    for (const [index, removal] of deleted.entries()) {
      const old = blobs[index];
      if (!old?.length || existsSync(inFull(removal.path))) continue;
      const same = others.filter(
        (path) => sizeOf(path) === old.length && attempt(() => readFileSync(inFull(path)).equals(old))[1],
      );
      const [only, ...more] = same.length > 1 ? same.filter((path) => basename(path) === basename(removal.path)) : same;
      if (more.length === 0) removal.renamedTo = only;
    }
  }
}

function isAtOrUnder(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

/** Where `name` ends in `path`, as whole segments. 0 if it is not in it. */
function endOfMatch(path: string, name: string): number {
  const at = `/${path}/`.lastIndexOf(`/${name}/`);
  return at < 0 ? 0 : at + name.length;
}

function bySegment<Item>(items: Item[], pathOf: (item: Item) => string): Map<string, Item[]> {
  const index = new Map<string, Item[]>();
  for (const item of items) {
    for (const segment of new Set(pathOf(item).split('/'))) {
      if (index.has(segment)) index.get(segment)!.push(item);
      else index.set(segment, [item]);
    }
  }
  return index;
}
