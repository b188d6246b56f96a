import { hostname } from 'node:os';
import { readBytes } from '../system/files.ts';
import { fingerprint } from '../system/hash.ts';

/** Linux has an id that survives a change of host name. */
export function machineFingerprint(): string {
  return fingerprint(`memhub:${readBytes('/etc/machine-id')?.toString().trim() || hostname()}`);
}
