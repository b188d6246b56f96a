// What memories name in a checkout. The hub hands out the names, and a client looks for them and reports.
import * as z from 'zod';
import { DocumentDraft } from './documents.ts';
import { Name, pageOf, Paging, Place } from './fields.ts';
import { Memory, SaveStatus } from './memories.ts';
import { StaleName } from './search.ts';
import { forAnyKey } from './route.ts';

export const MAX_STALE_NAMES = 10_000;

const InProject = Place.extend({ repo: Place.shape.repo.unwrap() });
const Version = z.object({ id: Name, version: z.int() });

export const NoteReferences = Version.extend({
  written_at: z.string().describe('When it got its text. What was removed before then does not make it stale'),
  package: z.string().describe('The folder that its paths may start from, beside the top'),
  files: z.array(z.string()).describe("The paths that it was tied to by hand, from the repository's top"),
  paths: z.array(z.string()),
  symbols: z.array(z.string()),
});
export type NoteReferences = z.infer<typeof NoteReferences>;

export const SourcedDocument = Version.extend({
  ...Memory.pick({ uri: true, scope: true, tags: true, created_at: true, updated_at: true }).shape,
  source_sha256: z.string(),
  access: z
    .enum(['private', 'shared', 'read'])
    .describe('Whether its knowledge base is private, or shared and the caller may write to it, or may only read it'),
});
export type SourcedDocument = z.infer<typeof SourcedDocument>;

const StaleReport = InProject.extend({
  is_default_branch: z.boolean().describe('Its marks are also shown to a caller who is in no checkout of the project'),
  names: z.array(StaleName.extend(Version.shape)).max(MAX_STALE_NAMES),
});
export type StaleReport = z.infer<typeof StaleReport>;

const Summary = z.object({ memories: z.int(), updated_at: z.string().nullable(), marks: z.int() });

const FollowFile = DocumentDraft.pick({ text: true, format: true, uri: true }).extend({
  ...Version.shape,
  source_sha256: z.hash('sha256'),
});

// prettier-ignore
export const REFERENCE_ROUTES = {
  listNoteReferences: forAnyKey('GET /references/notes', "The paths and symbols that a project's notes name", InProject.extend(Paging.shape), pageOf(NoteReferences)),
  listSourcedDocuments: forAnyKey('GET /references/documents', 'The documents that were ingested from files', InProject.extend(Paging.shape), pageOf(SourcedDocument)),
  summariseReferences: forAnyKey('GET /references', 'Totals that change when those two lists or their marks do', InProject, Summary),
  reportStale: forAnyKey('POST /references/stale', "Replace the caller's list of names that one branch of a checkout has lost", StaleReport, Summary.pick({ marks: true })),
  followFile: forAnyKey('POST /references/documents/:id', "Give a document its file's new text or URI", FollowFile, z.object({ status: SaveStatus, version: z.int(), uri: z.string() })),
};
