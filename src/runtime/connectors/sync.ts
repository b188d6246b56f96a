// One sync, manual or scheduled, from taking its lock to recording how it went.
import { sumBy } from 'es-toolkit';
import { type HubClient, isPermanentFailure } from '../../client/hub-client.ts';
import { loadSettings, type Settings } from '../../client/settings.ts';
import { identityOf } from '../../client/target.ts';
import { isPausedOrDisabled } from '../../client/workspace.ts';
import { describeError, type ErrorDetail, MemhubError, messageOf } from '../../protocol/errors.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { counted } from '../../protocol/text.ts';
import { fingerprint } from '../../system/hash.ts';
import { poll } from '../../system/time.ts';
import { ConnectorRecord } from './connection.ts';
import { countOutcomes, type Item, type Outcome, type SyncReport, type SyncRun } from './connector.ts';
import { loadConnector } from './index.ts';
import { claimWorkFolder, isEnabledFor, readConnectorState, recordAttempt, type WorkFolder } from './state.ts';
import { type Destination, isStored, itemKey, matchRewordedItems, storeItem } from './store-item.ts';

const LOCK_WAIT_MS = 10 * 60_000;

export interface SyncRequest {
  hub: HubClient;
  settings: Settings;
  full: boolean;
  isScheduled: boolean;
  /** Aborts with a `cancelled` error as its reason. */
  signal: AbortSignal;
  firstFolder?: string;
  onProgress?(text: string): void;
}

/** A failure is returned in the report, with the counts of what was stored before it. */
export async function syncConnector(name: string, request: SyncRequest): Promise<SyncReport> {
  const { hub, signal, onProgress } = request;
  const connector = await loadConnector(name);
  if (connector.needsConsent && hub.target.kind === 'remote' && !isEnabledFor(readConnectorState(name), hub.target))
    throw new MemhubError(
      'forbidden',
      `The ${name} connector sends nothing to ${hub.target.url} until you turn it on for that hub.`,
      `Run \`memhub connector enable ${name}\`. What it sends is private to your user there.`,
    );
  const outcomes: Outcome[] = [];
  function report(outcome: Outcome): void {
    const { source, reason } = outcome;
    // Only one with a reason is shown.
    outcomes.push(reason ? { ...outcome, source: maskSecrets(source), reason: maskSecrets(reason) } : outcome);
    onProgress?.(`${name}: ${counted(outcomes.length, 'item')}`);
  }

  let folder: WorkFolder | undefined;
  let connection: ConnectorRecord | undefined;
  let interruption: ErrorDetail | undefined;
  try {
    folder = await waitForWorkFolder(name, request);
    const account = await connector.account(signal);
    connection = await ConnectorRecord.open(hub, name, account);
    const options = { ...request, account, workFolder: folder.path, report };
    await connector.sync(createRun({ hub, connection, origin: name }, options));
  } catch (error) {
    interruption = describeError(signal.aborted ? signal.reason : error);
  }

  try {
    const isCancelled = interruption?.code === 'cancelled';
    const closing = isCancelled
      ? connection?.save()
      : connection?.close(!interruption, interruption ?? failureIn(outcomes));
    await closing?.catch((error) => (interruption ??= describeError(error)));
    const counts = countOutcomes(outcomes);
    const error = interruption ?? failureIn(outcomes);
    const { pending, skipped } = counts;
    // Only an interrupted sync backs off. One failed item must not delay the next sync of the others.
    if (!isCancelled && folder?.isIntact() !== false)
      await recordAttempt(name, { hub: identityOf(hub.target), finished: !interruption, error, pending, skipped });
    const skipped_records = sumBy(outcomes, (outcome) => outcome.skipped_records ?? 0) || undefined;
    return {
      ok: !error,
      connector: name,
      ...counts,
      skipped_records,
      details: outcomes.filter(({ reason }) => reason),
      error,
    };
  } finally {
    folder?.release();
  }
}

async function waitForWorkFolder(name: string, { signal, onProgress }: SyncRequest): Promise<WorkFolder> {
  async function claim(): Promise<WorkFolder | undefined> {
    signal.throwIfAborted();
    const claimed = await claimWorkFolder(name);
    if (!claimed) onProgress?.(`Waiting for another sync of ${name} to end`);
    return claimed;
  }
  const folder = await poll(claim, LOCK_WAIT_MS, 200);
  if (folder) return folder;
  throw new MemhubError('cancelled', `Another sync of ${name} is still running.`, 'Try again when it has ended.');
}

function failureIn(outcomes: Outcome[]): ErrorDetail | undefined {
  const failed = outcomes.filter(({ status }) => status === 'failed');
  if (!failed[0]) return undefined;
  return {
    code: 'invalid_file',
    message: `${counted(failed.length, 'item')} could not be stored; ${failed[0].source}: ${failed[0].reason}`,
    hint: 'The others are stored. The next sync tries again.',
  };
}

const WRITES_PER_CHECKPOINT = 25;

type RunOptions = Pick<SyncRun, 'account' | 'settings' | 'full' | 'isScheduled' | 'signal' | 'workFolder' | 'report'>;

function createRun(destination: Destination, options: RunOptions): SyncRun {
  const { connection, origin } = destination;
  const { settings, isScheduled, signal, report } = options;
  let writes = 0;

  function throwIfCancelled(): void {
    signal.throwIfAborted();
    if (isScheduled && (!readConnectorState(origin).enabled || isPausedOrDisabled({ settings, place: {} })))
      throw new MemhubError('cancelled', 'The connector was paused or turned off.');
  }

  async function store(item: Item): Promise<Omit<Outcome, 'source'>> {
    if (isStored(destination, item)) return { status: 'unchanged' };
    throwIfCancelled();
    const { root, place = {} } = item.repository ?? {};
    const here = root ? (await loadSettings(process.env, root)).settings : settings;
    if (root && isScheduled && isPausedOrDisabled({ settings: here, place }))
      return { status: 'skipped', reason: 'memhub is paused or switched off in its repository.' };
    const outcome = await storeItem(destination, item, place);
    if (++writes % WRITES_PER_CHECKPOINT === 0) await connection.save();
    return outcome;
  }

  async function learn(item: Item): Promise<Outcome['status']> {
    const outcome = await store(item).catch((error): Omit<Outcome, 'source'> => {
      // An item that the hub refuses, or a repository with broken settings, does not stop the other items.
      if (!isPermanentFailure(error) && error?.code !== 'invalid_file') throw error;
      return { status: 'failed', reason: messageOf(error) };
    });
    report({ source: item.source, ...outcome });
    return outcome.status;
  }

  return {
    ...options,
    hub: destination.hub,
    throwIfCancelled,
    position: connection.position,
    async checkpoint(position) {
      connection.position = position;
      await connection.save();
      throwIfCancelled();
    },
    hasLearned: (key) => connection.syncedItems.has(itemKey(key)),
    learn,
    async learnList(name, items) {
      const list = fingerprint(name);
      await matchRewordedItems(destination, list, items);
      for (const item of items) {
        await learn(item);
        const synced = connection.syncedItems.get(itemKey(item.key));
        if (synced) synced.list = list;
      }
    },
  };
}
