// Whether a hub owns its store's folder.
import { existsSync } from 'node:fs';
import { MemhubError, messageOf } from '../protocol/errors.ts';
import type { DaemonLock } from '../system/daemon.ts';
import { databaseFile, ensureIdentityFile, hubOf, type LocalHubDetails } from '../system/store-files.ts';

const WAIT_FOR_STORE_MS = 10_000;
const REPLICA_WAITS_MS = 1000;

export interface Lodging {
  /** Through it, commands on this machine find the hub and its owner's key. */
  lock?: DaemonLock<LocalHubDetails>;
  /** Why there is none. */
  obstacle?: string;
}

export async function takeStore(store: string, waitMs = WAIT_FOR_STORE_MS): Promise<Lodging> {
  const lock = await hubOf(store).acquire(waitMs);
  if (!lock) {
    throw new MemhubError(
      'store_in_use',
      `Another hub is using ${store}.`,
      'Stop it with `memhub hub stop`, or choose another --store.',
    );
  }
  try {
    ensureIdentityFile(store);
    return { lock };
  } catch (error) {
    lock.release();
    throw error;
  }
}

/** A replica does without the folder, and must not stand in for the SQLite store that it may hold. */
export async function takeStoreIfFree(store: string): Promise<Lodging> {
  if (existsSync(databaseFile(store))) return { obstacle: `${store} holds a SQLite store.` };
  return takeStore(store, REPLICA_WAITS_MS).catch((error) => ({ obstacle: messageOf(error) }));
}
