// What two hubs tell a client that syncs them. The client decides; a hub only lists, reads, and compares and sets.
import * as z from 'zod';
import { Name, Nothing, pageOf, Paging, Place, Scope, Time } from './fields.ts';
import { Revision, StoredFormat, Text } from './memories.ts';
import { KbRef } from './search.ts';
import { forAnyKey } from './route.ts';
import { Usage } from './usage.ts';

export const SYNC_BATCH = { memories: 200, entries: 1000, bytes: 4 * 1024 * 1024 } as const;

const SyncId = z.string().regex(/^[0-9a-f][0-9a-f-]{35,99}$/, "must be a memory's id");
/** Longer than a save allows, since masking can lengthen the text. */
const Label = z.string().regex(/^[^\0]{0,5000}$/, 'is too long, or holds NUL');

/** The fields of a memory that can change without a new version. */
export const Marks = z.object({
  deleted_at: Time.nullable(),
  superseded_by: Label.nullable(),
  document_format: StoredFormat.nullable(),
  source_sha256: z.hash('sha256').nullable(),
});
export type Marks = z.infer<typeof Marks>;
export const MARK_NAMES = Marks.keyof().options;

const Tallies = z
  .record(Label, z.int().min(1))
  .describe('For each FIELD=VALUE of this version, how often it was set or cleared: odd while it holds');
export type Tallies = z.infer<typeof Tallies>;

/**
 * Updates the tallies to match the marks. When two tallies differ, the higher is the later, whatever the clocks say.
 */
export function tally(marks: Marks, before: Tallies): Tallies {
  const held = MARK_NAMES.filter((name) => marks[name] !== null).map((name) => `${name}=${marks[name]}`);
  const keys = [...new Set([...Object.keys(before), ...held])].toSorted();
  return Object.fromEntries(
    keys.map((key) => {
      const count = before[key] ?? 0;
      return [key, count + Number((count % 2 === 1) !== held.includes(key))];
    }),
  );
}

export const SyncEntry = z.object({
  id: z.string(),
  hash: z.string().describe('Equal on two hubs that agree on this memory'),
  status: z.enum(['live', 'superseded', 'forgotten', 'purged']),
  uri: z.string(),
  repo: z.string(),
  latest_repo: z.string().describe("The repository's latest identity, under which another hub gets the memory"),
  branch: z.string(),
  in_repo: z.boolean().describe('It belongs to the repository that the request named'),
  wording: z.string().describe('Equal for the same title, text, tags, cues and files'),
  moved_at: Time.optional(),
  size: z.int().describe('An estimate, with its history'),
  usage: Usage.optional(),
});
export type SyncEntry = z.infer<typeof SyncEntry>;

export const SyncRevision = Revision.extend({
  title: Label,
  text: z.string(),
  tags: z.array(Label).max(1000),
  cues: z.array(Label).max(50).optional(),
  files: z.array(Label).max(50).optional(),
  origin: Label,
});
export type SyncRevision = z.infer<typeof SyncRevision>;

/** Where a memory lies in its knowledge base. The later move wins. */
export const Placement = z.object({
  scope: Scope,
  repo: Label,
  branch: Label,
  package: Label.optional(),
  moved_at: Time.optional(),
});
export type Placement = z.infer<typeof Placement>;

/** At most one is set. The later change wins, whichever version it was made on. */
const Pin = z.object({ pinned_at: Time.optional(), unpinned_at: Time.optional() });
export type Pin = z.infer<typeof Pin>;

const Person = z.object({ id: Name, name: Label });
export type Person = z.infer<typeof Person>;

export const SyncState = Marks.extend({
  id: z.string(),
  uri: z.string(),
  ...Placement.shape,
  ...Pin.shape,
  created_at: Time,
  purged: z.boolean(),
  author: Person.optional().describe("Only a copy of a team's knowledge base takes this and `editor` over"),
  editor: Person.optional(),
  tallies: Tallies,
  revisions: z.array(SyncRevision).describe('Oldest first, and the current one last'),
});
export type SyncState = z.infer<typeof SyncState>;

const InKb = z.object({ kb: KbRef });
export const ListSyncEntries = InKb.extend({ repo: Place.shape.repo, ...Paging.shape });

const FindSyncEntries = InKb.extend({
  ids: z.array(SyncId).max(SYNC_BATCH.entries),
  uris: z.array(Label).max(SYNC_BATCH.entries).default([]),
});

const ListSyncChanges = InKb.extend({
  after: z
    .string()
    .max(300)
    .optional()
    .describe('The `cursor` of an earlier reply. Without one, every memory counts as changed'),
});
export const SyncChanges = z.object({
  entries: z.array(SyncEntry),
  has_moves: z.boolean().describe('Some of them have changed their knowledge base. Those that left are not listed'),
  is_restart: z
    .boolean()
    .describe('`after` was missing, or names changes that this hub has lost, so it lists all again'),
  has_more: z.boolean(),
  cursor: z.string(),
});
export type SyncChanges = z.infer<typeof SyncChanges>;

const Cursors = z.object({ cursors: z.record(Name, z.string().max(300)).describe('By the id of the knowledge base') });

export const ReadSyncStates = InKb.extend({
  ids: z.array(SyncId).min(1).max(SYNC_BATCH.memories),
  after_version: z.int().min(0).default(0).describe('For the first memory, return only later versions'),
  dry_run: z.boolean().default(false).describe('Do not record the tallies'),
});
export const SyncStates = z.object({
  states: z.array(SyncState.extend({ hash: z.string() })),
  next: ReadSyncStates.pick({ ids: true, after_version: true })
    .nullable()
    .describe('The request for the memories that did not fit'),
});

export const SyncChange = z.object({
  expected: z.string().max(100).nullable().describe('The hash that the memory must have; null if it must be new'),
  state: SyncState.extend({
    id: SyncId,
    uri: Label.regex(/^[a-zA-Z][a-zA-Z0-9+.-]*:\/\/[^\s<>|]+$/, 'must look like scheme://path'),
    revisions: z
      .array(SyncRevision.extend({ text: Text }))
      .describe('Versions to add, oldest first; the last becomes the current one'),
  }),
  discard_from: z.int().min(1).optional().describe('Drop this version and later ones first'),
});
export type SyncChange = z.infer<typeof SyncChange>;

const SyncUsage = Usage.extend({ id: SyncId });
export type SyncUsage = z.infer<typeof SyncUsage>;

export const ApplySyncChanges = InKb.extend({
  changes: z.array(SyncChange).max(SYNC_BATCH.memories),
  usage: z
    .array(SyncUsage)
    .max(SYNC_BATCH.memories)
    .default([])
    .describe('To merge. With no changes, a reader may send it'),
});

const Refused = z.object({ status: z.literal('refused'), message: z.string() });
export const SyncOutcome = z.discriminatedUnion('status', [
  z.object({ status: z.literal('applied'), hash: z.string() }),
  z.object({ status: z.literal('stale').describe('The memory is not as expected, or its URI is taken') }),
  Refused,
]);
export type SyncOutcome = z.infer<typeof SyncOutcome>;
export const SyncOutcomes = z.object({ outcomes: z.array(SyncOutcome).describe('One for each change, in order') });

/** A memory that has left a knowledge base which the caller reads. */
export const SyncMove = z.object({
  id: z.string(),
  left: z.array(z.string()).describe('Those knowledge bases. Empty if it left one that was since removed'),
  left_at: Time.describe('When it last left any'),
  now: z
    .object({ kb_id: z.string(), uri: z.string(), placement: Placement })
    .optional()
    .describe('Where it is, if the caller may read that'),
});
export type SyncMove = z.infer<typeof SyncMove>;

export const MoveOrder = z.object({
  id: SyncId,
  from: z.array(Name).max(1000).describe('The ids of the knowledge bases in which it may be'),
  to: Name.optional().describe('Without one it is forgotten, until a later order brings it back'),
  left_at: Time,
  placement: Placement.optional(),
});
export type MoveOrder = z.infer<typeof MoveOrder>;
const MoveOrders = z.object({ moves: z.array(MoveOrder).max(SYNC_BATCH.memories) });

export const MoveOutcome = z.discriminatedUnion('status', [
  z.object({ status: z.enum(['moved', 'unchanged']) }),
  Refused,
]);
export type MoveOutcome = z.infer<typeof MoveOutcome>;

// prettier-ignore
export const SYNC_ROUTES = {
  listSyncEntries: forAnyKey('GET /sync/manifest', 'A hash of each memory in a knowledge base, purged ones too', ListSyncEntries, pageOf(SyncEntry)),
  findSyncEntries: forAnyKey('POST /sync/manifest', 'The same, of the memories with these ids or URIs', FindSyncEntries, z.object({ entries: z.array(SyncEntry) })),
  listSyncChanges: forAnyKey('GET /sync/changes', 'The same, of the memories that have changed', ListSyncChanges, SyncChanges),
  renewSyncCursors: forAnyKey('POST /sync/cursors', 'A fresh cursor for each of these after which nothing has changed', Cursors, Cursors),
  readSyncStates: forAnyKey('POST /sync/read', 'Memories with their versions, as many as fit', ReadSyncStates, SyncStates),
  applySyncChanges: forAnyKey('POST /sync/apply', 'Change each memory that still has the expected hash', ApplySyncChanges, SyncOutcomes),
  listSyncMoves: forAnyKey('GET /sync/moves', 'The memories that have changed their knowledge base', Nothing, z.object({ moves: z.array(SyncMove) })),
  applySyncMoves: forAnyKey('POST /sync/moves', "Repeat another hub's moves", MoveOrders, z.object({ outcomes: z.array(MoveOutcome) })),
};
