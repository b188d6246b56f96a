// Which changelog entries an install brings, and how they reach the user when memhub 0.2.0 runs the update.
//
// That version does not print the `changes` of `self install`, but it does print the `next_steps` of the `self refresh`
// that it calls next. So the install leaves a note for the refresh. Later versions print `changes`, and remove the note.
import { rmSync } from 'node:fs';
import { stateFile } from '../client/paths.ts';
import { type ChangelogEntry, changelogOf, changesBetween, Version } from '../protocol/changelog.ts';
import { VERSION } from '../protocol/version.ts';
import { readState, writeState } from '../system/files.ts';

const noteFile = (): string => stateFile('unshown-changes');

/** This program's own entries after `version`. None for a first install. */
export function changesSince(version: string | undefined): ChangelogEntry[] {
  const since = Version.safeParse(version).data;
  return since ? changesBetween(changelogOf(VERSION), since, VERSION) : [];
}

export function noteUnshownChanges(since: string): void {
  writeState(noteFile(), { since });
}

export function clearUnshownChanges(): void {
  rmSync(noteFile(), { force: true });
}

/** Returns the noted entries, once. */
export function takeUnshownChanges(): ChangelogEntry[] {
  const since = readState<{ since?: string }>(noteFile())?.since;
  clearUnshownChanges();
  return changesSince(since);
}
