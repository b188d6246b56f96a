import { hostname } from 'node:os';
import { once } from 'es-toolkit';
import { readBytes } from '../system/files.ts';
import { fingerprint } from '../system/hash.ts';
import { homePath } from './paths.ts';

/** Set for a task's processes, and so for its agent's hooks. */
export const TASK_VARIABLE = 'MEMHUB_TASK_ID';

/** Linux has an id that survives a change of host name. */
export const machineFingerprint = once((): string =>
  fingerprint(`memhub:${readBytes('/etc/machine-id')?.toString().trim() || hostname()}`),
);

/** Identifies one memhub home on one machine. Each home has its own Runtime. */
export function machineId(): string {
  return fingerprint(`${machineFingerprint()}\n${homePath('home')}`);
}
