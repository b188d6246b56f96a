// Answers, and the graph of entities.
import * as z from 'zod';
import { Name } from './fields.ts';
import { LIMITS } from './limits.ts';
import { MemoryLabel } from './memories.ts';
import { MemoryFilter, Marks } from './search.ts';

const Words = z.string().trim().min(1, 'is empty').max(LIMITS.promptChars);

export const Question = MemoryFilter.extend({ question: Words });
export const Synthesize = MemoryFilter.extend({ topic: Words });

export const Source = MemoryLabel.extend({ heading: z.string().optional(), updated_at: z.string() });
export type Source = z.infer<typeof Source>;

export const Answer = z.object({
  answer: z.string().describe('[1] cites the first source'),
  mode: z.enum(['extractive', 'model']),
  sources: z.array(Source).describe('Empty when memory holds no answer'),
  closest: z
    .array(Source)
    .optional()
    .describe('With no answer: memories that share some of its words, and may say it in others'),
  query_id: z.string(),
  notice: z.string().optional().describe("Why a model's answer was not used, or not all of it"),
});
export type Answer = z.infer<typeof Answer>;

export const EntityType = z.enum(['name', 'identifier', 'path', 'package', 'error', 'link', 'term']);
export type EntityType = z.infer<typeof EntityType>;

export const EntityRef = MemoryFilter.omit({ tags: true }).extend({
  name: Name.describe('Such as Redis, src/app.ts or ECONNRESET'),
  limit: z.int().min(1).max(100).default(10),
});
export const GetEntity = EntityRef.extend({ offset: z.int().min(0).default(0).describe('How many memories to skip') });

export const Relation = z.object({
  from: z.string(),
  type: z.string().describe('Such as uses, depends_on, replaces, links_to or mentioned_with'),
  to: z.string(),
  uri: z.string().describe('The memory that says so'),
  memory_id: z.string().optional(),
  ...Marks.shape,
  evidence: z.string().optional().describe('The text that states it'),
  mode: z.enum(['rule', 'model']),
});
export type Relation = z.infer<typeof Relation>;

export const Relations = z.object({ name: z.string(), relations: z.array(Relation) });

export const Entity = Relations.extend({
  type: EntityType.nullable().describe('Null if no memory mentions it'),
  total: z.int().describe('The number of memories found to mention it'),
  memories: z.array(MemoryLabel.extend({ snippet: z.string() })),
  related: z.array(z.object({ name: z.string(), type: EntityType, memories: z.int() })),
});
export type Entity = z.infer<typeof Entity>;

export const Backfill = z.object({
  linked: z.int().describe('Passages read for entities by rule'),
  embedded: z.int(),
  extracted: z.int().describe('Passages read for entities by a model'),
  remaining: z.int(),
  skipped: z.int().describe('Remaining passages that the model fails on, though it works'),
  has_model: z.boolean(),
  problem: z.string().optional().describe('Why a model call failed'),
});
export type Backfill = z.infer<typeof Backfill>;

export const LocalModelUse = z.object({
  in_use: z.boolean().describe('False while it is off, missing or damaged'),
  pending: z.int().describe('Passages that have no vectors yet'),
  prompts: z.int().describe('The latest prompts that it was asked to embed, up to 20'),
  late: z.int().describe('How many of those went by words alone, because it was too slow or failed'),
});
export type LocalModelUse = z.infer<typeof LocalModelUse>;
