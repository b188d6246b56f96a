// Runs git in a user's repository, without the programs that its config names and without taking its locks.
import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { parse } from 'pathe';
import type { WorkTree } from './layout.ts';

export interface GitOptions {
  input?: string;
  timeoutMs?: number;
}

export function inTree({ root, gitFolder }: Pick<WorkTree, 'root' | 'gitFolder'>): string[] {
  return ['-C', root, `--git-dir=${gitFolder}`, `--work-tree=${root}`];
}

export function runGit(args: string[], { input, timeoutMs = 120_000 }: GitOptions = {}): SpawnSyncReturns<Buffer> {
  // A git hook's variables, such as GIT_INDEX_FILE, describe another repository.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|EXEC_PATH)/.test(name));
  // A repository's config can name programs: a file monitor, and a transport that a partial clone fetches with.
  return spawnSync('git', ['-c', 'core.fsmonitor=', ...args], {
    env: {
      ...Object.fromEntries(inherited),
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_NO_LAZY_FETCH: '1',
      GIT_OPTIONAL_LOCKS: '0',
    },
    // Windows looks for a program in the working folder first.
    cwd: parse(process.execPath).root,
    input,
    maxBuffer: 2 ** 28,
    timeout: timeoutMs,
    windowsHide: true,
  });
}
