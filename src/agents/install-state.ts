// What memhub records about each host, because the host's own files cannot tell it.
import { existsSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { stateFile } from '../client/paths.ts';
import { readState, writeState } from '../system/files.ts';
import { now } from '../system/time.ts';
import { type Host, type Part, PARTS } from './host.ts';

const choicesFile = (): string => stateFile('chosen-parts');

/** The parts that the user installed. This tells a part that went missing from one that was left out on purpose. */
export function chosenParts(host: Host): Part[] {
  return readState<Record<string, Part[]>>(choicesFile())?.[host.id] ?? [];
}

export function recordChoice(host: Host, parts: readonly Part[], isWanted: boolean): void {
  const before = chosenParts(host);
  const after = PARTS.filter((part) => (parts.includes(part) ? isWanted : before.includes(part)));
  if (!isDeepStrictEqual(after, before))
    writeState(choicesFile(), { ...readState<object>(choicesFile()), [host.id]: after });
}

function verifiedMarkerFile(host: Host): string {
  return stateFile(`hook-verified-${host.id}`);
}

/** Whether the host has really run memhub's hook since it was installed. */
export function isVerified(host: Host): boolean {
  return existsSync(verifiedMarkerFile(host));
}

export function markVerified(host: Host): void {
  try {
    if (!isVerified(host)) writeState(verifiedMarkerFile(host), { at: now() });
  } catch {
    // The hook must still answer when the disk is full.
  }
}

export function resetVerification(host: Host): void {
  rmSync(verifiedMarkerFile(host), { force: true });
}
