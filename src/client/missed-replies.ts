// Sessions that did not get a reply from the hub. Only this side can know: the hub may have answered too late.
import { rmSync, statSync } from 'node:fs';
import { join } from 'pathe';
import type { HookEvent } from '../protocol/hook-events.ts';
import { listFolder, readState, writeState } from '../system/files.ts';
import { fingerprint } from '../system/hash.ts';
import { DAY_MS } from '../system/time.ts';
import { homePath } from './paths.ts';

const KEPT_MS = 7 * DAY_MS;

export interface Missed {
  what: NonNullable<HookEvent['missed']>;
  /** No prompt has tried since. */
  isFresh: boolean;
}

const folder = (): string => join(homePath('state'), 'missed');
const fileOf = (sessionId: string): string => join(folder(), `${fingerprint(sessionId)}.json`);

/** What the session of a prompt is still owed. */
export function readMissed({ type, session_id }: HookEvent): Missed | undefined {
  return type === 'prompt' && session_id ? readState(fileOf(session_id)) : undefined;
}

export function recordMissed(event: HookEvent): void {
  const { type, session_id, with_boot } = event;
  if (!session_id || (type !== 'session_start' && type !== 'prompt')) return;
  const isStart = type === 'session_start';
  const what = isStart || with_boot ? 'boot' : (readMissed(event)?.what ?? 'recall');
  try {
    writeState(fileOf(session_id), { what, isFresh: isStart } satisfies Missed);
    if (isStart) dropOld();
  } catch {
    // A full disk must not fail the hook.
  }
}

export function clearMissed({ session_id }: HookEvent): void {
  if (session_id) rmSync(fileOf(session_id), { force: true });
}

function dropOld(): void {
  for (const file of listFolder(folder()).map((name) => join(folder(), name)))
    if (Date.now() - statSync(file).mtimeMs > KEPT_MS) rmSync(file);
}
