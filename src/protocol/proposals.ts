// Changes that wait for the user's decision: lessons, findings from observations, and what an agent may not do unasked.
import * as z from 'zod';
import { Name, Paging, Purged, Scope, WithQuotes } from './fields.ts';

export const ApprovalReason = z.enum(['standing_orders', 'shared']);
export type ApprovalReason = z.infer<typeof ApprovalReason>;

export const AgentChange = z.object({
  action: z.enum(['save', 'forget', 'purge']),
  uri: z.string(),
  title: z.string(),
  scope: Scope,
  kb_name: z.string().optional().describe("Unless it is the caller's default knowledge base"),
  origin: z.string(),
  supersedes: z.string().optional().describe('The URI of a memory that it retires'),
  pinned: z.boolean().optional().describe('Whether it pins or unpins the note, if it does either'),
  current: z.string().optional().describe('The text that it replaces or removes'),
  is_outdated: z.boolean().describe('That text has changed since the agent asked'),
});
export type AgentChange = z.infer<typeof AgentChange>;

export const Lesson = z.object({
  evidence: z.string().describe('A quote from the session'),
  said_by: z.enum(['user', 'agent']),
  said_at: z.string(),
  agent: z.string(),
  session_id: z.string(),
  turn: z.int(),
  cues: z.array(z.string()),
  files: z.array(z.string()),
});
export type Lesson = z.infer<typeof Lesson>;

export const Proposal = z.object({
  id: z.string(),
  reason: z.enum(['lesson', 'resolved_failure', 'recurring_failure', 'recurring_command', ...ApprovalReason.options]),
  status: z.enum(['proposed', 'promoted', 'rejected']),
  text: z.string(),
  repo: z.string().nullable(),
  uri: z.string().optional().describe('The URI of the memory that it became'),
  change: AgentChange.optional().describe('What an agent asked for'),
  lesson: Lesson.optional().describe('Where a lesson is from, and when it matters'),
  created_at: z.string(),
});
export type Proposal = z.infer<typeof Proposal>;

export const ListProposals = Paging.extend({
  by_agent: z.boolean().optional().describe("Only agents' changes that need approval; if false, only the others"),
});

export const ProposalPage = z.object({
  items: z.array(Proposal),
  next_cursor: z.string().nullable(),
  total: z.int().optional(),
});

export const WithUndo = z.object({ with_undo: z.boolean().optional().describe('Return `undo`') });
export const Undo = z.object({ undo: z.string().describe('For `POST /undo`. It works once, and for an hour') });

export const DecideProposal = z.object({
  id: Name,
  decision: z.enum(['accept', 'reject']),
  force: z.boolean().optional().describe('Accept it although it is outdated'),
  text: z.string().trim().min(1).max(20_000).optional().describe("Accept it with this text. Not for an agent's change"),
  ...WithQuotes.shape,
  ...WithUndo.shape,
});

export const DecidedProposal = Proposal.extend({ ...Purged.shape, ...Undo.partial().shape });
export type DecidedProposal = z.infer<typeof DecidedProposal>;

export const ByAgent = z.object({
  by_agent: z
    .boolean()
    .optional()
    .describe('An agent asks, so a change to standing orders or a shared knowledge base may have to wait for approval'),
});

/** The reply to an agent whose change waits. */
export const ProposedChange = z.object({
  status: z.literal('proposed'),
  proposal_id: z.string(),
  uri: z.string(),
  scope: Scope,
  notes: z.array(z.string()),
});
export type ProposedChange = z.infer<typeof ProposedChange>;
