// How far the search has advanced, and the earlier minutes that must be fetched again.
import * as z from 'zod';
import { DAY_MS } from '../../../system/time.ts';
import type { Span } from './api.ts';

/** Lark limits a search to one month, and this fits even February. */
const WINDOW_MS = 28 * DAY_MS;
/** Each sync searches this far back again: a minute is dated by its meeting's start, but is listed and shared later. */
const OVERLAP_MS = 3 * DAY_MS;
export const GIVE_UP_DAYS = 14;
/** So that a machine that was off for weeks does not give up at its first try. */
const MIN_ATTEMPTS = 5;

const Pending = z.object({
  since: z.number(),
  attempts: z.number(),
  retry_at: z.number(),
  /** Absent if the minute is already stored, and is only checked for new parts. */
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

/** Schedules the next attempt, with exponential back-off. Undefined when it is time to give up. */
export function scheduleRetry(earlier: Pending | undefined, intervalMs: number, reason?: string): Pending | undefined {
  const now = Date.now();
  const { since = now, attempts = 0 } = earlier ?? {};
  if (attempts >= MIN_ATTEMPTS && now - since > GIVE_UP_DAYS * DAY_MS) return undefined;
  return { since, attempts: attempts + 1, retry_at: now + Math.min(DAY_MS, intervalMs * 2 ** attempts), reason };
}
