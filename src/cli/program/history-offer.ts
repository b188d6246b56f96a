// An upgrade reads no transcript unasked. It says, once, how to turn that on.
import { HOSTS } from '../../agents/hosts/index.ts';
import { isDetected } from '../../agents/machine.ts';
import type { Env } from '../../client/paths.ts';
import { resolveTarget } from '../../client/target.ts';
import { readConnectorState, updateConnectorState } from '../../runtime/connectors/state.ts';

const OFFER =
  "To search and recall your agents' past sessions, which stay on this machine, run: memhub connector enable sessions";

export function noteHistoryOffered(): Promise<void> {
  return updateConnectorState('sessions', (state) => ({ ...state, offered: true }));
}

/** Never throws, since no upgrade should fail over advice. */
export async function takeHistoryOffer(env: Env): Promise<string | undefined> {
  try {
    const { enabled, offered } = readConnectorState('sessions');
    if (enabled !== undefined || offered || resolveTarget({}, env).kind === 'remote') return undefined;
    if (!HOSTS.some((host) => host.transcripts && isDetected(host))) return undefined;
    await noteHistoryOffered();
    return OFFER;
  } catch {
    return undefined;
  }
}
