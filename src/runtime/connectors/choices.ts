// Turning connectors on and off. None runs on the schedule until the user has seen what it reads.
import { describeError, type ErrorDetail } from '../../protocol/errors.ts';
import { CONNECTOR_NAMES, loadConnector } from './index.ts';
import { readConnectorState, removeWorkFolder, updateConnectorState } from './state.ts';

export interface Source {
  reads: string;
  /** Absent when there is a problem. */
  account?: string;
  /** Why it cannot be read now. */
  problem?: ErrorDetail;
}

export interface PlannedConnector {
  name: string;
  /** Whether it will be scheduled once the plan is applied. */
  enabled: boolean;
  reads: string;
  /** Why it stays off. */
  reason?: string;
}

export async function checkSource(name: string): Promise<Source> {
  const connector = await loadConnector(name);
  const reads = connector.reads();
  return connector.account().then(
    (account) => ({ reads, account }),
    (error) => ({ reads, problem: describeError(error) }),
  );
}

/** What `setup` shows. It writes nothing, and needs no hub. */
export function planConnectors(isScheduled: boolean): Promise<PlannedConnector[]> {
  return Promise.all(
    CONNECTOR_NAMES.map(async (name): Promise<PlannedConnector> => {
      const { enabled } = readConnectorState(name);
      if (!isScheduled) {
        const reason = '--skip-connectors leaves it to `memhub connector sync`.';
        return { name, enabled: false, reads: (await loadConnector(name)).reads(), reason };
      }
      if (enabled === undefined) {
        const { reads, problem } = await checkSource(name);
        return { name, enabled: !problem, reads, reason: problem?.message };
      }
      const reason = enabled ? undefined : `You turned it off; \`memhub connector enable ${name}\` turns it on.`;
      return { name, enabled, reads: (await loadConnector(name)).reads(), reason };
    }),
  );
}

/** A connector that the plan left off stays undecided, so that a later `setup` can offer it again. */
export async function enablePlanned(plan: PlannedConnector[]): Promise<void> {
  for (const { name } of plan.filter(({ enabled }) => enabled))
    await updateConnectorState(name, (state) => ({ ...state, enabled: state.enabled ?? true }));
}

/** Enabling and disabling both reset the back-off after failures. */
export async function setConnectorEnabled(name: string, enabled: boolean): Promise<void> {
  await loadConnector(name);
  await updateConnectorState(name, ({ last }) => ({ enabled, last: last?.failures ? undefined : last }));
  // Normally the next sync deletes what a killed one left, but there may be no next sync.
  if (!enabled) await removeWorkFolder(name);
}
