// Knowledge bases, the documents in them, and skills.
import * as z from 'zod';
import { MemberRole } from './accounts.ts';
import { Name, Paging, Place, Scope } from './fields.ts';
import { LIMITS } from './limits.ts';
import * as memories from './memories.ts';
import { ByAgent } from './proposals.ts';
import { KbRef, MemoryFilter } from './search.ts';

const { Memory, MemoryDraft, SaveStatus } = memories;

const Visibility = z.enum(['private', 'members', 'team']);
const TeamRole = MemberRole.exclude(['owner']).describe(
  'With the visibility team: the role of users who are not members',
);
const Description = z.string().trim().max(1000);

export const KnowledgeBase = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  visibility: Visibility,
  team_role: TeamRole.optional(),
  owner_id: z.string(),
  role: MemberRole.optional().describe("The caller's role"),
  team_copy: z
    .enum(['admin', 'member'])
    .nullish()
    .describe("If it is a copy of one on a team's hub, the caller's role there"),
  is_default: z.boolean().describe('A save that names no knowledge base goes here'),
  agents_in: z
    .array(z.string())
    .optional()
    .describe("The repositories in which the caller's agents save to it unasked"),
  memories: z.int().describe('Includes documents'),
  documents: z.int(),
  created_at: z.string(),
});
export type KnowledgeBase = z.infer<typeof KnowledgeBase>;

export const KnowledgeBaseDraft = z.object({
  name: Name,
  description: Description.optional(),
  visibility: Visibility.optional(),
  team_role: TeamRole.optional(),
});
export type KnowledgeBaseDraft = z.infer<typeof KnowledgeBaseDraft>;

export const InKb = z.object({ kb: KbRef });
export const AllowKb = InKb.extend({ allowed: z.boolean(), ...Place.shape });
export const AsSeen = InKb.extend({
  expected: KnowledgeBase.pick({ name: true, description: true, visibility: true, team_role: true })
    .partial()
    .optional()
    .describe('Its settings as the caller last saw them. If one of these is another now, the answer is 409'),
});
export type AsSeen = z.infer<typeof AsSeen>;
export const ChangeKnowledgeBase = KnowledgeBaseDraft.partial().extend(AsSeen.shape);
export const ListKnowledgeBases = Paging.extend({
  scope: z.enum(['own', 'all']).optional().describe('all, the default: every one that the caller may read'),
});

export const DocumentDraft = MemoryDraft.omit({ scope: true, kb: true, pinned: true }).extend({
  text: memories.Text.describe('The whole document'),
  format: memories.DocumentFormat.default('markdown'),
  source_sha256: Memory.shape.source_sha256,
});
export type DocumentDraft = z.infer<typeof DocumentDraft>;

export const SaveDocument = DocumentDraft.extend({ scope: Scope.optional(), ...InKb.shape, ...Place.shape });
export const ListDocuments = Paging.extend(InKb.shape);
export const DocumentSummary = Memory.omit({ text: true, history: true });
export const DocumentRef = memories.MemoryRef.omit({ all: true }).extend(InKb.shape);
export const ForgetDocument = DocumentRef.extend({ purge: memories.ForgetMemory.shape.purge });

const Destination = z.object({ scope: Scope.optional(), kb: KbRef.optional(), ...Place.shape });

export const ListIngested = Destination.extend({ prefix: z.string().min(1).max(500), ...Paging.shape });
export const IngestedFile = Memory.pick({ id: true, uri: true, title: true, tags: true, source_sha256: true });
export type IngestedFile = z.infer<typeof IngestedFile>;

export const IngestBatch = Destination.extend({
  documents: z.array(DocumentDraft).max(LIMITS.importRows).default([]),
  forget: z.array(Name).max(LIMITS.importRows).default([]).describe('The ids of documents whose files are gone'),
  ...ByAgent.shape,
});
export const IngestReply = z.object({
  results: z
    .array(z.object({ status: z.enum([...SaveStatus.options, 'failed']), reason: z.string().optional() }))
    .describe('One for each document, in order'),
  forgotten: z.int(),
});
export type IngestReply = z.infer<typeof IngestReply>;

export const SaveSkill = Destination.extend({
  text: memories.Text.describe('The instructions; front matter may give the name and description'),
  name: Name.optional(),
  description: Description.optional().describe('When to use it'),
  origin: Name.optional(),
});
export const SkillRef = Destination.extend({ name: Name });
export const ListSkills = MemoryFilter.extend(Paging.shape);

export const Skill = Memory.extend({ name: z.string(), description: z.string() });
export type Skill = z.infer<typeof Skill>;
export const SkillSummary = Skill.omit({ text: true, history: true });
export const SavedSkill = Skill.extend({ status: SaveStatus });
