// Builds a hub from an open database. It takes no port, lock or signal, so a test can build one in its own process.
import { setMaxListeners } from 'node:events';
import type { Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { messageOf } from '../protocol/errors.ts';
import { fingerprint } from '../system/hash.ts';
import { collectGarbage } from '../system/low-memory.ts';
import type { Reindexing } from '../system/store-files.ts';
import { within } from '../system/time.ts';
import type { Actor } from './accounts/actor.ts';
import { type Authenticate, authenticator, generateKey } from './accounts/authenticate.ts';
import { ensureOwner } from './accounts/users.ts';
import { NodeLinkServer } from './automation/node-link/server.ts';
import { closeSessions } from './automation/nodes.ts';
import { watchForAbandonedTasks } from './automation/tasks/abandoned.ts';
import { deliverDue } from './automation/webhooks.ts';
import { BackgroundJob } from './background-job.ts';
import { BackgroundLane } from './background-lane.ts';
import type { Database, Replicas } from './db/database.ts';
import { DeferredWrites } from './db/deferred-writes.ts';
import { migrate } from './db/migrate.ts';
import { Notifier } from './db/notifier.ts';
import { dropExpiredRows, type Retention } from './db/retention.ts';
import { type AppOptions, createApp } from './http/app.ts';
import { createMetrics } from './http/metrics.ts';
import type { Services } from './http/services.ts';
import { type Served, Traffic } from './http/traffic.ts';
import { consolidateAll } from './learning/observations/scheduler.ts';
import { sweepGitCopies } from './memory/git-kb/release.ts';
import { indexSessions } from './memory/history/pending.ts';
import { settleCounts } from './memory/index/counts.ts';
import { Enricher } from './memory/index/enricher.ts';
import { finishRebuild, startRebuild } from './memory/index/rebuild.ts';
import { Linker } from './memory/links/linker.ts';
import { Purger, type PurgerOptions } from './memory/purge/purger.ts';
import type { Writer } from './memory/transaction.ts';
import { BacklogModel, type StartModelProcess } from './models/local/backlog-model.ts';
import { CurrentModel } from './models/local/current-model.ts';
import { type Models, modelsFrom } from './models/model.ts';
import { Meaning } from './recall/meaning/meaning.ts';
import { ChangeWatcher } from './sync/change-watcher.ts';
import { startNewRuns } from './sync/changes.ts';
import { startUpkeep } from './upkeep.ts';

const JOB_INTERVAL_MS = 5 * 60_000;
const REPLICA_RETRY_MS = 5000;
const WATCH_TASKS_MS = 5000;
const RETENTION_SWEEP_MS = 60 * 60_000;
/** With no word from an agent for this long, the hub gives back the memory that it can. */
const REST_AFTER_MS = 8 * 60_000;
const FINISH_REQUESTS_MS = 3000;
const CLOSE_NODE_LINKS_MS = 2000;

export interface HubConfig extends Pick<AppOptions, 'exposure' | 'program'>, Pick<Services, 'settings'>, PurgerOptions {
  retention: Retention;
  startModelProcess?: StartModelProcess;
  /** Called with nothing at the end. */
  onReindexed?(progress?: Reindexing): void;
  onRequestServed?(served: Served): void;
}

export interface Hub {
  /** Answers a request without a socket. The LLM proxy and the Runtimes' WebSockets need `attach`. */
  fetch(request: Request): Response | Promise<Response>;
  /** The first admin's key. It is new for each hub, and never stored. */
  ownerKey: string;
  attach(server: Server): void;
  /** Whether a request is in flight, a Runtime is connected, or the index is being rebuilt. */
  isBusy(): boolean;
  requestStop(): void;
  stopRequested: Promise<void>;
  /** Gives calls to models and upstreams `graceMs` to finish. The database stays open. */
  close(graceMs?: number): Promise<void>;
}

export async function createHub(database: Database, config: HubConfig): Promise<Hub> {
  const { db, replicas } = database;
  const { settings, log } = config;
  await migrate(database);
  let reindexing = await startRebuild(db);
  if (reindexing) config.onReindexed?.(reindexing);
  const purger = new Purger(database, config);
  await purger.repeatMissing();
  const ownerKey = generateKey();
  const owner = await ensureOwner(db);
  const checkKey = authenticator(db, owner.id, ownerKey);
  const sweep = (): Promise<void> =>
    dropExpiredRows(db, config.retention).catch((error) => log(`retention: ${messageOf(error)}`));
  await sweep();
  // Among replicas, an open session may be another's. Those of a dead replica expire when their heartbeats stop.
  if (!replicas) await closeSessions(db);

  const [stopping, deadline] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stopping.signal, deadline.signal);
  let requestStop = (): void => {};
  const stopRequested = new Promise<void>((resolve) => (requestStop = resolve));

  const deferred = new DeferredWrites(log);
  const notifier = new Notifier(replicas, stopping.signal);
  const changes = new ChangeWatcher(db, notifier, replicas !== undefined, log);
  const models = async (): Promise<Models> => modelsFrom(await settings(), deadline.signal);
  const enricher = new Enricher(db, models, log);
  const linker = new Linker(db, stopping.signal, log);
  // A small store that was just upgraded is done before its hub serves.
  await linker.afterWrite();
  const lane = new BackgroundLane();
  const upkeep = startUpkeep(database, purger, lane, log);
  const localModel = new CurrentModel(settings, log);
  const meaning = new Meaning(
    database,
    () => localModel.get(),
    () => jobs.embed.runSoon(),
    log,
  );
  function onWritten(hasAddedPassages: boolean): void {
    changes.afterWrite();
    if (!hasAddedPassages) return;
    meaning.vectoriser.restart();
    for (const job of [jobs.embed, jobs.enrich, jobs.link]) job.runSoon();
    upkeep.onGrowth();
  }
  async function embed(): Promise<void> {
    // Another replica, or a rebuild of the index, may have added passages.
    meaning.vectoriser.restart();
    const model = new BacklogModel(localModel, lane, config.startModelProcess);
    await meaning.catchUp(() => stopping.signal.aborted, model).finally(() => model.end());
  }
  const asWriter = (actor: Actor): Writer => ({ ...actor, purger, onWritten });
  async function reindex(): Promise<void> {
    if (replicas) await settleCounts(db);
    const onStep = (progress?: Reindexing): void => ((reindexing = progress), config.onReindexed?.(progress));
    // As one step, since search needs it more than vectors, and it would undo some of those.
    if (reindexing) await lane.run(() => finishRebuild(db, stopping.signal, onStep));
    await indexSessions(db, () => stopping.signal.aborted);
  }
  const authenticate: Authenticate = async (...request) => {
    const actor = await checkKey(...request);
    await deferred.settle(actor.user.id);
    return actor;
  };
  const jobs = {
    reindex: new BackgroundJob(reindex, JOB_INTERVAL_MS, log),
    embed: new BackgroundJob(() => onOneReplica('embed', embed, replicas), JOB_INTERVAL_MS, log),
    enrich: new BackgroundJob(() => onOneReplica('enrich', () => enricher.catchUp(), replicas), JOB_INTERVAL_MS, log),
    link: new BackgroundJob(() => linker.inBackground(lane), JOB_INTERVAL_MS, log),
    consolidate: new BackgroundJob(() => consolidateAll(db, asWriter), JOB_INTERVAL_MS, log),
    // The replica that queued a webhook may be gone, so the others look often.
    deliver: new BackgroundJob(
      () => deliverDue(db, stopping.signal),
      replicas ? REPLICA_RETRY_MS : JOB_INTERVAL_MS,
      log,
    ),
    sweepGit: new BackgroundJob(() => sweepGitCopies(db, stopping.signal), RETENTION_SWEEP_MS, log),
    watchTasks: new BackgroundJob(watchForAbandonedTasks(db, notifier), WATCH_TASKS_MS, log),
  };
  for (const job of Object.values(jobs)) job.runSoon();
  const sweeping = setInterval(sweep, RETENTION_SWEEP_MS).unref();
  async function rest(): Promise<void> {
    await Promise.all([localModel.unload(), database.releaseMemory?.()]);
    await collectGarbage();
  }
  const resting = setInterval(() => rest().catch((error) => log(messageOf(error))), REST_AFTER_MS).unref();

  await startNewRuns(db);
  const nodeLinks = new NodeLinkServer(db, authenticate, notifier, changes, log);
  const traffic = new Traffic();
  const metrics = createMetrics(database, { requests: () => traffic.inFlight, nodes: () => nodeLinks.connections });
  const services = {
    database,
    authenticate,
    log,
    deferred,
    storeId: fingerprint(owner.id),
    notifier,
    changes,
    enricher,
    linker,
    meaning,
    settings,
    models,
    asWriter,
    jobs,
    lane,
    onAgentActive: () => void resting.refresh(),
    requestStop,
  };
  const app = createApp({ ...services, stopping: stopping.signal, deadline: deadline.signal }, { ...config, metrics });
  let attached: Server | undefined;

  return {
    fetch: app.fetch,
    ownerKey,
    attach(server) {
      attached = server.on('request', getRequestListener(app.fetch));
      server.on('upgrade', (request, socket, head) => void nodeLinks.upgrade(request, socket, head));
      traffic.watch(server, app.router, (served) => (metrics.record(served), config.onRequestServed?.(served)));
    },
    isBusy: () => nodeLinks.connections + traffic.inFlight > 0 || reindexing !== undefined,
    requestStop,
    stopRequested,
    async close(graceMs = 0) {
      const linksClosed = nodeLinks.close();
      for (const job of [...Object.values(jobs), upkeep]) job.stop();
      for (const timer of [sweeping, resting]) clearInterval(timer);
      stopping.abort();
      setTimeout(() => deadline.abort(), graceMs).unref();
      if (attached) await traffic.drain(attached, graceMs + FINISH_REQUESTS_MS);
      deadline.abort();
      await within(CLOSE_NODE_LINKS_MS, linksClosed);
      await changes.close();
      await deferred.flush();
      await localModel.close();
    },
  };
}

/** Two replicas would run a model twice for one passage. */
async function onOneReplica(
  name: 'embed' | 'enrich',
  work: () => Promise<void>,
  replicas?: Replicas,
): Promise<{ againInMs: number } | void> {
  if (!replicas) return work();
  if (!(await replicas.withLock(name, work))) return { againInMs: REPLICA_RETRY_MS };
}
