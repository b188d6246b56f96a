// What memhub records about each host, because the host's own files cannot tell it.
import { existsSync, rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { stateFile } from '../client/paths.ts';
import { readState, writeState } from '../system/files.ts';
import { now } from '../system/time.ts';
import { type Host, type Part, PARTS } from './host.ts';

const choicesFile = (): string => stateFile('chosen-parts');

export function chosenParts(host: Host): Part[] {
  return readState<Record<string, Part[]>>(choicesFile())?.[host.id] ?? [];
}

export function recordChoice(host: Host, parts: readonly Part[], isWanted: boolean): void {
  const before = chosenParts(host);
  const after = PARTS.filter((part) => (parts.includes(part) ? isWanted : before.includes(part)));
  if (!isDeepStrictEqual(after, before))
    writeState(choicesFile(), { ...readState<object>(choicesFile()), [host.id]: after });
}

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
