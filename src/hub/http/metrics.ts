// Each label comes from a fixed set, so no caller can add series or leak into one.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { VERSION } from '../../protocol/version.ts';
import type { Database } from '../db/database.ts';
import { countRows } from '../db/paging.ts';
import type { Served } from './traffic.ts';

const BUCKET_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

export interface Metrics {
  registry: Registry;
  record(served: Served): void;
}

/** What this replica is doing now. */
interface Load {
  requests(): number;
  nodes(): number;
}

export function createMetrics({ db, driver }: Pick<Database, 'db' | 'driver'>, load: Load): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string): { name: string; help: string; registers: Registry[] } => ({
    name,
    help,
    registers: [registry],
  });
  const gauge = (name: string, help: string, read: () => number | Promise<number>): Gauge =>
    new Gauge({
      ...named(name, help),
      async collect() {
        this.set(await read());
      },
    });
  const tasks = (status: 'queued' | 'running'): Promise<number> =>
    countRows(db.selectFrom('tasks').where('status', '=', status));

  new Gauge({ ...named('memhub_build_info', 'What runs'), labelNames: ['version', 'database'] })
    .labels(VERSION, driver)
    .set(1);
  const requests = new Counter({
    ...named('memhub_http_requests_total', 'Requests that have ended'),
    labelNames: ['method', 'route', 'status'],
  });
  const durations = new Histogram({
    ...named('memhub_http_request_duration_seconds', 'From the request to the end of its reply'),
    labelNames: ['method', 'route'],
    buckets: BUCKET_SECONDS,
  });
  gauge('memhub_http_requests_in_flight', 'Requests under way on this replica', load.requests);
  gauge('memhub_nodes_connected', 'Runtimes connected to this replica', load.nodes);
  gauge('memhub_tasks_queued', 'In the whole hub', () => tasks('queued'));
  gauge('memhub_tasks_running', 'In the whole hub', () => tasks('running'));
  gauge('memhub_webhooks_pending', 'In the whole hub', () =>
    countRows(db.selectFrom('deliveries').where('next_attempt_at', 'is not', null)),
  );

  // Not `collectDefaultMetrics`: its event loop monitor would wake an idle hub every 10 ms.
  gauge('process_resident_memory_bytes', 'Resident memory', () => process.memoryUsage.rss());
  gauge('process_start_time_seconds', 'Since the Unix epoch', () => Math.round(performance.timeOrigin / 1000));
  const cpu: Counter = new Counter({
    ...named('process_cpu_seconds_total', 'User and system time'),
    collect() {
      const { user, system } = process.cpuUsage();
      cpu.reset();
      cpu.inc((user + system) / 1e6);
    },
  });

  return {
    registry,
    record({ method, route, status, seconds }) {
      requests.inc({ method, route, status });
      durations.observe({ method, route }, seconds);
    },
  };
}
