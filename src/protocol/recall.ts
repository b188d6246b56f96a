import * as z from 'zod';
import { Name, Paging, Place, Time } from './fields.ts';
import { PastSession } from './history.ts';
import { Threshold } from './hook-events.ts';
import { MemoryRef } from './memories.ts';
import { SearchHit } from './search.ts';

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
