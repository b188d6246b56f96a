import * as z from 'zod';
import { MemoryLabel } from './memories.ts';

export const Backup = z.object({
  path: z.string().describe("On the hub's machine"),
  bytes: z.int(),
  memories: z.int(),
});
export type Backup = z.infer<typeof Backup>;

export const Apply = z.object({ apply: z.boolean().optional().describe('Without it, nothing is changed') });

export const Finding = MemoryLabel.extend({
  problem: z.enum(['duplicate', 'near_duplicate', 'expired_handoff', 'unused_automatic']),
  kept: z.string().optional().describe('For a duplicate or a near-duplicate: the URI of the copy that stays'),
});
export type Finding = z.infer<typeof Finding>;

export const Hygiene = z.object({
  applied: z.boolean(),
  findings: z.array(Finding),
  likely_replaced: z
    .array(MemoryLabel)
    .optional()
    .describe('Notes that a newer one seems to update. They are never changed'),
});

export const Repair = z.object({
  applied: z.boolean(),
  stray_passages: z.int().describe('Indexed, though their memory is gone or retired'),
  unindexed_memories: z.int(),
  dangling_edges: z.int().describe('Mentions and relations whose passage or entity is gone'),
  missing_edges: z.int().describe('Passages that lack mentions or relations which the rules find'),
  lost_successors: z.int().describe('Memories retired in favour of one that no longer exists'),
});
export type Repair = z.infer<typeof Repair>;
