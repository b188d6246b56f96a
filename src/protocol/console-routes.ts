// Routes that were made for the console. Any client may call them.
import * as z from 'zod';
import { Name, Nothing, Ok, pageOf, Place, Time, Scope } from './fields.ts';
import { Listing } from './insights.ts';
import { EntityType } from './knowledge.ts';
import { Memory, MemoryDraft, MemoryLabel, MemoryRef, SavedMemory } from './memories.ts';
import { KbRef } from './search.ts';
import { Undo } from './proposals.ts';
import { RecallFilter } from './recall.ts';
import { HookEvent } from './hook-events.ts';
import { forAnyKey, forUsers } from './route.ts';
import { ChangedMemories, ChangeMemories, Concerns, ListConcerns } from './tending.ts';

const EditMemory = MemoryRef.extend({
  ...MemoryDraft.pick({
    text: true,
    title: true,
    tags: true,
    cues: true,
    files: true,
    pinned: true,
    origin: true,
  }).partial().shape,
  new_scope: Scope.optional().describe("Move it to this scope, of the caller's repository and branch"),
  new_kb: KbRef.optional().describe('Move it to this knowledge base'),
  version: z
    .int()
    .min(1)
    .optional()
    .describe('The version that was edited. If there is a later one, the answer is 409'),
});

const Repository = z.object({ repo: z.string(), memories: z.int() });

const BootPreview = z.object({
  text: z.string(),
  default_guidance: z.string(),
  slots: z
    .array(z.object({ uri: z.string(), memory: Memory.nullable() }))
    .describe('The memories that boot includes in full'),
});

const BootReader = Place.extend(HookEvent.pick({ agent: true, max_bytes: true }).shape);

const Places = z.object({
  starts: z
    .array(BootReader.extend({ threshold: HookEvent.shape.threshold }))
    .describe("What each agent's hook sent when it last started a session in each place, latest first"),
  branches: z.array(z.object({ repo: z.string(), branch: z.string() })).describe('Those with memories of their own'),
});

const RecallPeriod = RecallFilter.extend({
  utc_offset: z.int().min(-900).max(900).default(0).describe("Minutes by which the caller's clock is ahead of UTC"),
});

const RecallCounts = z.object({
  prompts: z.int(),
  recalled: z.int().describe('Prompts that were shown a memory'),
  used: z.int().describe('Prompts after which the agent opened one'),
});
export type RecallCounts = z.infer<typeof RecallCounts>;

const RecallSummary = z.object({
  by_hour: z.array(RecallCounts.extend({ hour: Time, agent: z.string().nullable() })),
  top_memories: z.array(MemoryLabel.extend({ shown: z.int(), used: z.int() })),
});

const GraphPart = Listing.extend({
  name: Name.optional().describe('Only what is mentioned beside this entity'),
  limit: Listing.shape.limit.unwrap().default(40),
});

const Graph = z.object({
  nodes: z.array(z.object({ name: z.string(), type: EntityType, memories: z.int() })),
  edges: z.array(
    z.object({ from: z.string(), to: z.string(), passages: z.int().describe('How many passages mention both') }),
  ),
});
export type Graph = z.infer<typeof Graph>;

// prettier-ignore
export const CONSOLE_ROUTES = {
  editMemory: forAnyKey('PATCH /memories/:ref', 'Change, pin or move a memory', EditMemory, SavedMemory),
  changeMemories: forAnyKey('POST /memories/change', 'Forget, restore, pin, tag or move several memories, in a way that can be taken back', ChangeMemories, ChangedMemories),
  listConcerns: forUsers('GET /concerns', "The conflicting or stale notes that wait for the caller's judgement", ListConcerns, Concerns),
  undo: forAnyKey('POST /undo', "Take back a proposal's rejection or a review's rating", Undo, Ok),
  listRepos: forAnyKey('GET /repos', 'The repositories that have memories, fullest first', Listing.pick({ kb: true }), pageOf(Repository)),
  previewBoot: forAnyKey('GET /boot', 'What an agent would be told at the start of a session', BootReader, BootPreview),
  listPlaces: forUsers('GET /places', "Where the caller's agents work", Nothing, Places),
  summariseRecalls: forUsers('GET /recalls/summary', "Totals of what the caller's prompts recalled", RecallPeriod, RecallSummary),
  getGraph: forAnyKey('GET /graph', 'The commonest entities, and which of them are mentioned together', GraphPart, Graph),
};
