import { setTimeout as sleep } from 'node:timers/promises';

export const DAY_MS = 24 * 60 * 60 * 1000;

export function now(): string {
  return new Date().toISOString();
}

export function timeIn(ms: number): string {
  return new Date(Date.now() + ms).toISOString();
}

export function inUtc(isoTime: string): string {
  return new Date(isoTime).toISOString();
}

export function justAfter(isoTime: string): string {
  return new Date(Date.parse(isoTime) + 1).toISOString();
}

/** Now, or just after `earlier` if the clock is behind that. */
export function nowAfter(earlier: string | null): string {
  const time = now();
  return earlier && earlier >= time ? justAfter(earlier) : time;
}

export function daysAgo(days: number): string {
  return timeIn(-days * DAY_MS);
}

/** Calls `probe` until it gives a truthy value, or returns undefined when the time is up. */
export async function poll<Value>(
  probe: () => Promise<Value | false | undefined> | Value | false | undefined,
  timeoutMs: number,
  intervalMs = 20,
): Promise<Value | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (performance.now() >= deadline) return undefined;
    // Jitter keeps competing processes from retrying in step.
    await sleep(intervalMs * (0.5 + Math.random()));
  }
}

/** The result of `work`, or undefined if it takes longer. The work itself goes on. */
export async function within<Value>(timeoutMs: number, work: Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => (timer = setTimeout(resolve, Math.max(0, timeoutMs), undefined)));
  return Promise.race([work, timeUp]).finally(() => clearTimeout(timer));
}
