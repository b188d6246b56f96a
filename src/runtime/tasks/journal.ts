// Every task that this machine has begun. It is on the disk before the agent starts, so none is ever begun twice.
import { existsSync } from 'node:fs';
import { homePath, stateFile } from '../../client/paths.ts';
import type { Ending } from '../../protocol/tasks.ts';
import { readState, writeState } from '../../system/files.ts';

const journalFile = (): string => stateFile('tasks');
/** A hub that was restored from a backup may offer old tasks again. */
const SETTLED_TO_KEEP = 1000;

export interface JournalEntry {
  /** The hub that it came from, and the only one that hears of it. */
  hub: string;
  ending?: Ending;
  /** The hub has the ending. */
  settled?: true;
}

export function readJournal(): Map<string, JournalEntry> {
  return new Map(Object.entries(readState<Record<string, JournalEntry>>(journalFile()) ?? {}));
}

export function writeJournal(id: string, entry: JournalEntry): void {
  // A Runtime whose home was deleted is on its way out, and must not make it again.
  if (!existsSync(homePath('run'))) throw new Error(`${homePath('home')} is gone.`);
  const journal = readJournal().set(id, entry);
  const settled = [...journal].filter(([, known]) => known.settled);
  for (const [old] of settled.slice(0, -SETTLED_TO_KEEP)) journal.delete(old);
  writeState(journalFile(), Object.fromEntries(journal));
}
