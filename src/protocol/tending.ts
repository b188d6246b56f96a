// What needs the user, and changes that can be taken back.
import * as z from 'zod';
import { Name, Paging, Place } from './fields.ts';
import { Memory, MemoryDraft, RefFailure } from './memories.ts';
import { KbRef } from './search.ts';

export const MemoryChange = z.object({
  id: Name,
  version: z.int().min(1).optional().describe('The version that was seen. If there is a later one, the change fails'),
  forgotten: z.boolean().optional(),
  pinned: z.boolean().optional(),
  content_of: z
    .object({ id: Name, version: z.int().min(1) })
    .optional()
    .describe('Take the text, title, tags, cues and files of this version, of this memory or of another'),
  add_tags: MemoryDraft.shape.tags,
  remove_tags: MemoryDraft.shape.tags,
  stamps: z
    .array(z.enum(['confirmed', 'kept']))
    .max(2)
    .optional()
    .describe('confirmed: it holds beside the notes that seem to replace or repeat it. kept: stop asking about it'),
  kb: KbRef.optional().describe('Move it to this knowledge base'),
  place: Place.pick({ repo: true, branch: true, package: true })
    .optional()
    .describe('Move it to this repository or branch. With neither, it becomes global'),
});
export type MemoryChange = z.infer<typeof MemoryChange>;

export const ChangeMemories = z.object({
  changes: z.array(MemoryChange).min(1).max(1000),
  together: z.boolean().optional().describe('Make all of them or none. Else one that fails does not stop the others'),
  origin: Name.optional(),
});

export const ChangedMemories = z.object({
  undo: z.array(MemoryChange).describe('For each memory that changed, the change that takes it back'),
  failures: z.array(RefFailure),
});

const Excerpt = Memory.extend({
  is_cut: z.boolean().describe('Its text is only the start'),
  is_shared: z.boolean(),
  can_write: z.boolean(),
});
export type Excerpt = z.infer<typeof Excerpt>;

export const Concern = z.object({
  kind: z.enum(['sync_conflict', 'contradiction', 'duplicate', 'stale']),
  memory: Excerpt.describe("The sync's conflict copy, the older note of two, or the stale one"),
  other: Excerpt.optional().describe('The memory that kept the URI, if it is still there, or the newer note'),
});
export type Concern = z.infer<typeof Concern>;

export const ListConcerns = z.object({
  about: z.enum(['conflicts', 'stale']),
  limit: Paging.shape.limit.unwrap().default(10),
});
export const Concerns = z.object({ items: z.array(Concern), has_more: z.boolean() });
