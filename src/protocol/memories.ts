import * as z from 'zod';
import { BackupsLeft, Name, Paging, Place, Purged, RepoPath, Scope, Time, WithQuotes } from './fields.ts';
import { LIMITS } from './limits.ts';
import { ByAgent } from './proposals.ts';
import { All, KbRef, Marks, MemoryFilter, RepoOnly, Tags } from './search.ts';
import { Usage } from './usage.ts';

export const Text = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= LIMITS.documentBytes, {
    error: 'is over the limit of 5 MB for one memory; split it',
    params: { tooLarge: true },
  })
  .refine((text) => text.trim() !== '', 'is empty')
  .refine((text) => !text.includes('\0'), 'holds NUL bytes, so it is binary, or UTF-16 without a byte order mark');

const Uri = z
  .string()
  .trim()
  .max(500)
  .regex(/^[a-zA-Z][a-zA-Z0-9+.-]*:\/\/[^\s<>|]+$/, 'must look like scheme://path, without spaces, <, > or |');

const Title = z.string().trim().max(1000);
/** Unbounded, since `fitCues` cuts what is too much. */
const Cues = z.array(z.string());
const Files = z.array(RepoPath).max(LIMITS.tiedFiles);
const Ref = z.string().trim().min(1).max(500).describe('An id or a URI');

/** How a document is cut into passages. HTML is stored as Markdown. */
export const StoredFormat = z.enum(['markdown', 'text', 'code']);
export type StoredFormat = z.infer<typeof StoredFormat>;
export const DocumentFormat = z.enum([...StoredFormat.options, 'html']);
export type DocumentFormat = z.infer<typeof DocumentFormat>;

const Extras = z.object({
  document_format: StoredFormat.optional().describe('Only a document has one'),
  source_sha256: z.hash('sha256').optional().describe('The hash of the file that a document was read from'),
  superseded_by: Name.optional().describe('The id of the memory that took its place in search and recall'),
});

export const Revision = z.object({
  version: z.int().min(1),
  title: Title,
  text: Text,
  tags: Tags,
  cues: Cues.optional(),
  files: Files.optional(),
  origin: Name,
  updated_at: Time,
});
export type Revision = z.infer<typeof Revision>;

export const Memory = z.object({
  id: z.string(),
  uri: z.string(),
  title: z.string(),
  text: z.string(),
  tags: z.array(z.string()),
  cues: Cues.optional().describe('Phrases that say when it matters. A hub that keeps no cues leaves this out'),
  files: Files.optional().describe(
    "The paths that it was tied to, from the repository's top. A folder ends in a slash",
  ),
  pinned: z.boolean().optional().describe('It is in every boot of its scope'),
  package: RepoPath.optional().describe('In a monorepo, the folder of the package in which it was saved'),
  origin: z.string(),
  scope: Scope,
  repo: z.string().nullable(),
  branch: z.string().nullable(),
  kb_id: z.string(),
  ...Marks.shape,
  version: z.int(),
  created_at: z.string(),
  updated_at: z.string(),
  deleted_at: z.string().nullable(),
  ...Extras.shape,
  learnt_from: z
    .string()
    .optional()
    .describe('The id of the past session that it is a lesson from. Only when read singly'),
  history: z.array(Revision).optional().describe('Every version, newest first'),
});
export type Memory = z.infer<typeof Memory>;

export const SaveStatus = z.enum(['created', 'updated', 'unchanged']);
export type SaveStatus = z.infer<typeof SaveStatus>;

/** Names a memory in a reply. */
export const MemoryLabel = Memory.pick({ id: true, uri: true, title: true }).extend(Marks.shape);
export type MemoryLabel = z.infer<typeof MemoryLabel>;

export const SimilarMemory = MemoryLabel.extend({
  relation: z.enum(['near_duplicate', 'likely_replaced']),
  similarity: z.number().describe('From 0 to 1'),
});
export type SimilarMemory = z.infer<typeof SimilarMemory>;

export const SavedMemory = Memory.extend({
  status: SaveStatus,
  overrides: Scope.optional().describe('A wider scope that has this URI too, which the new memory overrides'),
  similar: z.array(SimilarMemory).optional().describe('Older memories that this one repeats or seems to replace'),
  supersedes: MemoryLabel.optional().describe('The memory that this save retired'),
  notes: z.array(z.string()).optional(),
});
export type SavedMemory = z.infer<typeof SavedMemory>;

export const ForgottenMemory = Memory.extend({
  status: z.enum(['forgotten', 'purged']),
  notes: z.array(z.string()).optional(),
  ...BackupsLeft.shape,
  ...Purged.shape,
});

export type ForgottenMemory = z.infer<typeof ForgottenMemory>;

export const MemoryDraft = z.object({
  text: Text.describe('The fact and its reason, understandable alone'),
  title: Title.optional().describe('A few words that name it'),
  tags: Tags.optional(),
  cues: Cues.optional().describe(
    "3 or 4 short phrases: what someone would be doing or asking when this matters, in other words than the text's, in the user's language",
  ),
  files: Files.optional().describe('Paths or globs that bring it up when they are read or edited'),
  pinned: z.boolean().optional().describe('Show it at the start of every session. Only if the user asks'),
  uri: Uri.optional().describe('Pass the URI of an existing memory to replace it'),
  scope: Scope.optional().describe('Default: repo, which is this project; in the home folder, global'),
  kb: KbRef.optional().describe('A knowledge base. "git" is a file in the repository, to commit'),
  origin: Name.optional(),
});
export type MemoryDraft = z.infer<typeof MemoryDraft>;

export const SaveMemory = MemoryDraft.extend({
  in_place: z
    .boolean()
    .optional()
    .describe(
      'With a URI and no scope: keep the scope, and for an agent the knowledge base, of the memory that has this URI here',
    ),
  if_new: z.boolean().optional().describe('With a URI: if a memory has it there, save nothing, and answer 409'),
  supersedes: Ref.optional().describe('The URI of an outdated memory, to retire it from recall'),
  format: DocumentFormat.optional().describe('Save it as a document, which is searched by passage'),
  ...ByAgent.shape,
  ...Place.shape,
});

export const HandoffDraft = z.object({ text: Text.describe('The goal, what is done, what is next, and any traps') });
export const SaveHandoff = HandoffDraft.extend({
  origin: Name.optional(),
  session: Name.optional().describe("Names the caller's session, whose earlier handoff this replaces. Default: origin"),
  session_started_at: Time.optional().describe('A handoff that the session booted with is replaced too'),
  ...Place.shape,
});

export const MemoryRef = z.object({
  ref: Ref,
  kb: KbRef.optional(),
  scope: Scope.optional(),
  all: All.optional(),
  ...Place.shape,
});
export type MemoryRef = z.infer<typeof MemoryRef>;

export const GetMemory = MemoryRef.extend({
  history: z.boolean().optional(),
  query_id: Name.optional().describe('The query_id of the recall or search that showed it'),
  session: Name.optional().describe("Names an agent's session. Its first opening counts as a use, also with no query"),
});
export const ForgetMemory = MemoryRef.extend({
  purge: z.boolean().optional().describe('Erase the text and every version for good'),
  ...WithQuotes.shape,
  origin: Name.optional(),
  ...ByAgent.shape,
});
export const ForgetMemories = MemoryRef.omit({ ref: true }).extend({
  refs: z.array(Ref).min(1).max(1000),
  ...ForgetMemory.pick({ purge: true, with_quotes: true }).shape,
});
export const RefFailure = z.object({
  ref: z.string(),
  code: z.string(),
  message: z.string(),
  hint: z.string().optional(),
});
export type RefFailure = z.infer<typeof RefFailure>;
export const ForgottenMemories = z.object({
  items: z.array(ForgottenMemory),
  failures: z.array(RefFailure),
  ...BackupsLeft.shape,
  ...Purged.shape,
});
export const RestoreMemory = MemoryRef.extend({ version: z.int().min(1).optional() });

export const ListMemories = MemoryFilter.extend({
  ...RepoOnly.shape,
  containing: z.string().max(500).optional().describe('Only those whose title, text, tags or URI have each word'),
  scope: Scope.optional(),
  deleted: z.boolean().optional().describe('Forgotten memories instead'),
  stale: z.boolean().optional().describe('Only those that the last check of the checkout marked'),
  pinned: z.boolean().optional().describe('Only pinned notes'),
  ...Paging.shape,
});

/** One line of an export, or of any file to import. */
export const TransferRow = MemoryDraft.extend({
  id: Name.optional(),
  repo: Place.shape.repo,
  branch: Place.shape.branch,
  package: Memory.shape.package,
  version: z.int().min(1).optional(),
  created_at: Time.optional(),
  updated_at: Time.optional(),
  history: z.array(Revision).optional().describe('Earlier versions'),
  kb_description: z.string().max(5000).optional().describe('For a knowledge base that the import creates'),
  usage: Usage.optional(),
  ...Extras.shape,
});
export type TransferRow = z.infer<typeof TransferRow>;

export const ImportBatch = z.object({
  rows: z.array(TransferRow).max(LIMITS.importRows),
  scope: Scope.optional().describe('For rows without one'),
  kb: KbRef.optional(),
  ...Place.shape,
});

export const ImportResult = z.object({
  created: z.int(),
  updated: z.int(),
  unchanged: z.int(),
  failed: z.int(),
  errors: z.array(z.object({ index: z.int(), message: z.string() })),
});
export type ImportResult = z.infer<typeof ImportResult>;
