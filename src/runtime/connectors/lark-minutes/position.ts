// How far the search has come, and the minutes behind that point which are still owed.
import * as z from 'zod';
import { DAY_MS } from '../../../system/time.ts';
import type { Span } from './api.ts';

/** A search spans at most a month, February too. */
const WINDOW_MS = 28 * DAY_MS;
/** A minute is dated by its meeting's start, but is listed, and shared, some time later. */
const OVERLAP_MS = 3 * DAY_MS;
export const PATIENCE_DAYS = 14;
/** So that a machine that was off for weeks does not give up at its first try. */
const MIN_ATTEMPTS = 5;

const Pending = z.object({
  since: z.number(),
  attempts: z.number(),
  retry_at: z.number(),
  /** Absent for one that is stored, and only looked at again in case more has come. */
  reason: z.string().optional(),
});
export type Pending = z.infer<typeof Pending>;

/** Times are in milliseconds. */
export const Position = z
  .object({
    /** The earliest time that was searched. */
    since: z.number().optional(),
    synced_until: z.number().optional(),
    /** A `--full` that has not reached the present yet. */
    rescanning: z.boolean().optional(),
    pending: z.record(z.string(), Pending),
  })
  .catch(() => ({ pending: {} }));
export type Position = z.infer<typeof Position>;

/** Oldest first. Each starts where the last one ends. */
export function windowsAfter({ since = 0, synced_until = since }: Position, now: number): Span[] {
  const windows: Span[] = [];
  for (let start = Math.max(since, Math.min(synced_until, now) - OVERLAP_MS); start < now; start += WINDOW_MS)
    windows.push({ start, end: Math.min(now, start + WINDOW_MS) });
  return windows;
}

/** Undefined when it is time to give up. */
export function scheduleRetry(earlier: Pending | undefined, intervalMs: number, reason?: string): Pending | undefined {
  const now = Date.now();
  const { since = now, attempts = 0 } = earlier ?? {};
  if (attempts >= MIN_ATTEMPTS && now - since > PATIENCE_DAYS * DAY_MS) return undefined;
  return { since, attempts: attempts + 1, retry_at: now + Math.min(DAY_MS, intervalMs * 2 ** attempts), reason };
}
