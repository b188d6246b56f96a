import type { Log } from '../../system/log.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Authenticate } from '../accounts/authenticate.ts';
import type { BackgroundLane } from '../background-lane.ts';
import type { Database } from '../db/database.ts';
import type { DeferredWrites } from '../db/deferred-writes.ts';
import type { Notifier } from '../db/notifier.ts';
import type { UpstreamSettings } from '../llm-proxy/upstreams.ts';
import type { Enricher } from '../memory/index/enricher.ts';
import type { Linker } from '../memory/links/linker.ts';
import type { Writer } from '../memory/transaction.ts';
import type { LocalModelSettings } from '../models/local/current-model.ts';
import type { Models, ModelSettings } from '../models/model.ts';
import type { Meaning } from '../recall/meaning/meaning.ts';
import type { ChangeWatcher } from '../sync/change-watcher.ts';

/** The hub's long-lived parts. Only `create-hub.ts` and this folder see them together; each layer below gets those it needs. */
export interface Services {
  database: Database;
  authenticate: Authenticate;
  log: Log;
  deferred: DeferredWrites;
  /** The same for as long as the data is, on any replica and after a restore. */
  storeId: string;
  notifier: Notifier;
  changes: ChangeWatcher;
  enricher: Enricher;
  linker: Linker;
  meaning: Meaning;
  /** As they are now, so that a change needs no restart. */
  settings(): Promise<ModelSettings & LocalModelSettings & UpstreamSettings>;
  models(): Promise<Models>;
  asWriter(actor: Actor): Writer;
  jobs: Record<'embed' | 'enrich' | 'consolidate' | 'sweepGit' | 'deliver', { runSoon(): void }>;
  lane: BackgroundLane;
  onAgentActive(): void;
  requestStop(): void;
  /** Fires when the hub begins to stop. */
  stopping: AbortSignal;
  /** Fires later, when calls to models and upstreams must end too. */
  deadline: AbortSignal;
}
