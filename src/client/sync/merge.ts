// Merges two hubs' copies of one memory. It compares version histories and change counters (tallies), never clocks or a
// record of the last sync, so a hub that was restored from a backup is simply behind. Only pins and moves go by time.
import { isDeepStrictEqual } from 'node:util';
import { v5 as idFromName } from 'uuid';
import { MASK } from '../../protocol/secrets/shapes.ts';
import {
  MARK_NAMES,
  type Marks,
  type Pin,
  type Placement,
  type SyncRevision,
  type SyncState,
  tally,
} from '../../protocol/sync.ts';
import { conflictUri, isConflictUri } from '../../protocol/uris.ts';
import { sha256 } from '../../system/hash.ts';

export interface Merged {
  state: SyncState;
  /** After a conflict: the local versions that the hub's replaced, kept as a separate memory. */
  copy?: SyncState;
}

export function merge(local: SyncState | undefined, hub: SyncState | undefined): Merged {
  if (!local || !hub) return { state: (local ?? hub)! };
  if (local.purged || hub.purged) return { state: hub.purged ? hub : local };
  const { state, copy } = mergeVersions(local, hub);
  const { scope, repo, branch, package: folder, moved_at } = laterMoved(local, hub);
  const { pinned_at, unpinned_at } = pinTimeOf(local) > pinTimeOf(hub) ? local : hub;
  return { state: { ...state, scope, repo, branch, package: folder, moved_at, pinned_at, unpinned_at }, copy };
}

export function laterMoved<Placed extends Pick<Placement, 'moved_at'>>(local: Placed, hub: Placed): Placed {
  return (local.moved_at ?? '') > (hub.moved_at ?? '') ? local : hub;
}

function pinTimeOf({ pinned_at, unpinned_at }: Pin): string {
  return pinned_at ?? unpinned_at ?? '';
}

function mergeVersions(local: SyncState, hub: SyncState): Merged {
  const uri = isConflictUri(local.uri) && !isConflictUri(hub.uri) ? local.uri : hub.uri;
  const [isLocalKnown, isHubKnown] = [hasCurrentOf(hub, local), hasCurrentOf(local, hub)];
  if (isLocalKnown && isHubKnown) return { state: { ...hub, ...mergeMarks(local, hub), uri } };
  // The later version keeps its own flags, so an edit wins over a forget.
  if (isHubKnown) return { state: { ...local, uri } };
  if (isLocalKnown) return { state: { ...hub, uri } };

  const [ours, theirs] = [currentOf(local), currentOf(hub)];
  const own = local.revisions.filter((revision) => !hasRevision(hub, revision));
  if (!isSameWording(ours, theirs)) return { state: { ...hub, uri }, copy: copyOf(local, own) };
  // Both sides ended with the same text, so only intermediate local versions may need a copy.
  const state = { ...hub, ...mergeMarks(local, hub), uri };
  if (own.every((revision) => hub.revisions.some((other) => isSameWording(revision, other)))) return { state };
  return { state, copy: forgotten(copyOf(local, own), ours.updated_at) };
}

export function conflictUriOf(id: string, uri: string): string {
  return conflictUri(sha256(id), uri);
}

export function forgotten(state: SyncState, time: string): SyncState {
  const marked = { ...state, deleted_at: state.deleted_at ?? time };
  return { ...marked, tallies: tally(marked, state.tallies) };
}

export function isLive({ purged, deleted_at, superseded_by }: SyncState): boolean {
  return !purged && !deleted_at && !superseded_by;
}

export function hasCurrentOf(state: SyncState, other: SyncState): boolean {
  return hasRevision(state, currentOf(other));
}

export function hasRevision({ revisions }: SyncState, wanted: SyncRevision): boolean {
  return revisions.some((revision) => {
    if (revision.version !== wanted.version || revision.updated_at !== wanted.updated_at) return false;
    // A newer hub may mask more. Taking that for an edit would make another copy at every sync.
    if (masksIn(revision) !== masksIn(wanted)) return true;
    // Nor is it an edit that an older hub has dropped the cues or files.
    const cues = revision.cues && wanted.cues ? revision.cues : wanted.cues;
    const files = revision.files && wanted.files ? revision.files : wanted.files;
    return isSameWording({ ...revision, cues, files }, wanted);
  });
}

export function currentOf({ revisions }: SyncState): SyncRevision {
  return revisions.at(-1)!;
}

function masksIn({ title, text, tags, cues = [], files = [] }: SyncRevision): number {
  return [title, text, ...tags, ...cues, ...files].join().split(MASK).length;
}

function isSameWording(one: SyncRevision, other: SyncRevision): boolean {
  const wordingOf = ({ text, title, tags, cues = [], files = [] }: SyncRevision): unknown[] => [
    text,
    title,
    tags,
    cues,
    files,
  ];
  return isDeepStrictEqual(wordingOf(one), wordingOf(other));
}

/** A value is set if the higher of its two tallies is odd. If both sides' values are set, the hub's wins. */
function mergeMarks(local: SyncState, hub: SyncState): Marks & Pick<SyncState, 'tallies'> {
  const highest = { ...local.tallies };
  for (const [key, count] of Object.entries(hub.tallies)) highest[key] = Math.max(count, highest[key] ?? 0);
  const valueOf = (name: keyof Marks): string | null =>
    [hub[name], local[name]].find((value) => value !== null && highest[`${name}=${value}`]! % 2 === 1) ?? null;
  const marks = Object.fromEntries(MARK_NAMES.map((name) => [name, valueOf(name)])) as Marks;
  return { ...marks, tallies: tally(marks, highest) };
}

/** The id is derived from the content, so a repeated sync, or another machine's, makes the same copy. */
function copyOf(local: SyncState, revisions: SyncRevision[]): SyncState {
  const id = idFromName(sha256(JSON.stringify([local.id, currentOf(local)])), idFromName.URL);
  return { ...local, id, uri: conflictUriOf(id, local.uri), pinned_at: undefined, revisions };
}
