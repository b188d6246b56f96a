// A lock that cannot go stale. Each contender holds a lock file that the OS releases when the process dies (a listening
// socket or, on Windows, a file opened exclusively). It owns the folder if no other lock file there is held.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, renameSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'pathe';
import { errnoOf } from '../protocol/errors.ts';
import { listFolder, makePrivateFolder } from './files.ts';
import { withShortPath } from './sockets.ts';

export interface OwnerLock {
  /** Lets other processes check, with `isHeld`, that this same owner is still alive. */
  token: string;
  /** False once the folder was deleted or replaced. */
  isIntact(): boolean;
  release(): void;
}

interface LockFile {
  /** Returns the function that releases it. */
  hold(file: string): Promise<() => void>;
  isAlive(file: string): Promise<boolean>;
}

const socketLockFile: LockFile = {
  async hold(file) {
    const server = createServer((socket) => socket.destroy()).unref();
    // Renamed only once it listens, or another contender would take it for stale and delete it.
    await withShortPath(`${file}.new`, (path) => once(server.listen(path), 'listening'));
    renameSync(`${file}.new`, file);
    return () => void server.close();
  },
  isAlive: (file) =>
    withShortPath(file, async (path) => {
      const socket = connect(path);
      try {
        await once(socket, 'connect');
        return true;
      } catch (error) {
        if (errnoOf(error) === 'EPERM' || errnoOf(error) === 'EACCES') throw error;
        // Any other error, such as a full backlog, means that a process is listening.
        return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK', 'ENOTDIR'].includes(errnoOf(error) ?? '');
      } finally {
        socket.destroy();
      }
    }),
};

const LIBUV_EXCLUSIVE_OPEN = 0x10_00_00_00;

const exclusiveLockFile: LockFile = {
  async hold(file) {
    const descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT | LIBUV_EXCLUSIVE_OPEN);
    return () => closeSync(descriptor);
  },
  async isAlive(file) {
    try {
      closeSync(openSync(file, 'r'));
      return false;
    } catch (error) {
      return errnoOf(error) === 'EBUSY';
    }
  },
};

const lockFile = process.platform === 'win32' ? exclusiveLockFile : socketLockFile;

/** One attempt. Two simultaneous attempts may both fail, so callers retry. */
export async function tryLock(folder: string): Promise<OwnerLock | undefined> {
  makePrivateFolder(folder);
  const token = `${randomBytes(5).toString('hex')}.lock`;
  const file = join(folder, token);
  const drop = await lockFile.hold(file);
  const release = (): void => {
    drop();
    rmSync(file, { force: true });
  };
  for (const rival of listFolder(folder).filter((name) => name.endsWith('.lock') && name !== token)) {
    if (await isHeld(folder, rival)) return void release();
    rmSync(join(folder, rival), { force: true });
  }
  return { token, release, isIntact: () => existsSync(file) };
}

export function isHeld(folder: string, token: string): Promise<boolean> {
  return lockFile.isAlive(join(folder, token));
}
