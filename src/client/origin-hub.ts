// The hub that memhub was installed from, which is most likely the one that its user wants.
import { readState, writeState } from '../system/files.ts';
import { findLocalHub } from './local-hub.ts';
import { type Env, stateFile } from './paths.ts';
import { localStore } from './target.ts';

/** Separate from installation.json, whose site changes with an update from elsewhere. */
const originFile = (): string => stateFile('origin-hub');

export interface OriginHub {
  url: string;
  /** The user chose the local hub instead, and the next `setup --yes` must not move them. */
  declined?: boolean;
}

export function noteOriginHub(url: string): void {
  if (readState<OriginHub>(originFile())?.url !== url) writeState(originFile(), { url });
}

export function declineOriginHub(): void {
  const origin = readState<OriginHub>(originFile());
  if (origin) writeState(originFile(), { ...origin, declined: true });
}

/** Undefined on the hub's own machine, where the origin is the local hub. */
export async function findOriginHub(env: Env): Promise<OriginHub | undefined> {
  const origin = readState<OriginHub>(originFile());
  return origin && origin.url !== (await findLocalHub(localStore({}, env)))?.url ? origin : undefined;
}
