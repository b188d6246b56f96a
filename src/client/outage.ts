// What hooks know about a hub that does not answer. It is a file, because a hook may be a process of its own.
import { existsSync, rmSync } from 'node:fs';
import { readState, writeState } from '../system/files.ts';
import { stateFile } from './paths.ts';
import { identityOf, type Target } from './target.ts';

/** Hooks leave the hub alone for this many times as long as the failure took: a refusal is cheap to retry, a hang is not. */
const REST_FACTOR = 20;
const MAX_REST_MS = 60_000;

export interface Outage {
  cause: string;
  failed_at: number;
  took_ms: number;
  /** Whether the user has heard of it. */
  told: boolean;
}

function fileOf(target: Target): string {
  return stateFile(`outage-${identityOf(target)}`);
}

export function readOutage(target: Target): Outage | undefined {
  return readState(fileOf(target));
}

export function writeOutage(target: Target, outage: Outage): void {
  writeState(fileOf(target), outage);
}

export function clearOutage(target: Target): void {
  if (existsSync(fileOf(target))) rmSync(fileOf(target), { force: true });
}

export function isTooSoonToRetry({ failed_at, took_ms }: Outage): boolean {
  const elapsed = Date.now() - failed_at;
  return elapsed >= 0 && elapsed < Math.min(MAX_REST_MS, took_ms * REST_FACTOR);
}
