// What memhub did to each of the user's files, so that it can be undone to the byte.
import { basename, join } from 'pathe';
import { homePath, stateFile } from '../../client/paths.ts';
import { readState, realPath, writePrivate, writeState } from '../../system/files.ts';
import { fingerprint, sha256 } from '../../system/hash.ts';

const receiptsFile = (): string => stateFile('edited-files');

export interface Receipt {
  /** The backup from before memhub's first edit; null if there was no file. */
  original: string | null;
  /** The hash of what memhub wrote last; null once anyone else has changed the file in between. */
  written: string | null;
  /** It belongs to a repository, and outlasts memhub on this machine. */
  inProject?: boolean;
}

interface Ledger {
  files: Record<string, Receipt>;
  /** Folders that memhub made. */
  folders: string[];
}

export function readLedger(): Ledger {
  return readState(receiptsFile()) ?? { files: {}, folders: [] };
}

/** Hosts may reach one file by several links, and it has one receipt. */
export function keyOf(file: string): string {
  const real = realPath(file);
  return Object.keys(readLedger().files).find((known) => realPath(known) === real) ?? file;
}

export function receiptOf(file: string): Receipt | undefined {
  return readLedger().files[keyOf(file)];
}

export function updateLedger(change: (ledger: Ledger) => void): void {
  const ledger = readLedger();
  change(ledger);
  writeState(receiptsFile(), ledger);
}

/** Named by content, so that installing again and again adds no copies. */
export function backUp(file: string, bytes: Buffer): string {
  const copy = join(
    homePath('backups'),
    `${fingerprint(file).slice(0, 6)}-${sha256(bytes).slice(0, 10)}-${basename(file)}`,
  );
  writePrivate(copy, bytes);
  return copy;
}
