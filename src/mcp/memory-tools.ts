import * as z from 'zod';
import { forgetFile } from '../client/git-kb/forget.ts';
import { searchHistory } from '../client/history.ts';
import { memorize } from '../client/memorize.ts';
import { drain, queuedWrites } from '../client/outbox.ts';
import { purgingHome } from '../client/purge-home.ts';
import { saveOrQueue } from '../client/save.ts';
import { SLOW } from '../client/hub-client.ts';
import { tieFiles } from '../client/tied-files.ts';
import { isPausedOrDisabled } from '../client/workspace.ts';
import { ReadSession, SearchHistory } from '../protocol/history.ts';
import { ForgetMemory, GetMemory, HandoffDraft, MemoryDraft, SaveMemory } from '../protocol/memories.ts';
import { Search } from '../protocol/search.ts';
import { ADDS, DESTROYS, READS, tool, type Tool, withoutText } from './tool.ts';

const uri = GetMemory.shape.ref;

export const MEMORY_TOOLS: Tool[] = [
  tool({
    name: 'memorize',
    description:
      "Save one durable fact for later sessions of all the user's agents: a correction, a preference, a decision with its reason, or a hard-won fix. Not progress, secrets or what the code shows. Add 3 or 4 cues.",
    input: MemoryDraft.omit({ origin: true }).extend({ supersedes: SaveMemory.shape.supersedes }),
    annotations: ADDS,
    alwaysLoad: true,
    async run(draft, workspace, origin) {
      const { files, notes } = tieFiles(draft.files, workspace);
      const input = { ...draft, files, in_place: true, origin };
      return withoutText(await memorize(workspace, input, notes));
    },
  }),
  tool({
    name: 'search',
    description:
      'Search long-term memory for earlier decisions, fixes and preferences. Use distinctive words, such as identifiers or error text.',
    input: Search.pick({ query: true, limit: true, tags: true, all: true, hybrid: true, rerank: true }),
    annotations: READS,
    alwaysLoad: true,
    async run(request, { hub, place }) {
      await drain(hub);
      return hub.call('search', { ...request, ...place }, request.hybrid || request.rerank ? SLOW : {});
    },
  }),
  tool({
    name: 'get',
    description: 'Read a memory in full.',
    input: GetMemory.pick({ query_id: true, history: true }).extend({ uri }),
    annotations: READS,
    run: ({ uri: ref, ...request }, { hub, place }) => hub.call('getMemory', { ref, ...request, ...place }),
  }),
  tool({
    name: 'history',
    description:
      "Search this project's past sessions, of any agent: what was asked, planned, concluded and fixed. With `session_id`, read one.",
    input: SearchHistory.pick({ query: true, when: true, file: true, agent: true, all: true }).extend({
      limit: z.int().min(1).max(20).default(5),
      session_id: ReadSession.shape.session_id.optional(),
      from_turn: ReadSession.shape.from_turn,
    }),
    annotations: READS,
    run: ({ session_id, from_turn, ...request }, workspace) =>
      session_id ? workspace.hub.call('readPastSession', { session_id, from_turn }) : searchHistory(workspace, request),
  }),
  tool({
    name: 'forget',
    description:
      'Remove a wrong memory from recall; the user can restore it. Purge only when the user asks for just that.',
    input: ForgetMemory.pick({ purge: true }).extend({ uri }),
    annotations: DESTROYS,
    async run({ uri: ref, purge }, workspace, origin) {
      const { hub, place } = workspace;
      return withoutText(
        (await forgetFile(workspace, { ref, purge })) ??
          (await purgingHome(hub, (asked) =>
            hub.call('forgetMemory', { ref, purge, origin, ...asked, ...place }, SLOW),
          )),
      );
    },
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
      paused: isPausedOrDisabled({ settings, place }),
      queued_writes: queuedWrites().length,
      ...(await hub.call('overview', place)),
    }),
  }),
];
