// A connector's local state: whether it is enabled, how its last sync went, and its folder for downloads.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'pathe';
import { homePath, stateFile } from '../../client/paths.ts';
import type { Target } from '../../client/target.ts';
import { type ErrorDetail, MemhubError } from '../../protocol/errors.ts';
import { makePrivateFolder, readState, writeState } from '../../system/files.ts';
import { tryLock } from '../../system/owner-lock.ts';
import { now, poll } from '../../system/time.ts';

const connectorsFile = (): string => stateFile('connectors');
const LOCK_WAIT_MS = 10_000;
const MAX_BACK_OFF_MS = 6 * 60 * 60_000;

const connectorRunFolder = (): string => join(homePath('run'), 'connectors');

export interface Attempt {
  at: string;
  /** The `identityOf` the hub that it went to. */
  hub: string;
  /** How many syncs in a row were interrupted. */
  failures: number;
  error?: ErrorDetail;
  pending?: number;
  skipped?: number;
}

export interface ConnectorState {
  /** Absent until the user, or `setup`, has chosen. */
  enabled?: boolean;
  /** The addresses of the remote hubs that the user turned it on for. */
  hubs?: string[];
  /** The user was told how to turn it on. */
  offered?: boolean;
  last?: Attempt;
}

/** What a connector reads is private, so turning it on for one hub does not send it to another machine's. */
export function isEnabledFor({ enabled, hubs = [] }: ConnectorState, target: Target): boolean {
  return enabled === true && (target.kind === 'local' || hubs.includes(target.url));
}

export function readConnectorState(name: string): ConnectorState {
  return readState<Record<string, ConnectorState>>(connectorsFile())?.[name] ?? {};
}

/** Takes a lock, so that a sync that is finishing cannot overwrite a concurrent `connector disable`. */
export async function updateConnectorState(
  name: string,
  change: (state: ConnectorState) => ConnectorState,
): Promise<void> {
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
  return updateConnectorState(name, (state) => {
    const earlier = state.last?.hub === attempt.hub ? state.last.failures : 0;
    return { ...state, last: { ...attempt, at: now(), failures: finished ? 0 : earlier + 1 } };
  });
}

/** When the next sync is due. It is computed and not stored, so that a new interval or hub takes effect at once. */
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

/** Takes the connector's lock and empties its work folder. Undefined while another sync holds the lock. */
export async function claimWorkFolder(name: string): Promise<WorkFolder | undefined> {
  const lock = await tryLock(join(connectorRunFolder(), name));
  if (!lock) return undefined;
  const path = workFolderOf(name);
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  // A sync that was killed may have left its downloads.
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

export async function removeWorkFolder(name: string): Promise<void> {
  if (existsSync(workFolderOf(name))) (await claimWorkFolder(name))?.release();
}

function workFolderOf(name: string): string {
  return join(connectorRunFolder(), name, 'work');
}
