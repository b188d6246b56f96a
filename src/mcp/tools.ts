import type { ToolAnnotations } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { drain, waitingWrites } from '../client/outbox.ts';
import { saveOrQueue } from '../client/save.ts';
import { SLOW } from '../client/hub-client.ts';
import { isSilenced, type Workspace } from '../client/workspace.ts';
import { ForgetMemory, GetMemory, HandoffDraft, MemoryDraft } from '../protocol/memories.ts';
import { Search } from '../protocol/recall.ts';

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  annotations: ToolAnnotations;
  /** Hosts defer tool definitions; an agent saves more readily with this one in sight. */
  alwaysLoad?: boolean;
  run(input: z.output<Input>, workspace: Workspace, origin: string): Promise<object>;
}

// Codex runs a tool unasked only if it is read-only, or neither destructive nor open-world.
const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
const ADDS: ToolAnnotations = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};
const DESTROYS: ToolAnnotations = { readOnlyHint: false, destructiveHint: true, openWorldHint: false };

const uri = GetMemory.shape.ref;

function tool<Input extends z.ZodObject>(definition: Tool<Input>): Tool {
  return definition as Tool;
}

/** The agent wrote the text a moment ago, so sending it back would only cost tokens. */
function withoutText<Saved extends { text: string }>({ text: _, ...rest }: Saved): object {
  return rest;
}

export const TOOLS: Tool[] = [
  tool({
    name: 'memorize',
    description:
      "Save one durable fact for later sessions of all the user's agents: a correction, a preference, a decision with its reason, or a hard-won fix. Not progress, secrets or what the code shows.",
    input: MemoryDraft.omit({ origin: true }),
    annotations: ADDS,
    alwaysLoad: true,
    run: async (draft, { hub, place }, origin) =>
      withoutText(await saveOrQueue(hub, 'saveMemory', { ...draft, in_place: true, origin, ...place })),
  }),
  tool({
    name: 'search',
    description:
      'Search long-term memory for earlier decisions, fixes and preferences. Use distinctive words, such as identifiers or error text.',
    input: Search.pick({ query: true, limit: true, tags: true, all: true }),
    annotations: READS,
    alwaysLoad: true,
    async run(request, { hub, place }) {
      await drain(hub);
      return hub.call('search', { ...request, ...place });
    },
  }),
  tool({
    name: 'get',
    description: 'Read a memory whole.',
    input: GetMemory.pick({ query_id: true, history: true }).extend({ uri }),
    annotations: READS,
    run: ({ uri: ref, ...request }, { hub, place }) => hub.call('getMemory', { ref, ...request, ...place }),
  }),
  tool({
    name: 'forget',
    description:
      'Remove a wrong memory from recall; the user can restore it. Purge only when the user asks for just that.',
    input: ForgetMemory.pick({ purge: true }).extend({ uri }),
    annotations: DESTROYS,
    run: async ({ uri: ref, purge }, { hub, place }) =>
      withoutText(await hub.call('forgetMemory', { ref, purge, ...place }, SLOW)),
  }),
  tool({
    name: 'handoff',
    description: 'Record where unfinished work stands. The next session on this branch, in any agent, starts with it.',
    input: HandoffDraft,
    annotations: ADDS,
    run: async (draft, { hub, place }, origin) =>
      withoutText(await saveOrQueue(hub, 'saveHandoff', { ...draft, origin, ...place })),
  }),
  tool({
    name: 'status',
    description: 'Which hub, repository and branch are in use, and how much is stored.',
    input: z.object({}),
    annotations: READS,
    run: async (_, { hub, place, settings }) => ({
      hub: hub.target.kind === 'local' ? 'local' : hub.target.url,
      repo: place.repo ?? null,
      branch: place.branch ?? null,
      paused: isSilenced({ settings, place }),
      queued_writes: waitingWrites().length,
      ...(await hub.call('overview', place)),
    }),
  }),
];
