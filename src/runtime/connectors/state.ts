// A connector's local state: whether it is enabled, how its last sync went, and its folder for downloads.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import { homePath, stateFile } from '../../client/paths.ts';
import { type ErrorDetail, MemhubError } from '../../protocol/errors.ts';
import { makePrivateFolder, readState, writeState } from '../../system/files.ts';
import { tryLock } from '../../system/owner-lock.ts';
import { now, poll } from '../../system/time.ts';

const connectorsFile = (): string => stateFile('connectors');
const LOCK_WAIT_MS = 10_000;
const MAX_BACK_OFF_MS = 6 * 60 * 60_000;

export const connectorRunFolder = (): string => join(homePath('run'), 'connectors');

export interface Attempt {
  at: string;
  /** The `identityOf` the hub that it went to. */
  hub: string;
  /** How many in a row did not reach their end. */
  failures: number;
  error?: ErrorDetail;
  pending?: number;
  skipped?: number;
}

export interface ConnectorState {
  /** Absent until the user, or `setup`, has chosen. */
  enabled?: boolean;
  last?: Attempt;
}

export function readConnectorState(name: string): ConnectorState {
  return readState<Record<string, ConnectorState>>(connectorsFile())?.[name] ?? {};
}

/** Under a lock, so that a sync that ends cannot undo a `disable` of the same moment. */
export async function changeState(name: string, change: (state: ConnectorState) => ConnectorState): Promise<void> {
  const lock = await poll(() => tryLock(connectorRunFolder()), LOCK_WAIT_MS);
  if (!lock) throw new MemhubError('file_error', `Another memhub is holding ${connectorsFile()}.`, 'Try again.');
  try {
    writeState(connectorsFile(), { ...readState<object>(connectorsFile()), [name]: change(readConnectorState(name)) });
  } finally {
    lock.release();
  }
}

export function recordAttempt(
  name: string,
  { finished, ...attempt }: Omit<Attempt, 'at' | 'failures'> & { finished: boolean },
): Promise<void> {
  return changeState(name, (state) => {
    const earlier = state.last?.hub === attempt.hub ? state.last.failures : 0;
    return { ...state, last: { ...attempt, at: now(), failures: finished ? 0 : earlier + 1 } };
  });
}

/** Worked out anew each time, so that another interval or another hub counts at once. */
export function dueAt({ last }: ConnectorState, hub: string, intervalMs: number): number {
  const lastAt = Date.parse(last?.at ?? '');
  // An attempt in the future means that the clock was set back.
  if (last?.hub !== hub || !(lastAt <= Date.now())) return 0;
  return lastAt + Math.max(intervalMs, Math.min(MAX_BACK_OFF_MS, intervalMs * 2 ** last.failures));
}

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
