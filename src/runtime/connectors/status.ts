// What `connector list` and `doctor` show.
import type { HubClient } from '../../client/hub-client.ts';
import type { Settings } from '../../client/settings.ts';
import { identityOf, type Target } from '../../client/target.ts';
import { isPausedOrDisabled } from '../../client/workspace.ts';
import type { Connection } from '../../protocol/connections.ts';
import { describeError, type ErrorDetail } from '../../protocol/errors.ts';
import { readSavedStart, runtimeDaemon } from '../state.ts';
import { checkSource } from './choices.ts';
import { CONNECTOR_NAMES, loadConnector } from './index.ts';
import { dueAt, isEnabledFor, readConnectorState } from './state.ts';

export interface ConnectorStatus {
  name: string;
  enabled: boolean;
  reads: string;
  /** Whether its source can be read now. */
  available: boolean;
  account?: string;
  /** When a sync last ran to completion. */
  synced_at?: string;
  next_sync_at?: string;
  /** How many items it has stored, if the hub could say. */
  items?: number;
  pending: number;
  skipped: number;
  /** How many syncs in a row were interrupted. */
  failures: number;
  /** Why the source cannot be read, or else what went wrong last time. */
  error?: ErrorDetail;
}

export interface NotScheduled {
  message: string;
  hint: string;
}

export interface ConnectorsStatus {
  items: ConnectorStatus[];
  /** Why scheduled syncs do not run. */
  not_scheduled?: NotScheduled;
  /** Set if the hub could not be asked. The items then hold only local state. */
  hub_error?: ErrorDetail;
}

export async function connectorStatus({
  hub,
  settings,
}: {
  hub: HubClient;
  settings: Settings;
}): Promise<ConnectorsStatus> {
  const [records, local, not_scheduled] = await Promise.all([
    hub.call('listConnections', { limit: 1000 }).catch(describeError),
    Promise.all(CONNECTOR_NAMES.map((name) => localStatus(name, hub.target, settings))),
    whyNotScheduled(settings),
  ]);
  const connections = 'items' in records ? records.items : [];
  const progress = await Promise.all(local.map((status) => progressIn(connections, status, hub)));
  const items = local.map((status, index) => ({
    ...status,
    ...progress[index],
    ...(not_scheduled && { next_sync_at: undefined }),
  }));
  return { items, not_scheduled, hub_error: 'items' in records ? undefined : records };
}

/** The part of the status that needs no hub. */
export async function localStatus(name: string, target: Target, settings: Settings): Promise<ConnectorStatus> {
  const { reads, account, problem } = await checkSource(name);
  const [state, hub] = [readConnectorState(name), identityOf(target)];
  const last = state.last?.hub === hub ? state.last : undefined;
  const enabled = isEnabledFor(state, target);
  const next = Math.max(Date.now(), dueAt(state, hub, settings.connector_minutes * 60_000));
  return {
    name,
    enabled,
    reads,
    available: !problem,
    account,
    synced_at: last?.failures === 0 ? last.at : undefined,
    next_sync_at: enabled ? new Date(next).toISOString() : undefined,
    pending: last?.pending ?? 0,
    skipped: last?.skipped ?? 0,
    failures: last?.failures ?? 0,
    error: problem ?? last?.error,
  };
}

export async function whyNotScheduled(settings: Settings): Promise<NotScheduled | undefined> {
  if (!(await runtimeDaemon().find()))
    return { message: 'The Runtime is not running.', hint: 'Run `memhub runtime start`.' };
  if (readSavedStart().skipConnectors)
    return { message: 'The Runtime was started with --skip-connectors.', hint: 'Run `memhub setup` without it.' };
  if (!isPausedOrDisabled({ settings, place: {} })) return undefined;
  return settings.enabled
    ? { message: 'memhub is paused.', hint: 'Run `memhub resume`.' }
    : { message: 'memhub is switched off.', hint: 'Run `memhub config set enabled true`.' };
}

async function progressIn(
  connections: Connection[],
  { name, account }: ConnectorStatus,
  hub: HubClient,
): Promise<Partial<ConnectorStatus>> {
  // After a sign-out, the newest record is the one to show.
  const record = connections.find((each) => each.connector === name && each.account === (account ?? each.account));
  if (!record) return {};
  const { count } = await loadConnector(name);
  const items = count ? await count(hub).catch(() => undefined) : Object.keys(record.cursor.receipts ?? {}).length;
  return { synced_at: record.synced_at, items };
}
