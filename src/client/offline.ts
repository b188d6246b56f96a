// What hooks need while the hub is down: the last failure, and the cached rules. Both are files, because a hook may be a
// process of its own.
import { existsSync, rmSync } from 'node:fs';
import type { RuleList } from '../protocol/rules.ts';
import { readState, writeState } from '../system/files.ts';
import type { HubClient } from './hub-client.ts';
import { stateFile } from './paths.ts';
import { identityOf, type Target } from './target.ts';

/** Hooks back off for this multiple of the time that the failure took: a refusal is cheap to retry, a hang is not. */
const BACKOFF_FACTOR = 20;
const MAX_BACKOFF_MS = 60_000;

export interface Outage {
  cause: string;
  failed_at: number;
  took_ms: number;
  /** Whether the user was told about the outage. */
  told: boolean;
}

function outageFile(target: Target): string {
  return stateFile(`outage-${identityOf(target)}`);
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

function rulesFile(target: Target): string {
  return stateFile(`rules-${identityOf(target)}`);
}

export function cachedRules(target: Target): RuleList | undefined {
  return readState(rulesFile(target));
}

export async function refreshRules(hub: HubClient): Promise<RuleList> {
  const rules = await hub.call('listRules', {});
  if (rules.digest !== cachedRules(hub.target)?.digest) writeState(rulesFile(hub.target), rules);
  return rules;
}
