// One sync of a connector at a time. Whoever holds its lock owns its folder for downloads.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import { makePrivateFolder } from '../../system/files.ts';
import { tryLock } from '../../system/owner-lock.ts';
import { connectorRunFolder } from './state.ts';

export interface WorkFolder {
  path: string;
  /** False once memhub's home was deleted. */
  isIntact(): boolean;
  release(): void;
}

/** Undefined while another sync runs. */
export async function claimWorkFolder(name: string): Promise<WorkFolder | undefined> {
  const lock = await tryLock(join(connectorRunFolder(), name));
  if (!lock) return undefined;
  const path = pathOf(name);
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  // A sync that was killed has left its downloads.
  remove();
  makePrivateFolder(path);
  return {
    path,
    isIntact: lock.isIntact,
    release() {
      remove();
      lock.release();
    },
  };
}

export async function removeLeftovers(name: string): Promise<void> {
  if (existsSync(pathOf(name))) (await claimWorkFolder(name))?.release();
}

function pathOf(name: string): string {
  return join(connectorRunFolder(), name, 'work');
}
