// Which function serves each route of the table, and which services it gets.
import { OWNER_KEY } from '../../protocol/accounts.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Cleared } from '../../protocol/fields.ts';
import type { Memory, SavedMemory } from '../../protocol/memories.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { appliesAt } from '../../protocol/rule-match.ts';
import { VERSION } from '../../protocol/version.ts';
import { type Actor, transact } from '../accounts/actor.ts';
import { createKey, listKeyLimits, listKeys, regenerateKey, revokeKey } from '../accounts/keys.ts';
import {
  changeKnowledgeBase,
  createKnowledgeBase,
  getKnowledgeBase,
  listKnowledgeBases,
  removeKnowledgeBase,
} from '../accounts/knowledge-bases.ts';
import { addUser, changeUser, disableUser, enableUser, removeUser, resetPassword } from '../accounts/manage-users.ts';
import { listMembers, removeMember, setMember } from '../accounts/members.ts';
import { authorize, decideDevice, getDevice } from '../accounts/sign-in/grants.ts';
import { createConsoleLink, readLink, useLink } from '../accounts/sign-in/links.ts';
import { changePassword, signIn, signOut } from '../accounts/sign-in/sessions.ts';
import { listUsers } from '../accounts/users.ts';
import { addRule, listRules, matchRules, removeRule } from '../automation/command-rules.ts';
import { addEventRule, dropEventRules, listEventRules, removeEventRule } from '../automation/event-rules.ts';
import { listNodes, listSessions } from '../automation/nodes.ts';
import { readOutput } from '../automation/tasks/output.ts';
import { cancelTask, findTask, listTasks, queueTask, toTask } from '../automation/tasks/queue.ts';
import { getTeamAccess } from '../automation/team-access.ts';
import { listDeliveries } from '../automation/webhooks.ts';
import { backUpStore, checkStore } from '../db/maintenance.ts';
import { query, synthesize } from '../knowledge/answers/answers.ts';
import { listActivities } from '../knowledge/audit-trail.ts';
import { listConcerns } from '../knowledge/concerns.ts';
import { getEntity, listRelations } from '../knowledge/entities.ts';
import { openGaps } from '../knowledge/gaps.ts';
import { getGraph } from '../knowledge/graph.ts';
import { listReviews, markReview } from '../knowledge/review.ts';
import { daily, stats } from '../knowledge/stats.ts';
import { listTopics } from '../knowledge/topics.ts';
import { listAgents, summariseRecalls } from '../knowledge/usage.ts';
import { listConnections, saveConnection } from '../learning/connections.ts';
import { giveFeedback } from '../learning/feedback.ts';
import { withSession } from '../learning/lessons/accept.ts';
import { finishJob, promptFor } from '../learning/lessons/jobs.ts';
import { planLearning } from '../learning/lessons/plan.ts';
import { clearObservations, listObservations } from '../learning/observations/capture.ts';
import { getObservationConfig, setObservationConfig } from '../learning/observations/config.ts';
import { consolidate, schedulerStatus } from '../learning/observations/scheduler.ts';
import { orPropose } from '../learning/proposals/agent-changes.ts';
import { decideProposal, getProposal, listProposals } from '../learning/proposals/decide.ts';
import { withSimilar } from '../learning/similar.ts';
import { undo } from '../learning/undo.ts';
import { describeLlmProxy } from '../llm-proxy/upstreams.ts';
import { listLlmCalls } from '../llm-proxy/usage.ts';
import { allowKb } from '../memory/approval.ts';
import { changeMemories } from '../memory/change.ts';
import { ingest, listDocuments, listIngested } from '../memory/documents.ts';
import { editMemory } from '../memory/edit.ts';
import { exportMemories } from '../memory/export.ts';
import { forgetMemories, forgetMemory, restoreMemory } from '../memory/forget.ts';
import { setGitFolder } from '../memory/git-kb/copies.ts';
import { dropGitFolder } from '../memory/git-kb/release.ts';
import { forgetPastSession } from '../memory/history/forget.ts';
import { readPastSession, summariseHistory } from '../memory/history/read.ts';
import { saveSessions } from '../memory/history/save.ts';
import { tidyStore } from '../memory/hygiene.ts';
import { importMemories } from '../memory/import.ts';
import { repairEdges } from '../memory/index/repair.ts';
import { handOff, memorize } from '../memory/memorize.ts';
import { countMemories, getMemory, listMemories, listRepos } from '../memory/read.ts';
import { linkRepo, listRepoLinks, unlinkRepo } from '../memory/manage-repos.ts';
import { chooseRepoDefault, getRepoDefault } from '../memory/repo-default.ts';
import { viewFor } from '../memory/scopes.ts';
import { forgetSkill, getSkill, listSkills, saveSkill } from '../memory/skills.ts';
import { followFile } from '../memory/stale/follow-file.ts';
import { listNoteReferences, listSourcedDocuments, summariseReferences } from '../memory/stale/references.ts';
import { reportStale } from '../memory/stale/stale-names.ts';
import type { Writer } from '../memory/transaction.ts';
import type { Clear } from '../memory/purge/clear.ts';
import { previewBoot, withOverflowNote } from '../recall/boot.ts';
import { listCorrections } from '../recall/corrections/read.ts';
import { correctRecall, undoCorrection } from '../recall/corrections/record.ts';
import { searchHistory } from '../recall/history/search.ts';
import { clearRecalls, listRecalls, markUsed } from '../recall/log.ts';
import { previewRecall } from '../recall/recall.ts';
import { search } from '../recall/search.ts';
import { listPlaces } from '../recall/starts.ts';
import { applySyncChanges } from '../sync/apply.ts';
import { listSyncChanges, renewSyncCursors } from '../sync/changes.ts';
import { findSyncEntries, listSyncEntries } from '../sync/manifest.ts';
import { applySyncMoves, listSyncMoves } from '../sync/moves.ts';
import { readSyncStates } from '../sync/read.ts';
import { applyTeamChanges, applyTeamMoves } from '../sync/team-copy/apply.ts';
import { dropTeamCopy, releaseTeamMemories } from '../sync/team-copy/remove.ts';
import { setTeamCopy } from '../sync/team-copy/set.ts';
import { dispatch } from './dispatch.ts';
import { type Handlers, inTransaction, type RequestInfo, takingTurns } from './handler.ts';
import type { Services } from './services.ts';

/** Listed by `GET /api/health`. Clients read it: see `client/hub-version.ts`. Those of 0.2.0 check each name before they use its feature. */
// prettier-ignore
const CAPABILITIES = [
  'memories', 'search', 'hooks', 'rules', 'audit', 'keys', 'runtime-gateway', 'installer',
  'documents', 'answers', 'entities', 'review', 'skills', 'observations',
  'llm-gateway', 'tasks', 'event-rules', 'connections',
  'users', 'browser-login', 'device-login', 'console', 'sync', 'approvals', 'cues', 'moves', 'history', 'changes',
];

const FOLLOWERS_AT_ONCE = 6;

export function createHandlers(services: Services): Handlers {
  const { database, deferred, notifier, enricher, linker, meaning, models, asWriter, jobs, stopping } = services;
  const { db } = database;
  // A whole team asks at once after each change. They queue here, and not in front of everyone else's queries.
  const inTurn = takingTurns(FOLLOWERS_AT_ONCE);

  function writing<Input, Reply>(
    work: (writer: Writer, input: Input) => Promise<Reply>,
  ): (actor: Actor, input: Input) => Promise<Reply> {
    return async (actor, input) => {
      const reply = await work(asWriter(actor), input);
      await linker.afterWrite();
      return reply;
    };
  }
  function erasing(table: Clear['table'], work: (tx: Actor) => Promise<Cleared>): (actor: Actor) => Promise<Cleared> {
    return async (actor) => {
      const reply = await transact(actor, work);
      const backups = await asWriter(actor).purger.finishClear(actor, table);
      return { ...reply, ...(backups.length > 0 && actor.user.role === 'admin' && { backups }) };
    };
  }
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
  async function countPendingEmbeddings(): Promise<number> {
    const pending = await enricher.countPending('embed');
    if (pending > 0) jobs.enrich.runSoon();
    return pending;
  }

  return {
    // The hub itself
    health: async () => ({
      ok: true,
      name: 'memhub',
      version: VERSION,
      capabilities: CAPABILITIES,
      store_id: services.storeId,
    }),
    hubAddress: async (_, __, { baseUrl, hasPublicUrl, isLocal }) => ({
      url: baseUrl(),
      is_public: hasPublicUrl,
      is_local: isLocal,
    }),
    async stopHub({ key }) {
      if (key.id !== OWNER_KEY.id)
        throw new MemhubError('forbidden', 'A hub is stopped from its own machine.', 'Run `memhub hub stop` there.');
      services.requestStop();
      return { ok: true };
    },
    checkStore: () => checkStore(database),
    backUpStore: () => backUpStore(database),

    // Accounts
    me: async ({ user: { id, name, role, password_hash }, key }) => ({
      user: { id, name, role, has_password: password_hash !== null },
      key,
    }),
    signIn: (_, input, { clientAddress }) => signIn(db, input, clientAddress()),
    signOut,
    changePassword,
    createConsoleLink: (actor, _, { baseUrl }) => createConsoleLink(actor, baseUrl()),
    readLink: (_, input) => readLink(db, input),
    useLink: (_, input, { clientAddress }) => useLink(db, input, clientAddress()),
    authorize: inTransaction(authorize),
    getDevice,
    decideDevice,
    addUser: (actor, input, { baseUrl }) => addUser(actor, input, baseUrl()),
    listUsers,
    changeUser: (actor, input) => transact(actor, (tx) => changeUser(tx, input, dropEventRules)),
    resetPassword: (actor, input, { baseUrl }) => resetPassword(actor, input, baseUrl()),
    disableUser: inTransaction(disableUser),
    enableUser: inTransaction(enableUser),
    removeUser: (actor, input) => transact(actor, (tx) => removeUser(tx, input, dropEventRules)),
    createKey: inTransaction(createKey),
    listKeys,
    listKeyLimits,
    regenerateKey: inTransaction(regenerateKey),
    revokeKey: inTransaction(revokeKey),
    listActivities,
    createKnowledgeBase: inTransaction(createKnowledgeBase),
    listKnowledgeBases,
    getKnowledgeBase,
    changeKnowledgeBase: inTransaction(changeKnowledgeBase),
    removeKnowledgeBase: inTransaction(removeKnowledgeBase),
    async allowKb(actor, input) {
      const view = await viewFor(actor, input);
      await transact(actor, (tx) => allowKb(tx, input, view));
      return getKnowledgeBase(actor, input);
    },
    listMembers,
    setMember: inTransaction(setMember),
    removeMember: inTransaction(removeMember),

    // Memory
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
    localModelUse: () => meaning.status(),
    async backfill() {
      await linker.finish();
      const [local, others] = [await meaning.backfill(), await enricher.backfill()];
      if (!local) return others;
      const [embedded, remaining] = [others.embedded + local.embedded, others.remaining + local.remaining];
      return { ...others, embedded, remaining, has_model: true, problem: others.problem ?? local.problem };
    },
    tidyStore: writing((writer, input) => linker.finish().then(() => tidyStore(writer, input))),
    repairEdges: writing(repairEdges),

    // Recall
    dispatch: (actor, event) => dispatch(actor, event, services),
    search: (actor, input) => search(actor, input, { models, countPendingEmbeddings, deferred, meaning }),
    previewRecall: (actor, input) => previewRecall(actor, input, meaning),
    previewBoot,
    listPlaces,
    correctRecall: (actor, input) => correctRecall(actor, input, meaning),
    listCorrections,
    undoCorrection,
    listRecalls,
    clearRecalls: erasing('recalls', clearRecalls),

    // History
    async saveHistory(actor, { sessions }) {
      const items = await saveSessions(actor, sessions);
      jobs.embed.runSoon();
      return { items };
    },
    summariseHistory,
    searchHistory: (actor, input) => searchHistory(actor, input, meaning),
    readPastSession,
    forgetPastSession: (actor, input) => forgetPastSession(asWriter(actor), input),

    // Learning
    giveFeedback,
    getObservationConfig,
    setObservationConfig: inTransaction(setObservationConfig),
    listObservations,
    clearObservations: erasing('observations', clearObservations),
    schedulerStatus,
    consolidate: (actor) => consolidate(asWriter(actor), 'all'),
    planLearning: async (actor, input) => planLearning(actor, input, (await models()).chat),
    getLearningPrompt: async (actor, { job }) => ({ prompt: await promptFor(actor, job, meaning) }),
    finishLearningJob: writing(async (writer, input) => finishJob(writer, input, { ...(await models()), meaning })),
    listProposals,
    getProposal,
    decideProposal: writing(decideProposal),
    undo: inTransaction(undo),
    listConnections,
    saveConnection: inTransaction(saveConnection),

    // Knowledge
    query: async (actor, input) => query(actor, input, { models: await models(), deferred, meaning }),
    synthesize: async (actor, input) => synthesize(actor, input, { models: await models(), deferred, meaning }),
    getEntity,
    listRelations,
    getGraph,
    listConcerns,
    listReviews,
    markReview,
    listTopics,
    listGaps: async (actor, input) => ({ items: await openGaps(actor, await viewFor(actor, input), input.limit) }),
    listAgents,
    summariseRecalls,
    stats: async (actor, place) => stats(actor, place, await models(), { enricher, meaning }),
    daily,
    async overview(actor, place) {
      const view = await viewFor(actor, place);
      return {
        memories: await countMemories(actor, { ...view, everyScope: true }),
        memories_here: await countMemories(actor, view),
        rules_here: (await listRules(actor)).items.filter((rule) => appliesAt(rule, view)).length,
      };
    },

    // Automation
    addRule,
    listRules,
    matchRules,
    removeRule: (actor, { id }) => transact(actor, (tx) => removeRule(tx, id)),
    addEventRule,
    listEventRules: async (actor) => ({ items: await listEventRules(actor), next_cursor: null }),
    removeEventRule: inTransaction(removeEventRule),
    listDeliveries,
    listNodes,
    listSessions,
    queueTask: (actor, input) => queueTask(actor, input, notifier),
    listTasks,
    getTask: async (actor, { id }) => toTask(await findTask(actor, id)),
    readTaskOutput: (actor, input) => readOutput(actor, input, notifier, stopping),
    cancelTask: (actor, { id }) => cancelTask(actor, id, notifier),

    // The LLM proxy
    llmGateway: async () => describeLlmProxy(await services.settings()),
    listLlmCalls,

    // Sync
    getTeamAccess: inTurn(getTeamAccess),
    listSyncEntries,
    findSyncEntries: inTurn(findSyncEntries),
    listSyncChanges: inTurn(listSyncChanges),
    renewSyncCursors: inTurn(renewSyncCursors),
    readSyncStates: inTurn(readSyncStates),
    listSyncMoves: inTurn(listSyncMoves),
    applySyncMoves: writing(applySyncMoves),
    applySyncChanges: writing(applySyncChanges),
    setTeamCopy: inTransaction(setTeamCopy),
    applyTeamChanges: writing(applyTeamChanges),
    applyTeamMoves: writing(applyTeamMoves),
    releaseTeamMemories: writing(releaseTeamMemories),
    dropTeamCopy: (actor, input) => dropTeamCopy(asWriter(actor), input, database),
  };
}
