// Records each task on disk before its agent starts, so that no task ever runs twice.
import { existsSync } from 'node:fs';
import { homePath, stateFile } from '../../client/paths.ts';
import type { Ending } from '../../protocol/tasks.ts';
import { readState, writeState } from '../../system/files.ts';

const journalFile = (): string => stateFile('tasks');
/** A hub that was restored from a backup may offer old tasks again. */
const MAX_SETTLED_ENTRIES = 1000;

export interface JournalEntry {
  /** The hub that sent the task. Reports go only to that hub. */
  hub: string;
  ending?: Ending;
  /** The hub has acknowledged the ending. */
  settled?: true;
}

export function readJournal(): Map<string, JournalEntry> {
  return new Map(Object.entries(readState<Record<string, JournalEntry>>(journalFile()) ?? {}));
}

export function writeJournal(id: string, entry: JournalEntry): void {
  // If memhub's home was deleted the Runtime is about to exit, and must not recreate it.
  if (!existsSync(homePath('run'))) throw new Error(`${homePath('home')} is gone.`);
  const journal = readJournal().set(id, entry);
  const settled = [...journal].filter(([, known]) => known.settled);
  for (const [old] of settled.slice(0, -MAX_SETTLED_ENTRIES)) journal.delete(old);
  writeState(journalFile(), Object.fromEntries(journal));
}
