// The last failure to reach the hub, after which hooks back off. It is a file, because a hook may be a process of its own.
import { existsSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { readState, writeState } from '../system/files.ts';
import { fingerprint } from '../system/hash.ts';
import { stateFile } from './paths.ts';
import { identityOf, type Target } from './target.ts';

/** Hooks back off for this multiple of the time that the failure took: a refusal is cheap to retry, a hang is not. */
const BACKOFF_FACTOR = 20;
const MAX_BACKOFF_MS = 60_000;

export interface Outage {
  cause: string;
  /** The hub is there, and does not take the key. */
  is_refused?: boolean;
  failed_at: number;
  took_ms: number;
  /** Whether the user was told about the outage. */
  told: boolean;
}

/** Of machines that share a home, one may reach the hub while another does not. */
function outageFile(target: Target): string {
  return stateFile(`outage-${fingerprint(identityOf(target) + hostname())}`);
}

export function readOutage(target: Target): Outage | undefined {
  return readState(outageFile(target));
}

export function writeOutage(target: Target, outage: Outage): void {
  writeState(outageFile(target), outage);
}

export function clearOutage(target: Target): void {
  if (existsSync(outageFile(target))) rmSync(outageFile(target), { force: true });
}

export function isTooSoonToRetry({ failed_at, took_ms }: Outage): boolean {
  const elapsed = Date.now() - failed_at;
  return elapsed >= 0 && elapsed < Math.min(MAX_BACKOFF_MS, took_ms * BACKOFF_FACTOR);
}
