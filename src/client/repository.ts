// Which project a folder belongs to: its git repository, or else the folder itself.
import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'pathe';
import { MAX_RELATED, MAX_REPO_PATH, type Place } from '../protocol/fields.ts';
import { readConfigFile, select } from './git/config.ts';
import { folderKey, identityOf, shortNameOf } from './git/identity.ts';
import {
  branchOf,
  findWorkTree,
  foldersUpFrom,
  mainRootOf,
  realFolder,
  type WorkTree,
  workTreeAt,
  workTreeOf,
} from './git/layout.ts';
import { packageOf } from './packages.ts';
import { isHomeOrAbove, userHome } from './paths.ts';

export interface Repository {
  /** The top of the working tree, or the folder that has no git. */
  root: string;
  place: Place;
}

export function findRepository(folder: string): Repository | undefined {
  const real = realFolder(folder);
  const tree = findWorkTree(real);
  return tree && { root: tree.root, place: placeOfTree(tree, real) };
}

/** The home folder has no `repo`, unless it is a repository. */
export function placeOf(folder: string): Place {
  return findRepository(folder)?.place ?? placeOfFolder(folder);
}

/** For a folder that is in no working tree. */
export function placeOfFolder(folder: string): Place {
  const real = realFolder(folder);
  const home = userHome();
  if (real === home) return { is_home: true };
  const above = foldersUpFrom(real).slice(1);
  // These repositories have no `.git` here. The folder stays its own project, since a hook is not given GIT_DIR.
  const { GIT_DIR, GIT_WORK_TREE = '.' } = process.env;
  const isInNamedTree = GIT_DIR && [real, ...above].includes(realFolder(resolve(real, GIT_WORK_TREE)));
  const trees = [
    isInNamedTree ? workTreeOf(real, resolve(real, GIT_DIR)) : undefined,
    existsSync(join(real, 'objects')) ? workTreeOf(real, real) : undefined,
    above.includes(home) ? workTreeAt(home) : undefined,
  ];
  const repo = folderKey(real);
  const parents = [...folderKeys(above), ...trees.flatMap((tree) => (tree ? namesOf(tree) : []))];
  return { repo, project: projectOf(real), parents: related(parents, repo) };
}

function placeOfTree(tree: WorkTree, folder: string): Place {
  const { repo, aliases, upstream } = identityOf(tree);
  const { birthtimeMs, ctimeMs } = statSync(tree.common);
  // A worktree may lie anywhere, and still sees what its main checkout does.
  const folders = [folder, mainRootOf(tree) ?? folder].flatMap(foldersUpFrom);
  const parents = [...superprojectsOf(tree).flatMap(namesOf), ...(upstream ? [upstream] : []), ...folderKeys(folders)];
  const inside = relative(tree.root, folder).slice(0, MAX_REPO_PATH);
  return {
    repo,
    folder: inside || undefined,
    package: packageOf(tree.root, inside),
    project: projectOf(repo),
    branch: branchOf(tree),
    checkout: folderKey(tree.common),
    // On a file system without creation times, Node reports the change time, which is not stable.
    checkout_created: birthtimeMs === ctimeMs ? '' : String(Math.floor(birthtimeMs)),
    aliases: related(aliases, repo),
    parents: related(parents, repo),
    is_home: tree.root === userHome() || undefined,
  };
}

/** The repositories that hold this one as a submodule, the nearest first. */
function superprojectsOf({ root }: WorkTree): WorkTree[] {
  const outer = root === dirname(root) ? undefined : findWorkTree(dirname(root));
  if (!outer) return [];
  const paths = select(readConfigFile(join(outer.root, '.gitmodules')), 'submodule', 'path');
  return paths.some(({ value }) => value === relative(outer.root, root)) ? [outer, ...superprojectsOf(outer)] : [];
}

function namesOf(tree: WorkTree): string[] {
  const { repo, aliases } = identityOf(tree);
  return [repo, ...aliases];
}

/** What is saved above the home folder would show in every project, so it stays where it is. */
function folderKeys(folders: string[]): string[] {
  const home = userHome();
  return folders.filter((folder) => !isHomeOrAbove(folder, home)).map(folderKey);
}

/** In a very deep folder, the levels in the middle are left out. */
function related(names: string[], repo: string): string[] | undefined {
  const others = [...new Set(names)].filter((name) => name !== repo);
  if (others.length === 0) return undefined;
  return others.toSpliced(MAX_RELATED / 2, Math.max(0, others.length - MAX_RELATED));
}

function projectOf(path: string): string {
  return shortNameOf(path).slice(0, 200).trim() || 'project';
}
