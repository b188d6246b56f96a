import { createHash } from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

/** Equal for equal JSON, and as long as a UUID. */
export function contentId(value: unknown): string {
  return sha256(JSON.stringify(value)).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

/** Identifies a value without revealing it. */
export function fingerprint(data: string): string {
  return sha256(data).slice(0, 12);
}
