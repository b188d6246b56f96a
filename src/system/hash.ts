import { createHash } from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** Identifies a value without revealing it. */
export function fingerprint(data: string): string {
  return sha256(data).slice(0, 12);
}
