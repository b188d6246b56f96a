import type { Memory, SavedMemory } from '../../../protocol/memories.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import { type Actor, transact } from '../../accounts/actor.ts';
import { withSession } from '../../learning/lessons/accept.ts';
import { orPropose } from '../../learning/proposals/agent-changes.ts';
import { withSimilar } from '../../learning/similar.ts';
import { changeMemories } from '../../memory/change.ts';
import { ingest, listDocuments, listIngested } from '../../memory/documents.ts';
import { editMemory } from '../../memory/edit.ts';
import { exportMemories } from '../../memory/export.ts';
import { forgetMemories, forgetMemory, restoreMemory } from '../../memory/forget.ts';
import { setGitFolder } from '../../memory/git-kb/copies.ts';
import { dropGitFolder } from '../../memory/git-kb/release.ts';
import { importMemories } from '../../memory/import.ts';
import { handOff, memorize } from '../../memory/memorize.ts';
import { getMemory, listMemories, listRepos } from '../../memory/read.ts';
import { linkRepo, listRepoLinks, unlinkRepo } from '../../memory/manage-repos.ts';
import { chooseRepoDefault, getRepoDefault } from '../../memory/repo-default.ts';
import { forgetSkill, getSkill, listSkills, saveSkill } from '../../memory/skills.ts';
import { followFile } from '../../memory/stale/follow-file.ts';
import { listNoteReferences, listSourcedDocuments, summariseReferences } from '../../memory/stale/references.ts';
import { reportStale } from '../../memory/stale/stale-names.ts';
import { withOverflowNote } from '../../recall/boot.ts';
import { markUsed } from '../../recall/log.ts';
import { type HandlerGroup, inTransaction, type RequestInfo } from '../handler.ts';
import type { Services } from '../services.ts';
import { writeWrappers } from './writes.ts';

export const memoryHandlers = ((services: Services) => {
  const { linker, asWriter, jobs } = services;
  const { writing } = writeWrappers(services);

  async function save(
    actor: Actor,
    draft: Parameters<typeof memorize>[1],
    { writeId }: RequestInfo,
  ): Promise<SavedMemory> {
    const writer = asWriter(actor);
    const saved = await withSimilar(writer, await memorize(writer, draft, writeId), draft, linker);
    return withOverflowNote(actor, saved, draft);
  }
  async function open(actor: Actor, input: RouteRequest<'getMemory'>): Promise<Memory> {
    const memory = await getMemory(actor, input);
    await markUsed(actor, memory.id, input);
    return withSession(actor, memory);
  }

  return {
    saveMemory: (actor, input, request) => orPropose(actor, { ...input, action: 'save' }, save(actor, input, request)),
    saveHandoff: (actor, input, { writeId }) => handOff(asWriter(actor), input, writeId),
    listMemories,
    getMemory: open,
    editMemory: async (actor, input) => withOverflowNote(actor, await editMemory(asWriter(actor), input), input),
    forgetMemory: (actor, input) =>
      orPropose(actor, { ...input, action: input.purge ? 'purge' : 'forget' }, forgetMemory(asWriter(actor), input)),
    changeMemories: writing(changeMemories),
    forgetMemories: writing(forgetMemories),
    restoreMemory: async (actor, input) => withOverflowNote(actor, await restoreMemory(asWriter(actor), input), input),
    importMemories: writing(importMemories),
    exportMemories,
    listRepos,
    getRepoDefault,
    chooseRepoDefault,
    listRepoLinks,
    linkRepo,
    unlinkRepo: inTransaction(unlinkRepo),
    saveDocument: (actor, input, request) => save(actor, { origin: 'ingest', ...input }, request),
    listDocuments,
    getDocument: (actor, input) => open(actor, { ...input, all: true }),
    forgetDocument: (actor, input) => forgetMemory(asWriter(actor), { ...input, all: true }),
    listIngested,
    ingest: writing(ingest),
    listNoteReferences,
    listSourcedDocuments,
    summariseReferences,
    reportStale: inTransaction(reportStale),
    followFile: writing(followFile),
    setGitFolder: (actor, input) => setGitFolder(asWriter(actor), input).finally(() => jobs.sweepGit.runSoon()),
    async dropGitFolder(actor, { id }) {
      await transact(actor, (tx) => dropGitFolder(tx.db, { owner_id: actor.user.id, id }));
      jobs.sweepGit.runSoon();
      return { ok: true };
    },
    saveSkill: writing(saveSkill),
    listSkills,
    getSkill,
    forgetSkill: writing(forgetSkill),
  };
}) satisfies HandlerGroup;
