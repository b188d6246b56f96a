// Which project a session's folder belongs to, also after the folder was deleted.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'pathe';
import { readSmallFile, realFolder, workTreeAt } from '../../../client/git/layout.ts';
import { normaliseRemote } from '../../../client/git/remote-url.ts';
import { findRepository, placeOfFolder, type Repository } from '../../../client/repository.ts';
import { loadSettings } from '../../../client/settings.ts';
import { listFolder } from '../../../system/files.ts';

/** As in `shop/.claude/worktrees/fix`. */
const INNER_WORKTREE = /^\/(?:\.[\w-]+\/)?\.?worktrees\/[^/]+/;
/** As in `worktrees/shop/fix`, `.codex/worktrees/1a2b/shop` and `shop.worktrees/fix`. The groups may name the repository. */
const OUTER_WORKTREES = [
  /^.*\/\.?(?:worktrees|workspaces)\/([^/]+)\/[^/]+/,
  /^.*\/\.?worktrees\/[^/]+\/([^/]+)/,
  /^.*\/([^/]+?)[._-]+worktrees\/[^/]+/,
];

export interface Project extends Repository {
  kind: 'repository' | 'folder' | 'lost';
  isEnabled: boolean;
}

/** `checkout` is where the repository's settings are, if `root` is gone. */
type Found = Repository & { checkout?: string };

export class Projects {
  private readonly found = new Map<string, Promise<Project>>();

  /** `roots` are repositories that a deleted worktree may have belonged to. Those that are found add to them. */
  constructor(private readonly roots: Set<string>) {}

  at(cwd: string, remote?: string): Promise<Project> {
    const key = `${remote} ${cwd}`;
    if (!this.found.has(key)) this.found.set(key, this.find(cwd, remote));
    return this.found.get(key)!;
  }

  /** Folders that were lost may be placed by the repositories that were found since. */
  lookAgain(): void {
    this.found.clear();
  }

  private async find(cwd: string, remote?: string): Promise<Project> {
    const isGone = !existsSync(cwd);
    const live = findRepository(cwd);
    if (live) this.roots.add(live.root);
    const repository: Found | undefined = isGone ? this.formerRepository(resolve(cwd), live, remote) : live;
    const { settings } = await loadSettings(process.env, undefined, repository?.checkout ?? cwd);
    const { root, place } = repository ?? { root: realFolder(cwd), place: placeOfFolder(cwd) };
    return { root, place, kind: repository ? 'repository' : isGone ? 'lost' : 'folder', isEnabled: settings.enabled };
  }

  private formerRepository(cwd: string, above?: Repository, remote?: string): Found | undefined {
    if (above) return { ...above, root: above.root + (INNER_WORKTREE.exec(cwd.slice(above.root.length))?.[0] ?? '') };
    const repo = remote && normaliseRemote(remote);
    const known = [...this.roots].flatMap((root) => (existsSync(root) && findRepository(root)) || []);
    const [owner, root] = ownerOf(cwd, known) ?? [];
    const same = repo ? known.find(({ place }) => place.repo === repo || place.aliases?.includes(repo)) : owner;
    if (same) return { root: root ?? cwd, place: same.place, checkout: same.root };
    return repo ? { root: root ?? cwd, place: { repo } } : undefined;
  }
}

/** The repository that had a worktree there, and that worktree's top. */
function ownerOf(cwd: string, known: Repository[]): [Repository, string] | undefined {
  for (const repository of known) {
    const top = worktreesOf(repository.root).find((each) => `${cwd}/`.startsWith(`${each}/`));
    if (top) return [repository, top];
  }
  for (const [top, name] of OUTER_WORKTREES.map((pattern) => pattern.exec(cwd) ?? [])) {
    const named = known.filter(({ root }) => basename(root) === name);
    if (new Set(named.map(({ place }) => place.repo)).size === 1) return [named[0]!, top!];
  }
  return undefined;
}

/** git lists a deleted one until it is pruned. */
function worktreesOf(root: string): string[] {
  const folder = join(workTreeAt(root)?.common ?? root, 'worktrees');
  return listFolder(folder).flatMap((name) => {
    const dotGit = readSmallFile(join(folder, name, 'gitdir'));
    return dotGit ? dirname(resolve(folder, name, dotGit)) : [];
  });
}
