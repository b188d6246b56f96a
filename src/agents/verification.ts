// The proof that a host has itself run memhub's hook.
import { existsSync, rmSync } from 'node:fs';
import { stateFile } from '../client/paths.ts';
import { writeState } from '../system/files.ts';
import { now } from '../system/time.ts';
import type { Host } from './host.ts';

function fileOf(host: Host): string {
  return stateFile(`hook-verified-${host.id}`);
}

export function isVerified(host: Host): boolean {
  return existsSync(fileOf(host));
}

export function markVerified(host: Host): void {
  try {
    if (!isVerified(host)) writeState(fileOf(host), { at: now() });
  } catch {
    // A full disk must not cost the hook its answer.
  }
}

export function resetVerification(host: Host): void {
  rmSync(fileOf(host), { force: true });
}
