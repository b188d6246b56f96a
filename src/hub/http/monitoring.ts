// For load balancers and monitoring.
import { Hono } from 'hono';
import { within } from '../../system/time.ts';
import { readMeta } from '../db/meta.ts';
import type { Metrics } from './metrics.ts';
import type { Services } from './services.ts';

const READY_WITHIN_MS = 2000;

export function monitoringRoutes(
  { database, authenticate, stopping }: Pick<Services, 'database' | 'authenticate' | 'stopping'>,
  { registry }: Metrics,
): Hono {
  // This needs no key, so concurrent requests share one query.
  let probe: Promise<boolean> | undefined;
  const isDatabaseUp = (): Promise<boolean> =>
    (probe ??= within(READY_WITHIN_MS, readMeta(database.db, 'format'))
      .then(Boolean, () => false)
      .finally(() => (probe = undefined)));

  return new Hono()
    .get('/api/ready', async (http) => {
      http.header('cache-control', 'no-store');
      const isUp = await isDatabaseUp();
      if (isUp && !stopping.aborted) return http.json({ ok: true });
      const error = stopping.aborted
        ? { code: 'draining', message: 'The hub is stopping.' }
        : { code: 'database_unavailable', message: 'The hub cannot reach its database.' };
      return http.json({ ok: false, error }, 503);
    })
    .get('/metrics', async (http) => {
      await authenticate(http.req.header('authorization'), 'admin');
      return http.body(await registry.metrics(), 200, { 'content-type': registry.contentType });
    });
}
