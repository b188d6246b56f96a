// How memory is used, and what it lacks.
import * as z from 'zod';
import { Time } from './fields.ts';
import { Memory, MemoryLabel, MemoryRef } from './memories.ts';
import { MemoryFilter } from './search.ts';
import { Undo, WithUndo } from './proposals.ts';

export const Listing = MemoryFilter.omit({ tags: true }).extend({ limit: z.int().min(1).max(100).default(10) });

export const GiveFeedback = MemoryRef.extend({ signal: z.enum(['positive', 'negative']) });
export const Feedback = MemoryLabel.extend({
  signal: GiveFeedback.shape.signal,
  votes: z.int().describe("The sum of the caller's votes, from -3 to 3"),
  weight: z.number().describe("What the memory's relevance is multiplied by"),
});

export const Rating = z.enum(['again', 'hard', 'good', 'easy']);
export type Rating = z.infer<typeof Rating>;
export const MarkReview = MemoryRef.extend({ rating: Rating, ...WithUndo.shape });

const Schedule = z.object({ due: z.string(), reviews: z.int().describe('The number of reviews so far') });
export const Review = MemoryLabel.extend({
  rating: Rating,
  interval_days: z.number(),
  ...Schedule.shape,
  ...Undo.partial().shape,
});
export const DueReviews = z.object({
  total: z.int().describe('How many are due, including those never reviewed'),
  items: z.array(
    MemoryLabel.extend({ ...Memory.pick({ text: true, repo: true, branch: true }).shape, ...Schedule.shape }),
  ),
  next_due: z.string().nullable(),
});

const Counts = z.record(z.string(), z.int());
export const Usage = z.object({
  prompts: z.int(),
  prompts_with_recall: z.int(),
  searches: z.int().describe('Includes questions'),
  opened: z.int().describe('Results that were then read whole'),
  unanswered: z.int().describe('Searches and questions that found nothing'),
});
export type Usage = z.infer<typeof Usage>;

export const Stats = z.object({
  total_nodes: z.int().describe('Notes, documents and skills; not forgotten ones'),
  here: z.int().describe('Those that this repository and branch see'),
  notes: z.int(),
  documents: z.int(),
  skills: z.int(),
  superseded: z.int(),
  forgotten: z.int(),
  passages: z.int(),
  entities: z.int(),
  relations: z.int(),
  knowledge_bases: z.int(),
  by_scope: Counts,
  by_origin: Counts,
  last_7_days: Usage,
  due_for_review: z.int(),
  model: z.object({
    chat: z.string().nullable(),
    embedding: z.string().nullable(),
    local: z.boolean().optional().describe('Whether the local model is in use'),
    pending: z.int().describe('Passages that wait for a model'),
    problem: z.string().optional(),
  }),
});
export type Stats = z.infer<typeof Stats>;

export const Agent = z.object({ name: z.string(), prompts: z.int(), last_seen_at: z.string() });

export const Gap = z.object({ query: z.string(), count: z.int(), last_asked_at: z.string() });
export type Gap = z.infer<typeof Gap>;
export const Gaps = z.object({ items: z.array(Gap) });

export const Topic = z.object({
  name: z.string(),
  memories: z.int(),
  uris: z.array(z.string()).describe('A few of them'),
});
export type Topic = z.infer<typeof Topic>;
export const Topics = z.object({ items: z.array(Topic) });

export const Day = z.object({
  since: Time.optional().describe('Default: 24 hours before until'),
  until: Time.optional().describe('Default: now'),
});

const Changes = z.object({ total: z.int(), items: z.array(MemoryLabel.extend({ origin: z.string() })) });
export type Changes = z.infer<typeof Changes>;

export const Daily = z.object({
  since: z.string(),
  until: z.string(),
  created: Changes,
  updated: Changes,
  documents: Changes,
  handoffs: z.array(MemoryLabel.extend(Memory.pick({ repo: true, branch: true, text: true }).shape)),
  usage: Usage,
  gaps: z.array(Gap),
  due_for_review: z.int(),
  proposals: z.int(),
});
export type Daily = z.infer<typeof Daily>;
