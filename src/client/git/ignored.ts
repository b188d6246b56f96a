// Asks git which files it ignores.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'pathe';
import { errnoOf, MemhubError } from '../../protocol/errors.ts';
import { oneLine } from '../../protocol/text.ts';
import type { WorkTree } from './layout.ts';
import { inTree, runGit } from './run.ts';

/** Without a git folder, the rules are those of the `.gitignore` files in `root` and beneath it. */
export type IgnoreSource = Pick<WorkTree, 'root'> & Partial<WorkTree>;

/** The ignored paths in `folder`. A folder's path ends in a slash, and stands for all that it holds. */
export function listIgnored(source: IgnoreSource, folder: string): string[] {
  const flags = ['-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const output = askGit(source, ['ls-files', ...flags, '--', `:(literal)${relative(source.root, folder) || '.'}`]);
  return output.split('\0').flatMap((path) => (path ? join(source.root, path) : []));
}

export function isIgnored(source: IgnoreSource, path: string): boolean {
  const inside = relative(source.root, path);
  return inside !== '' && askGit(source, ['check-ignore', '--', `./${inside}`]) !== '';
}

function askGit({ root, gitFolder }: IgnoreSource, args: string[]): string {
  if (gitFolder) return git([...inTree({ root, gitFolder }), ...args], root);
  // git reads ignore files only for a repository, so it gets an empty one.
  const empty = mkdtempSync(join(tmpdir(), 'memhub-git-'));
  try {
    git(['init', '--quiet', '--bare', '--template=', empty], root);
    return askGit({ root, gitFolder: empty }, ['-c', `core.excludesFile=${join(empty, 'none')}`, ...args]);
  } finally {
    rmSync(empty, { recursive: true, force: true });
  }
}

function git(args: string[], root: string): string {
  const { status, stdout, stderr, error } = runGit(args);
  // check-ignore exits with 1 for a path that is not ignored.
  if (status === 0 || (status === 1 && args.includes('check-ignore'))) return stdout.toString();
  const isMissing = errnoOf(error) === 'ENOENT';
  throw new MemhubError(
    'file_error',
    `git cannot say which files of ${root} are ignored: ${isMissing ? 'it is not on PATH.' : oneLine(error?.message ?? stderr.toString())}`,
    `${isMissing ? 'Install git' : 'Repair the repository'}, or ingest single files with --file.`,
  );
}
