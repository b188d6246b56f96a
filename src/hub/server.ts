// A hub as a process: it locks the store, opens the database, listens, and shuts down on a signal or when idle.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { errnoOf, MemhubError, messageOf } from '../protocol/errors.ts';
import { normaliseSite } from '../protocol/release.ts';
import { VERSION } from '../protocol/version.ts';
import { STOP_SIGNALS } from '../system/daemon.ts';
import { databaseFile, hubLogFile, type LocalHubDetails, type Reindexing } from '../system/store-files.ts';
import { within } from '../system/time.ts';
import { firstAdminLink } from './accounts/sign-in/links.ts';
import { createHub, type Hub, type HubConfig } from './create-hub.ts';
import type { Database } from './db/database.ts';
import { readMeta, writeMeta } from './db/meta.ts';
import type { Address } from './db/postgres/address.ts';
import type { SqliteDriverName } from './db/sqlite/drivers.ts';
import { openSqlite } from './db/sqlite/sqlite.ts';
import type { Db } from './db/tables.ts';
import type { Exposure } from './http/exposure.ts';
import { hubLogs } from './logs.ts';
import { reindexReporter } from './reindex-report.ts';
import { lockStore, lockStoreIfFree } from './store-lock.ts';

const DEFAULT_PORT = 3100;
const ANY_FREE_PORT = 0;
// With the rest of the shutdown, within the 30 s that Kubernetes gives a pod.
const FINISH_CALLS_MS = 20_000;
const CLOSE_DATABASE_MS = 2000;
const SMALL_BODY_BYTES = 64 * 1024;

export interface HubOptions extends Pick<
  HubConfig,
  'retention' | 'program' | 'settings' | 'offload' | 'startModelProcess' | 'purgeHome'
> {
  store: string;
  host: string;
  port?: number;
  driver: SqliteDriverName | 'auto';
  /** Used in place of the store's own database. */
  postgres?: Address;
  publicUrl?: string;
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
  const { store, postgres, idleMs } = options;
  const { lock, problem } = await (isReplica(options) ? lockStoreIfFree(store) : lockStore(store));
  const logs = hubLogs({ file: lock && hubLogFile(store), isForeground: idleMs === undefined });
  const logCrash = (error: Error): void => logs.problem(`crashed: ${error.stack}`);
  process.on('uncaughtExceptionMonitor', logCrash);
  let database: Database | undefined;
  let hub: Hub | undefined;
  let details: LocalHubDetails | undefined;
  let reindexing: Reindexing | undefined;
  function publish(progress?: Reindexing): void {
    reindexing = progress;
    if (details) lock?.publish({ ...details, reindexing });
  }

  async function shutDown(): Promise<void> {
    // Whoever stops an on-demand hub is waiting to start the next.
    await hub?.close(idleMs === undefined ? FINISH_CALLS_MS : 0);
    // PostgreSQL may be out of reach. A SQLite file must be closed before another hub gets the folder.
    await (database?.replicas ? within(CLOSE_DATABASE_MS, database.db.destroy()) : database?.db.destroy());
    if (hub) logs.event('stopped');
    lock?.release();
    process.off('uncaughtExceptionMonitor', logCrash);
  }

  try {
    database = postgres
      ? await (await import('./db/postgres/postgres.ts')).openPostgres(postgres, store, logs.problem)
      : await openSqlite(databaseFile(store), options.driver, { lock, offload: options.offload });
    const { db } = database;
    hub = await createHub(database, {
      ...options,
      exposure: exposureOf(options),
      log: logs.problem,
      onReindexed: reindexReporter(publish, logs.event),
      onRequestServed: logs.request,
    });

    // Longer than clients keep a connection, so that none is closed under a request.
    const server = createServer({ keepAliveTimeout: 65_000 });
    hub.attach(server);
    const url = await listen(server, db, options);
    if (idleMs !== undefined) stopWhenIdle(hub, server, idleMs);
    if (isReplica(options)) for (const signal of STOP_SIGNALS) process.on(signal, hub.requestStop);
    else lock?.onShutdown(hub.requestStop);

    const setupLink =
      idleMs === undefined ? await firstAdminLink(db, normaliseSite(options.publicUrl ?? url)) : undefined;
    const oldest_reader = await readMeta(db, 'oldest_reader');
    details = { url, key: hub.ownerKey, on_demand: idleMs !== undefined, oldest_reader };
    publish(reindexing);
    logs.event(`memhub ${VERSION} serves ${url} with ${database.driver}`);
    return { url, setupUrl: setupLink?.url, obstacle: problem, stopped: hub.stopRequested.then(shutDown) };
  } catch (error) {
    await shutDown();
    throw error;
  }
}

function isReplica({ postgres, idleMs }: HubOptions): boolean {
  return postgres !== undefined && idleMs === undefined;
}

function exposureOf({ host, idleMs, publicUrl }: HubOptions): Exposure {
  const isLoopback = /^(localhost|127(\.\d+){3}|::1)$/.test(host);
  return { reach: isLoopback ? (idleMs === undefined ? 'loopback' : 'local') : 'network', publicUrl };
}

/** Listens on `port`; without one, on the port that this store had last, or else on a free one that it then keeps. */
async function listen(server: Server, db: Db, options: HubOptions): Promise<string> {
  const { host, port } = options;
  const usual = Number((await readMeta(db, 'port')) ?? DEFAULT_PORT);
  try {
    await once(server.listen(port ?? usual, host), 'listening');
  } catch (error) {
    // Windows answers EACCES for a port that it has reserved.
    if (port !== undefined || !['EADDRINUSE', 'EACCES'].includes(errnoOf(error) ?? '')) {
      throw new MemhubError(
        'port_in_use',
        `Cannot listen on ${host}: ${messageOf(error)}`,
        'Choose another --host or --port.',
      );
    }
    await once(server.listen(ANY_FREE_PORT, host), 'listening');
  }
  const bound = server.address() as AddressInfo;
  // One replica's port says nothing of the others'.
  if (!isReplica(options) && port === undefined && bound.port !== usual)
    await writeMeta(db, 'port', String(bound.port));
  const reachable = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${bound.port}`;
}

function stopWhenIdle(hub: Hub, server: Server, idleMs: number): void {
  const idle = setTimeout(() => (hub.isBusy() ? idle.refresh() : hub.requestStop()), idleMs).unref();
  server.once('close', () => clearTimeout(idle));
  server.prependListener('request', (request, response) => {
    response.once('close', () => idle.refresh());
    if (shouldCloseAfter(request)) response.shouldKeepAlive = false;
  });
}

/**
 * An on-demand hub comes and goes on one port. memhub's client copes with a pooled connection that died, but a script
 * may not. Closing under a large upload, though, would cut off the reply that refuses it.
 */
function shouldCloseAfter({ headers }: IncomingMessage): boolean {
  const isUpload = headers['transfer-encoding'] !== undefined || Number(headers['content-length']) > SMALL_BODY_BYTES;
  return !isUpload && !headers['user-agent']?.startsWith('memhub/');
}
