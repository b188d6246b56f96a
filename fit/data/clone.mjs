// Reads a git clone, bare or not, at a pinned commit.
import { execFileSync } from 'node:child_process';

function git(clone, ...args) {
  return execFileSync('git', ['-C', clone, ...args], { encoding: 'utf8', maxBuffer: 2 ** 29, stdio: 'pipe' });
}

export function readFile(clone, commit, path) {
  return git(clone, 'show', `${commit}:${path}`).replaceAll('\r\n', '\n');
}

/** Labels name a transcript by its blob, since a SpecStory file's name quotes the first prompt. */
export function listBlobs(clone, commit, folder) {
  const entries = git(clone, 'ls-tree', '-r', '-z', commit, '--', folder).split('\0').filter(Boolean);
  return entries.map((entry) => {
    const [, blob, path] = /^\S+ \S+ (\S+)\t(.*)$/s.exec(entry);
    return { blob, path };
  });
}

export function readBlob(clone, blob) {
  return git(clone, 'cat-file', 'blob', blob).replaceAll('\r\n', '\n');
}
