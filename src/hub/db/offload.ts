// SQLite blocks its thread. So work on a large copy of the database goes to another process, and hooks are still answered.
import { statSync } from 'node:fs';

/** Up to this size the work takes less time than starting a process. */
const SMALL_BYTES = 1024 * 1024;

export interface CopyJob {
  /** A copy that nothing else has open. It is checked, and left as one plain file. */
  file: string;
  /** What to erase from it first. */
  erasure?: unknown;
}

export type Offload = (job: CopyJob) => Promise<void>;

export function isLarge(file: string): boolean {
  return statSync(file).size > SMALL_BYTES;
}

export function offloadIfLarge(job: CopyJob, offload: Offload | undefined, doHere: () => Promise<void>): Promise<void> {
  return offload && isLarge(job.file) ? offload(job) : doHere();
}
