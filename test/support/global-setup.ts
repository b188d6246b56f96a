import { execSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statfsSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runsAt } from './levels.ts';
import { PG_CTL, startCluster } from './postgres-cluster.mjs';

/** What the whole run shares: the workers' home, the developer's npm registry, and one PostgreSQL server. */
export default async function setUp({ provide }) {
  // memhub syncs each write to disk, which took more of the tests' time than all else. Workers inherit the variable.
  if (!process.env.TMPDIR && isRoomyRamDisk('/dev/shm')) process.env.TMPDIR = '/dev/shm';
  const home = mkdtempSync(join(tmpdir(), 'mh-home-'));
  provide('scratchHome', home);
  provide('npmRegistry', execSync('npm config get registry', { encoding: 'utf8' }).trim());
  // With the usual port taken, each hub keeps a port of its own, and none finds another test's in its place after a restart.
  const usualPort = createServer((socket) => socket.destroy())
    .on('error', () => {})
    .listen(3100, '127.0.0.1');
  const cluster = PG_CTL && runsAt('ci') ? await startCluster() : undefined;
  if (cluster) process.env.TEST_POSTGRES_URL = cluster.url;
  return async () => {
    usualPort.close();
    await cluster?.remove();
    rmSync(home, { recursive: true, force: true });
  };
}

/** Docker's has 64 MB, and some systems allow no programs on theirs. */
function isRoomyRamDisk(folder) {
  if (process.platform !== 'linux') return false;
  const mount = readFileSync('/proc/mounts', 'utf8')
    .split('\n')
    .findLast((line) => line.includes(` ${folder} tmpfs `));
  if (!mount || mount.includes('noexec')) return false;
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize > 4 * 2 ** 30;
}
