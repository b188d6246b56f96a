import * as z from 'zod';
import { Name, Paging, Place, Scope, Time } from './fields.ts';
import { PastSession } from './history.ts';
import { LIMITS } from './limits.ts';
import { MemoryFilter, MemoryRef, Marks, RepoOnly } from './memories.ts';
import { CaptureMode } from './observations.ts';
import { Machine } from './tasks.ts';

export const Search = MemoryFilter.extend({
  query: z.string().describe('Any words, in English or Chinese; there is no query syntax'),
  limit: Paging.shape.limit.unwrap().default(10),
  ...RepoOnly.shape,
  hybrid: z.boolean().optional().describe('Also match by meaning'),
  rerank: z.boolean().optional().describe('Have a model order the results'),
});

export const SearchHit = z.object({
  id: z.string(),
  uri: z.string(),
  title: z.string(),
  heading: z.string().optional().describe('For a document: the headings above the passage'),
  snippet: z.string(),
  score: z.number().describe('From 0 to 1'),
  scope: Scope,
  kb_id: z.string().optional(),
  ...Marks.shape,
  updated_at: z.string(),
});
export type SearchHit = z.infer<typeof SearchHit>;

export const SearchReply = z.object({
  query_id: z.string(),
  results: z.array(SearchHit),
  hybrid: z.enum(['embeddings', 'graph']).optional().describe('What was added to the match by words'),
  rerank: z.enum(['model', 'graph']).optional().describe('What ordered the results'),
  notice: z.string().optional().describe('Why no model was used, or not for everything'),
});
export type SearchReply = z.infer<typeof SearchReply>;

/** What set a recall off. */
export const Phase = z.enum(['prompt', 'error', 'file', 'command']);
export type Phase = z.infer<typeof Phase>;

export const Verdict = z.enum([
  'injected',
  'weak_match',
  'outranked',
  'already_shown',
  'replaced',
  'duplicate',
  'marked_wrong',
]);
export type Verdict = z.infer<typeof Verdict>;

const Signal = z.enum(['wrong', 'missed']).describe('It should not have come up, or it should have');

export const CorrectRecall = MemoryRef.extend({
  signal: Signal,
  query_id: Name.optional().describe('The logged prompt, error, file or command'),
  prompt: z.string().optional().describe('In place of query_id: any prompt, in this repository'),
});

export const Correction = z.object({
  id: z.string(),
  signal: Signal,
  phase: Phase,
  repo: z.string().nullable().describe('Where it holds. Null for everywhere'),
  prompt: z.string().describe('Empty unless the recall log still has it'),
  memory_id: z.string().describe("The memory's id, or the past session's"),
  session_id: z.string().optional().describe('Set for a past session'),
  uri: z.string(),
  title: z.string(),
  created_at: z.string(),
});
export type Correction = z.infer<typeof Correction>;

const Corrected = Correction.pick({ id: true, signal: true }).extend({
  is_same: z.boolean().describe('It was made for the same prompt, and not for a close one'),
});
export type Corrected = z.infer<typeof Corrected>;

export const JudgedHit = SearchHit.extend({
  matched_terms: z.array(z.string()),
  similarity: z.number().optional().describe('In meaning, by the local model: about 0.6 by chance, and 1 at most'),
  evidence: z.number().describe('The probability that it fits the prompt'),
  needed: z.number().describe('The probability that the gate asked for'),
  verdict: Verdict,
  corrected: Corrected.optional().describe("The caller's correction, if that decided and not the gate"),
});
export type JudgedHit = z.infer<typeof JudgedHit>;

export const JudgedSession = PastSession.pick({ session_id: true, agent: true, title: true, ended_at: true }).extend(
  JudgedHit.pick({ id: true, evidence: true, needed: true, verdict: true, corrected: true }).shape,
);
export type JudgedSession = z.infer<typeof JudgedSession>;

const Threshold = z.number().min(0).max(1).describe("The probability that a memory needs, in place of the gate's own");

export const PreviewRecall = Place.extend({ prompt: z.string(), threshold: Threshold.optional() });

export const RecallReport = z.object({
  prompt: z.string(),
  repo: z.string().nullable(),
  results: z.array(JudgedHit),
  injected: z.array(z.string()).describe('The URIs that passed the gate'),
  past_session: JudgedSession.optional().describe('The one that came closest'),
  corrections: z.array(Correction).describe('Those that the caller has made for this very prompt, by now'),
});
export type RecallReport = z.infer<typeof RecallReport>;

export const RecallFilter = z.object({
  phase: Phase.default('prompt'),
  agent: Name.optional(),
  since: Time.optional().describe('Default: as far back as the log goes'),
  query: z.string().max(2000).optional().describe('Words that are each in the prompt, or in the title of what it got'),
});
export type RecallFilter = z.infer<typeof RecallFilter>;

export const ListRecalls = Paging.extend(RecallFilter.shape);

export const LoggedRecall = RecallReport.extend({
  prompt: z.string().describe('Empty if its text was not kept'),
  is_follow_up: z.boolean().describe("It was read with the agent's message before it, which is not kept"),
  query_id: z.string(),
  phase: Phase.optional(),
  branch: z.string().nullable(),
  agent: z.string().nullable(),
  session_id: z.string().nullable(),
  used: z.array(z.string()).describe('The URIs that were then opened with this query_id'),
  created_at: z.string(),
});
export type LoggedRecall = z.infer<typeof LoggedRecall>;

/** The events on which a rule can act. */
export const EventType = z.enum(['session_start', 'prompt', 'pre_exec', 'post_exec', 'stop', 'session_end']);

export const HookEvent = Place.extend({
  type: z.enum([...EventType.options, 'file', 'subagent_start']),
  agent: Name.optional(),
  session_id: Name.optional(),
  subagent: Name.optional().describe('Which subagent of the session this is from. Each has a context of its own'),
  cwd: z.string().optional(),
  source: Name.optional().describe('For session_start: startup, resume, clear or compact'),
  prompt: z.string().optional().describe("For subagent_start, the subagent's task"),
  last_message: z
    .string()
    .optional()
    .describe('For a prompt such as "yes, do it": the end of what the agent said before'),
  files: z.array(z.string()).max(LIMITS.eventFiles).optional().describe('For file: absolute paths, or ones from cwd'),
  access: z.enum(['read', 'edit']).optional().describe('For file'),
  command: z.string().optional(),
  error: z
    .string()
    .optional()
    .describe("For post_exec: the lines that name a failure's cause. They are searched, not stored"),
  exit_code: z.int().optional(),
  struggled: z
    .boolean()
    .optional()
    .describe('For post_exec: it passed after several failures, so ask the agent to save why'),
  output: z
    .string()
    .optional()
    .describe("For post_exec, a failed command's output; for stop, the agent's last message"),
  capture_mode: CaptureMode.optional().describe("In place of the caller's choice at the hub"),
  with_boot: z
    .enum(['once', 'after_compaction'])
    .optional()
    .describe('For prompt: add boot if the session lacks it, or only if it lost it'),
  missed: z
    .enum(['boot', 'recall'])
    .optional()
    .describe('For prompt: what an earlier reply held, which never reached the session'),
  log_prompt: z.boolean().optional().describe("false keeps the prompt's words out of the recall log"),
  threshold: Threshold.optional(),
  max_bytes: z.int().min(500).optional().describe('For boot, where the agent takes less than usual'),
  machine: Machine.optional(),
  task_id: Name.optional().describe('The task whose agent sent this; such an event starts no other'),
  transient: z
    .boolean()
    .optional()
    .describe('The agent will not keep this reply, so nothing counts as shown, and a tool call recalls nothing'),
});
export type HookEvent = z.infer<typeof HookEvent>;

export const HookReply = z.object({
  decision: z.enum(['allow', 'deny']),
  reason: z.string().optional(),
  context: z.string().optional(),
  notice: z.string().optional().describe('For the user, not the model'),
  recalled: z.string().optional().describe('One line that tells the user what was recalled. Never for the model'),
  rules_digest: z.string().optional().describe("Changes when the caller's rules do"),
});
export type HookReply = z.infer<typeof HookReply>;
