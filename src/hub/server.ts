// The life of a hub process: own the store, open it, serve, and leave in good order.
import { setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { messageOf } from '../protocol/errors.ts';
import { normaliseSite } from '../protocol/release.ts';
import { VERSION } from '../protocol/version.ts';
import type { DaemonLock } from '../system/daemon.ts';
import { databaseFile, hubLogFile, type LocalHubDetails } from '../system/store-files.ts';
import { within } from '../system/time.ts';
import { authenticator, generateKey } from './accounts/authenticate.ts';
import { ensureOwner } from './accounts/users.ts';
import { Chore } from './chore.ts';
import { awaitLateRecords, type ContextFor, type Hub } from './context.ts';
import type { Database } from './db/database.ts';
import { readMeta } from './db/meta.ts';
import { migrate } from './db/migrate.ts';
import type { Address } from './db/postgres/address.ts';
import type { SqliteDriverName } from './db/sqlite-drivers.ts';
import { openSqlite } from './db/sqlite.ts';
import { deliverDue } from './events/deliveries.ts';
import { Gateway } from './gateway/gateway.ts';
import { closeSessions } from './gateway/nodes.ts';
import { listen } from './listen.ts';
import { takeStore, takeStoreIfFree } from './lodging.ts';
import { Enricher } from './model/enrich.ts';
import { type Models, modelsFrom } from './model/model.ts';
import { consolidateAll } from './observations/scheduler.ts';
import { type HubLogs, hubLogs } from './ops/logs.ts';
import { Metrics } from './ops/metrics.ts';
import { opsRoutes } from './ops/routes.ts';
import { Traffic } from './ops/traffic.ts';
import { dropExpiredRows, type Retention } from './retention.ts';
import { createApp } from './routes/app.ts';
import type { Exposure } from './routes/exposure.ts';
import { ensureIndex } from './search/index-writer.ts';
import { firstAdminLink } from './sign-in/links.ts';
import { endAbandonedTasks } from './tasks/abandoned.ts';
import { Wakeups } from './wakeups.ts';

// Together within the 30 s that Kubernetes gives a pod.
const FINISH_CALLS_MS = 20_000;
const FINISH_REQUESTS_MS = 3000;
const CLOSE_DATABASE_MS = 2000;
const LOOK_AGAIN_MS = 5000;
const SMALL_BODY_BYTES = 64 * 1024;
const SWEEP_EVERY_MS = 60 * 60 * 1000;
const CHORES_EVERY_MS = 5 * 60 * 1000;
const WATCH_TASKS_EVERY_MS = 5000;

export interface HubOptions {
  store: string;
  host: string;
  port?: number;
  driver: SqliteDriverName | 'auto';
  /** Used in place of the store's own database. */
  postgres?: Address;
  retention: Retention;
  /** The file that this hub runs, which it hands out. */
  program: Uint8Array<ArrayBuffer>;
  publicUrl?: string;
  settings: Hub['settings'];
  /** Given for a hub that a client started: it exits after this long with no request and no Runtime. */
  idleMs?: number;
}

export interface RunningHub {
  url: string;
  /** The one-time link for its first admin, while it has none. */
  setupUrl?: string;
  /** Why commands on this machine do not find this replica through the store's folder. */
  obstacle?: string;
  stopped: Promise<void>;
}

export async function startHub(options: HubOptions): Promise<RunningHub> {
  const { store, postgres } = options;
  const { lock, obstacle } = await (isReplica(options) ? takeStoreIfFree(store) : takeStore(store));
  const logs = hubLogs({ file: lock && hubLogFile(store), isForeground: options.idleMs === undefined });
  let database: Database | undefined;
  const leave = async (): Promise<void> => {
    // PostgreSQL may be out of reach. A SQLite file must be closed before another hub gets the folder.
    await (database?.replicas ? within(CLOSE_DATABASE_MS, database.db.destroy()) : database?.db.destroy());
    lock?.release();
  };
  try {
    database = postgres
      ? await (await import('./db/postgres/postgres.ts')).openPostgres(postgres, store, logs.problem)
      : await openSqlite(databaseFile(store), options.driver);
    await migrate(database);
    await ensureIndex(database);
    const running = await serve(database, lock, logs, options);
    return { ...running, obstacle, stopped: running.stopped.finally(leave) };
  } catch (error) {
    await leave();
    throw error;
  }
}

function isReplica({ postgres, idleMs }: HubOptions): boolean {
  return postgres !== undefined && idleMs === undefined;
}

async function serve(
  database: Database,
  lock: DaemonLock<LocalHubDetails> | undefined,
  logs: HubLogs,
  options: HubOptions,
): Promise<RunningHub> {
  const { db, replicas } = database;
  const log = logs.problem;
  process.on('uncaughtExceptionMonitor', (error) => log(`crashed: ${error.stack}`));
  const key = generateKey();
  const authenticate = authenticator(db, (await ensureOwner(db)).id, key);
  const [stopping, outOfTime] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stopping.signal, outOfTime.signal);
  const models = async (): Promise<Models> => modelsFrom(await options.settings(), outOfTime.signal);
  const enricher = new Enricher({ db, models, log });
  async function enrich(): Promise<{ againInMs: number } | void> {
    if (!replicas) return enricher.catchUp();
    // Two replicas would pay a model twice for one passage.
    if (!(await replicas.alone('enrich', () => enricher.catchUp()))) return { againInMs: LOOK_AGAIN_MS };
  }
  const chores = {
    enrich: new Chore(enrich, CHORES_EVERY_MS, log),
    consolidate: new Chore(() => consolidateAll(hub), CHORES_EVERY_MS, log),
    // The replica that queued a webhook may be gone.
    deliver: new Chore(() => deliverDue(hub), replicas ? LOOK_AGAIN_MS : CHORES_EVERY_MS, log),
    watchTasks: new Chore(() => endAbandonedTasks(hub), WATCH_TASKS_EVERY_MS, log),
  };
  const hub: Hub = {
    db,
    database,
    log,
    stopping: stopping.signal,
    outOfTime: outOfTime.signal,
    settings: options.settings,
    models,
    enricher,
    chores,
    wakeups: new Wakeups(replicas, stopping.signal),
  };
  const contextFor: ContextFor = async (authorization, need) => {
    const caller = await authenticate(authorization, need);
    await awaitLateRecords(caller);
    return { ...caller, ...hub };
  };
  let stopHub = (): void => {};
  const stopRequested = new Promise<void>((resolve) => (stopHub = resolve));

  const gateway = new Gateway(contextFor, log);
  const [metrics, traffic] = [new Metrics(), new Traffic()];
  const live = (): { requests: number; nodes: number } => ({ requests: traffic.underWay, nodes: gateway.connections });
  const more = opsRoutes({ hub, contextFor, metrics, live });
  const app = createApp({ hub, contextFor, stopHub, exposure: exposureOf(options), program: options.program, more });
  const server = createServer(getRequestListener(app.fetch));
  traffic.watch(server, app.router, (served) => (metrics.record(served), logs.request(served)));
  server.on('upgrade', (request, socket, head) => void gateway.upgrade(request, socket, head));
  // Longer than clients keep a connection, so that none is closed under a request.
  server.keepAliveTimeout = 65_000;

  const sweep = (): Promise<void> =>
    dropExpiredRows(db, options.retention).catch((error) => log(`retention: ${messageOf(error)}`));
  await sweep();
  // Among replicas, a session that is open may be another's. Those of a dead one lapse for want of heartbeats.
  if (!replicas) await closeSessions(db);
  const url = await listen(server, db, { ...options, keepsPort: !isReplica(options) }).catch((error) => {
    stopping.abort();
    throw error;
  });
  setInterval(sweep, SWEEP_EVERY_MS).unref();
  for (const chore of Object.values(chores)) chore.soon();
  if (options.idleMs !== undefined) {
    const isBusy = (): boolean => gateway.connections + traffic.underWay > 0;
    const idle = setTimeout(() => (isBusy() ? idle.refresh() : stopHub()), options.idleMs).unref();
    server.prependListener('request', (request, response) => {
      response.once('close', () => idle.refresh());
      if (shouldCloseAfter(request)) response.shouldKeepAlive = false;
    });
  }
  const baseUrl = normaliseSite(options.publicUrl ?? url);
  const setupUrl = options.idleMs === undefined ? (await firstAdminLink(db, baseUrl))?.url : undefined;
  if (isReplica(options)) for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, stopHub);
  else lock?.onShutdown(stopHub);
  const oldest_reader = await readMeta(db, 'oldest_reader');
  lock?.publish({ url, key, on_demand: options.idleMs !== undefined, oldest_reader });
  logs.event(`memhub ${VERSION} serves ${url} with ${database.driver}`);

  async function shutDown(): Promise<void> {
    const nodesLeft = gateway.close();
    for (const chore of Object.values(chores)) chore.stop();
    stopping.abort();
    // Whoever stops an on-demand hub is waiting to start the next.
    const patienceMs = options.idleMs === undefined ? FINISH_CALLS_MS : 0;
    setTimeout(() => outOfTime.abort(), patienceMs).unref();
    await traffic.drain(server, patienceMs + FINISH_REQUESTS_MS);
    outOfTime.abort();
    await within(CLOSE_DATABASE_MS, nodesLeft);
    logs.event('stopped');
  }
  return { url, setupUrl, stopped: stopRequested.then(shutDown) };
}

function exposureOf({ host, idleMs, publicUrl }: HubOptions): Exposure {
  const isLoopback = /^(localhost|127(\.\d+){3}|::1)$/.test(host);
  return { reach: isLoopback ? (idleMs === undefined ? 'loopback' : 'local') : 'network', publicUrl };
}

/**
 * An on-demand hub comes and goes on one port. memhub's client copes with a pooled connection that died, but a script
 * may not. Closing under a large upload, though, would cut off the reply that refuses it.
 */
function shouldCloseAfter({ headers }: IncomingMessage): boolean {
  const isUpload = headers['transfer-encoding'] !== undefined || Number(headers['content-length']) > SMALL_BODY_BYTES;
  return !isUpload && !headers['user-agent']?.startsWith('memhub/');
}
