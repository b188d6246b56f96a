// The HTTP API. The hub's router, its OpenAPI document and the client's calls are all made from this table.
import * as z from 'zod';
import { ACCOUNT_ROUTES } from './account-routes.ts';
import { Connection, ConnectionDraft, ListConnections } from './connections.ts';
import { CONSOLE_ROUTES } from './console-routes.ts';
import * as documents from './documents.ts';
import { Delivery, EventRule, EventRuleDraft, NewEventRule } from './event-rules.ts';
import { ById, Cleared, Nothing, Ok, pageOf, Paging, Place } from './fields.ts';
import { GIT_KB_ROUTES } from './git-kb.ts';
import { HISTORY_ROUTES } from './history.ts';
import { HOOK_ROUTES } from './hook-events.ts';
import { PROCESS_ROUTES } from './hub-process.ts';
import { LESSON_ROUTES } from './lessons.ts';
import * as insights from './insights.ts';
import * as knowledge from './knowledge.ts';
import { LlmCall, LlmProxyStatus } from './llm-proxy.ts';
import * as memories from './memories.ts';
import { RuntimeNode, RuntimeSession } from './node-link.ts';
import * as observations from './observations.ts';
import * as proposals from './proposals.ts';
import * as recall from './recall.ts';
import { REFERENCE_ROUTES } from './references.ts';
import { ChooseRepoDefault, GetRepoDefault, RepoDefault, RepoLinkList } from './repos.ts';
import { forAdmins, forAnyKey, forUsers } from './route.ts';
import { AddedRule, CommandToTry, Rule, RuleDraft } from './rules.ts';
import { KbRef, SEARCH_ROUTES } from './search.ts';
import { SYNC_ROUTES } from './sync.ts';
import * as tasks from './tasks.ts';
import { TEAM_COPY_ROUTES } from './team-copy.ts';
import * as upkeep from './upkeep.ts';

const HubAddress = z.object({
  url: z.string().describe('The address in its links and installers'),
  is_public: z.boolean().describe('It is the setting public_url, and not what the request named'),
  is_local: z.boolean().describe('It was started on demand, for its own machine'),
});
const Overview = z.object({ memories: z.int(), memories_here: z.int(), rules_here: z.int() });
const StoreCheck = Ok.extend({ driver: z.string(), format: z.int(), problems: z.array(z.string()) });
const Repos = z.object({ repos: z.array(z.string()).describe('Every identity of the repository') });

// prettier-ignore
export const ROUTES = {
  ...PROCESS_ROUTES,
  hubAddress: forAnyKey('GET /hub/address', 'Where other machines reach the hub', Nothing, HubAddress),
  overview: forAnyKey('GET /overview', 'How much is stored, in all and for this place', Place, Overview),
  checkStore: forAdmins('GET /store/check', "Check the database's integrity", Nothing, StoreCheck),

  saveMemory: forAnyKey('POST /memories', 'Save a memory', memories.SaveMemory, memories.SavedMemory.or(proposals.ProposedChange)),
  listMemories: forAnyKey('GET /memories', 'List memories, newest first', memories.ListMemories, pageOf(memories.Memory)),
  getMemory: forAnyKey('GET /memories/:ref', 'Read a memory', memories.GetMemory, memories.Memory),
  forgetMemory: forAnyKey('DELETE /memories/:ref', 'Forget or purge a memory', memories.ForgetMemory, memories.ForgottenMemory.or(proposals.ProposedChange)),
  forgetMemories: forAnyKey('POST /memories/forget', 'Forget or purge several memories. One that fails does not stop the others', memories.ForgetMemories, memories.ForgottenMemories),
  restoreMemory: forAnyKey('POST /memories/:ref/restore', 'Bring back a memory or a version', memories.RestoreMemory, memories.SavedMemory),
  saveHandoff: forAnyKey('POST /handoffs', 'Say where the work on a branch stands', memories.SaveHandoff, memories.SavedMemory),
  importMemories: forAnyKey('POST /import', 'Save a batch of memories', memories.ImportBatch, memories.ImportResult),
  exportMemories: forAnyKey('GET /export', 'Every memory with its versions', Paging.extend({ kb: KbRef.optional() }), pageOf(memories.TransferRow)),
  getRepoDefault: forUsers('GET /repos/default-kb', "The knowledge base that the caller has chosen for this repository's new notes", GetRepoDefault, RepoDefault),
  chooseRepoDefault: forUsers('POST /repos/default-kb', 'Choose it. The CLI and the MCP server then name it in their saves', ChooseRepoDefault, RepoDefault),
  listRepoLinks: forUsers('GET /repos/links', 'The identities that are linked to this place', Place, RepoLinkList),
  linkRepo: forUsers('POST /repos/link', 'Join another identity to this repository', Place.extend({ other: Place.shape.repo.unwrap() }), Repos),
  unlinkRepo: forUsers('POST /repos/unlink', "Unlink this repository's identity from those linked to it", Place, Repos),

  ...SEARCH_ROUTES,
  ...HOOK_ROUTES,
  previewRecall: forAnyKey('POST /recall', 'Which memories a prompt would recall, and why', recall.PreviewRecall, recall.RecallReport),
  listRecalls: forUsers('GET /recalls', "What the caller's prompts recalled, newest first", recall.ListRecalls, pageOf(recall.LoggedRecall)),
  clearRecalls: forUsers('DELETE /recalls', "Erase the caller's logged prompts and searches, and their corrections", Nothing, Cleared),
  correctRecall: forUsers('POST /corrections', 'Say that a memory was wrong for a prompt, or should have come up', recall.CorrectRecall, recall.Correction),
  listCorrections: forUsers('GET /corrections', "The caller's corrections, newest first", Paging, pageOf(recall.Correction)),
  undoCorrection: forUsers('DELETE /corrections/:id', 'Undo a correction', ById, Ok),

  createKnowledgeBase: forUsers('POST /knowledge-bases', 'Create a knowledge base', documents.KnowledgeBaseDraft, documents.KnowledgeBase),
  listKnowledgeBases: forAnyKey('GET /knowledge-bases', 'List knowledge bases', documents.ListKnowledgeBases, pageOf(documents.KnowledgeBase)),
  getKnowledgeBase: forAnyKey('GET /knowledge-bases/:kb', 'Read a knowledge base', documents.InKb, documents.KnowledgeBase),
  changeKnowledgeBase: forUsers('PATCH /knowledge-bases/:kb', 'Rename or describe a knowledge base', documents.ChangeKnowledgeBase, documents.KnowledgeBase),
  removeKnowledgeBase: forUsers('DELETE /knowledge-bases/:kb', 'Remove an empty knowledge base', documents.InKb, documents.KnowledgeBase),
  allowKb: forUsers('POST /knowledge-bases/:kb/agents', "Let the caller's agents in a repository save there unasked, or not", documents.AllowKb, documents.KnowledgeBase),
  saveDocument: forAnyKey('POST /knowledge-bases/:kb/documents', 'Save a document', documents.SaveDocument, memories.SavedMemory),
  listDocuments: forAnyKey('GET /knowledge-bases/:kb/documents', 'List documents of every scope, newest first', documents.ListDocuments, pageOf(documents.DocumentSummary)),
  getDocument: forAnyKey('GET /knowledge-bases/:kb/documents/:ref', 'Read a document', documents.DocumentRef, memories.Memory),
  forgetDocument: forAnyKey('DELETE /knowledge-bases/:kb/documents/:ref', 'Forget or purge a document', documents.ForgetDocument, memories.ForgottenMemory),
  listIngested: forAnyKey('GET /ingest', 'The checksums of the files that were ingested under a URI', documents.ListIngested, pageOf(documents.IngestedFile)),
  ingest: forAnyKey('POST /ingest', 'Save and forget a batch of documents', documents.IngestBatch, documents.IngestReply),

  saveSkill: forAnyKey('POST /skills', 'Save a skill', documents.SaveSkill, documents.SavedSkill),
  listSkills: forAnyKey('GET /skills', 'List skills, newest first', documents.ListSkills, pageOf(documents.SkillSummary)),
  getSkill: forAnyKey('GET /skills/:name', 'Read a skill', documents.SkillRef, documents.Skill),
  forgetSkill: forAnyKey('DELETE /skills/:name', 'Forget a skill', documents.SkillRef, memories.ForgottenMemory),

  query: forAnyKey('POST /query', 'Answer a question from memory', knowledge.Question, knowledge.Answer),
  synthesize: forAnyKey('POST /synthesize', 'Write up what is known about a topic', knowledge.Synthesize, knowledge.Answer),
  getEntity: forAnyKey('GET /entities', 'An entity, and the memories that mention it', knowledge.GetEntity, knowledge.Entity),
  listRelations: forAnyKey('GET /relations', "An entity's links, each with its memory", knowledge.EntityRef, knowledge.Relations),
  localModelUse: forAnyKey('GET /local-model', "Whether the hub's local model is in use, and keeps up", Nothing, knowledge.LocalModelUse),
  backfill: forAdmins('POST /backfill', 'Process a batch of pending embeddings and entity extraction', Nothing, knowledge.Backfill),

  giveFeedback: forAnyKey('POST /feedback', "Move a memory in the caller's ranking", insights.GiveFeedback, insights.Feedback),
  listReviews: forAnyKey('GET /reviews', 'The memories that are due for review', insights.Listing, insights.DueReviews),
  markReview: forAnyKey('POST /reviews', 'Rate a review, and schedule the next', insights.MarkReview, insights.Review),
  stats: forAnyKey('GET /stats', 'Totals, over every scope', Place, insights.Stats),
  listAgents: forUsers('GET /agents', "The agents that have started the caller's sessions or sent their prompts, latest first", Nothing, pageOf(insights.Agent)),
  listGaps: forUsers('GET /gaps', 'What was asked and is still not known', insights.Listing, insights.Gaps),
  listTopics: forAnyKey('GET /topics', 'Subjects with enough material to write up', insights.Listing, insights.Topics),
  daily: forUsers('GET /daily', 'What happened in a day, in every scope', insights.Day, insights.Daily),

  getObservationConfig: forUsers('GET /observations/config', "The caller's choices on capture and promotion", Nothing, observations.ObservationConfig),
  setObservationConfig: forUsers('POST /observations/config', 'Change some of those choices', observations.ObservationConfig.partial(), observations.ObservationConfig),
  listObservations: forUsers('GET /observations', "The caller's captured events, newest first", Paging, pageOf(observations.Observation)),
  clearObservations: forUsers('DELETE /observations', 'Erase the captured events and the open proposals made from them', Nothing, Cleared),
  schedulerStatus: forUsers('GET /observations/scheduler', 'What waits for the scheduler, and its last run', Nothing, observations.SchedulerStatus),
  consolidate: forUsers('POST /observations/scheduler', "Consolidate the caller's observations now", Nothing, observations.Consolidation),
  listProposals: forUsers('GET /proposals', 'Changes that wait for the caller\'s decision, newest first', proposals.ListProposals, proposals.ProposalPage),
  getProposal: forUsers('GET /proposals/:id', 'Read an open proposal', ById, proposals.Proposal),
  decideProposal: forUsers('POST /proposals/:id', 'Accept or reject a proposal', proposals.DecideProposal, proposals.DecidedProposal),

  backUpStore: forAdmins('POST /store/backup', "Copy the database into the store's backups", Nothing, upkeep.Backup),
  tidyStore: forUsers('POST /store/hygiene', "Find, or retire, the caller's duplicate and stale memories", upkeep.Apply, upkeep.Hygiene),
  repairEdges: forAdmins('POST /store/repair-edges', 'Find, or repair, broken links between rows', upkeep.Apply, upkeep.Repair),

  addRule: forUsers('POST /rules', 'Add a rule for shell commands', RuleDraft, AddedRule),
  matchRules: forAnyKey('POST /rules/match', "The caller's rules, of every scope, whose pattern matches a command", CommandToTry, pageOf(Rule)),
  removeRule: forUsers('DELETE /rules/:id', 'Remove a rule', ById, Rule),
  addEventRule: forUsers('POST /event-rules', 'Add a webhook (admin) or a follow-up task for an event', EventRuleDraft, NewEventRule),
  listEventRules: forUsers('GET /event-rules', "The caller's event rules, in every scope", Nothing, pageOf(EventRule)),
  removeEventRule: forUsers('DELETE /event-rules/:id', 'Remove an event rule', ById, EventRule),
  listDeliveries: forUsers('GET /deliveries', "The caller's webhooks, sent and waiting, newest first", Paging, pageOf(Delivery)),

  listNodes: forUsers('GET /runtime/nodes', "The caller's Runtimes", Paging, pageOf(RuntimeNode)),
  listSessions: forUsers('GET /runtime/sessions', 'The connections of those Runtimes, newest first', Paging, pageOf(RuntimeSession)),
  queueTask: forUsers('POST /tasks', 'Have one of your nodes run an agent', tasks.TaskDraft, tasks.Task),
  listTasks: forUsers('GET /tasks', "The caller's tasks, newest first", tasks.ListTasks, pageOf(tasks.Task)),
  getTask: forUsers('GET /tasks/:id', 'Read a task', tasks.TaskRef, tasks.Task),
  readTaskOutput: forUsers('GET /tasks/:id/output', "Read, or wait for, a task's output", tasks.ReadOutput, tasks.TaskOutput),
  cancelTask: forUsers('POST /tasks/:id/cancel', 'Stop a task', tasks.TaskRef, tasks.Task),
  listConnections: forUsers('GET /connections', "The progress of the caller's connectors", ListConnections, pageOf(Connection)),
  saveConnection: forUsers('POST /connections', "Record a connector's progress", ConnectionDraft, Connection),

  llmGateway: forUsers('GET /llm-gateway', 'Which paths under /v1 are passed on', Nothing, LlmProxyStatus),
  listLlmCalls: forUsers('GET /llm-gateway/usage', "The caller's calls through the LLM gateway, newest first", Paging, pageOf(LlmCall)),

  ...ACCOUNT_ROUTES,
  ...CONSOLE_ROUTES,
  ...GIT_KB_ROUTES,
  ...HISTORY_ROUTES,
  ...LESSON_ROUTES,
  ...REFERENCE_ROUTES,
  ...SYNC_ROUTES,
  ...TEAM_COPY_ROUTES,
};

export type RouteName = keyof typeof ROUTES;
/** What a caller sends. */
export type RouteInput<Name extends RouteName> = z.input<(typeof ROUTES)[Name]['input']>;
/** What a handler gets: the input with its defaults filled in. */
export type RouteRequest<Name extends RouteName> = z.output<(typeof ROUTES)[Name]['input']>;
/** For the user's own request. Only one with `by_agent` can get a `ProposedChange` instead. */
export type RouteOutput<Name extends RouteName> = Exclude<
  z.output<(typeof ROUTES)[Name]['output']>,
  proposals.ProposedChange
>;
