// Reads a repository's identity from its files. Starting git would cost more than the rest of a hook, and git may be
// absent, or refuse a folder that belongs to another user.
import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parse as parseIni } from 'ini';
import { basename, dirname, join, normalize, resolve } from 'pathe';
import type { Place } from '../protocol/fields.ts';
import { readBytes } from '../system/files.ts';

const MAX_CLONE_HOPS = 4;

export interface Repository {
  /** The top of the working tree. */
  root: string;
  place: Required<Place>;
}

export function findRepository(folder: string): Repository | undefined {
  for (let root = realPath(folder); ; root = dirname(root)) {
    const gitFolder = gitFolderIn(root);
    if (gitFolder) return { root, place: placeOf(gitFolder) };
    if (root === dirname(root)) return undefined;
  }
}

/** `git@Example.com:Acme/shop.git` and `https://user@example.com/acme/shop/` are both `example.com/acme/shop`. */
export function normaliseRemote(remote: string): string | undefined {
  const [, host, path] =
    /^[a-z+]+:\/\/(?:[^/]*@)?([^/]+?)(?::\d+)?\/(.+)$/i.exec(remote) ??
    /^(?:[^/@]*@)?([^/\\:]{2,}):(?!\/\/)(.+)$/.exec(remote) ??
    [];
  if (!host || !path) return undefined;
  // GitHub, GitLab and Bitbucket offer SSH on port 443 under these names.
  return `${host.replace(/^(ssh|altssh|www)\./i, '')}/${path.replace(/^\/+|(\.git)?\/*([?#].*)?$/g, '')}`.toLowerCase();
}

function placeOf(gitFolder: string): Required<Place> {
  const common = commonFolderOf(gitFolder);
  const repo = identityOf(common);
  const { birthtimeMs, ctimeMs } = statSync(common);
  return {
    repo,
    project: basename(repo.replace(/\/?\.(git|bare)$/, '')).slice(0, 200) || 'project',
    branch: branchOf(gitFolder),
    checkout: folderKey(common),
    // Where the file system keeps no time of birth, Node gives the time of the last change.
    checkout_created: birthtimeMs === ctimeMs ? '' : String(Math.floor(birthtimeMs)),
  };
}

function folderKey(common: string): string {
  return `folder:${common}`;
}

/** A clone of a local folder is the same repository as that folder. */
function identityOf(common: string, hops = 0): string {
  const remote = remoteOf(common);
  if (!remote) return folderKey(common);
  const hosted = normaliseRemote(remote);
  if (hosted) return hosted;
  const source = realPath(resolve(dirname(common), remote.startsWith('file:///') ? fileURLToPath(remote) : remote));
  const sourceCommon = commonFolderOf(gitFolderIn(source) ?? source);
  return hops < MAX_CLONE_HOPS ? identityOf(sourceCommon, hops + 1) : folderKey(sourceCommon);
}

function remoteOf(common: string): string | undefined {
  const sections = Object.entries<{ url?: unknown }>(parseIni(read(join(common, 'config')) ?? ''));
  const remotes = sections.filter(([name, section]) => name.startsWith('remote "') && typeof section.url === 'string');
  return (remotes.find(([name]) => name === 'remote "origin"') ?? remotes[0])?.[1].url as string | undefined;
}

function gitFolderIn(root: string): string | undefined {
  const dotGit = join(root, '.git');
  if (!existsSync(dotGit)) return undefined;
  // A worktree or a submodule has a file there, which points to the folder.
  const gitFolder = statSync(dotGit).isFile() ? resolve(root, read(dotGit)?.replace(/^gitdir:\s*/, '') ?? '') : dotGit;
  return existsSync(join(gitFolder, 'HEAD')) ? gitFolder : undefined;
}

function commonFolderOf(gitFolder: string): string {
  return realPath(resolve(gitFolder, read(join(gitFolder, 'commondir')) ?? '.'));
}

function branchOf(gitFolder: string): string {
  // HEAD is detached during a rebase, but the work is still that branch's.
  const head =
    read(join(gitFolder, 'rebase-merge/head-name')) ??
    read(join(gitFolder, 'rebase-apply/head-name')) ??
    read(join(gitFolder, 'HEAD'));
  const branch = /refs\/heads\/(.+)/.exec(head ?? '')?.[1];
  return (branch === '.invalid' ? askGitForBranch(gitFolder) : branch) || 'HEAD';
}

/** A repository in the reftable format keeps HEAD in a binary file. */
function askGitForBranch(gitFolder: string): string | undefined {
  try {
    return execFileSync('git', ['--git-dir', gitFolder, 'branch', '--show-current'], {
      encoding: 'utf8',
      timeout: 1000,
      stdio: 'pipe',
    }).trim();
  } catch {
    return undefined;
  }
}

function read(file: string): string | undefined {
  return existsSync(file) ? readBytes(file)?.toString().trim() : undefined;
}

function realPath(path: string): string {
  return existsSync(path) ? normalize(realpathSync.native(path)) : resolve(path);
}
