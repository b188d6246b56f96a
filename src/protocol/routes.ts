// The HTTP API. The hub's router, its OpenAPI document and the client's calls are all made from this table.
import * as z from 'zod';
import { Activity, ApiKey, Me, NewApiKey } from './accounts.ts';
import { Name, Nothing, pageOf, Paging, Place } from './fields.ts';
import { RuntimeNode, RuntimeSession } from './gateway.ts';
import * as memories from './memories.ts';
import * as recall from './recall.ts';
import { Rule, RuleDraft, RuleList } from './rules.ts';

export interface Route<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  method: 'GET' | 'POST' | 'DELETE';
  /** Input fields named here as `:field` travel in the path, the rest in the body of a POST or else the query. */
  path: string;
  summary: string;
  input: Input;
  output: Output;
}

function route<Input extends z.ZodObject, Output extends z.ZodType>(
  address: `${Route['method']} /${string}`,
  summary: string,
  input: Input,
  output: Output,
): Route<Input, Output> {
  const [method, path] = address.split(' ');
  return { method: method as Route['method'], path: `/api${path}`, summary, input, output };
}

const ById = z.object({ id: Name });
const Ok = z.object({ ok: z.boolean() });
const Health = Ok.extend({ name: z.literal('memhub'), version: z.string(), capabilities: z.array(z.string()) });
const Overview = z.object({ memories: z.int(), memories_here: z.int(), rules_here: z.int() });
const StoreCheck = Ok.extend({ driver: z.string(), format: z.int(), problems: z.array(z.string()) });
const Repos = z.object({ repos: z.array(z.string()).describe('Every identity of the repository') });

// prettier-ignore
export const ROUTES = {
  health: route('GET /health', 'Version and capabilities', Nothing, Health),
  me: route('GET /auth/me', 'The caller', Nothing, Me),
  overview: route('GET /overview', 'How much is stored, in all and for this place', Place, Overview),
  checkStore: route('GET /store/check', "Check the database's integrity (admin)", Nothing, StoreCheck),
  stopHub: route('POST /hub/stop', "Stop a local hub (its owner's key only)", Nothing, Ok),

  saveMemory: route('POST /memories', 'Save a memory', memories.SaveMemory, memories.SavedMemory),
  listMemories: route('GET /memories', 'List memories, newest first', memories.ListMemories, pageOf(memories.Memory)),
  getMemory: route('GET /memories/:ref', 'Read a memory', memories.GetMemory, memories.Memory),
  forgetMemory: route('DELETE /memories/:ref', 'Forget or purge a memory', memories.ForgetMemory, memories.ForgottenMemory),
  restoreMemory: route('POST /memories/:ref/restore', 'Bring back a memory or a version', memories.RestoreMemory, memories.SavedMemory),
  saveHandoff: route('POST /handoffs', 'Say where the work on a branch stands', memories.SaveHandoff, memories.SavedMemory),
  importMemories: route('POST /import', 'Save a batch of memories', memories.ImportBatch, memories.ImportResult),
  exportMemories: route('GET /export', 'Every memory with its versions', Paging, pageOf(memories.TransferRow)),
  linkRepo: route('POST /repos/link', 'Join another identity to this repository', Place.extend({ other: Place.shape.repo.unwrap() }), Repos),
  unlinkRepo: route('POST /repos/unlink', "Part this repository's identity from those joined to it", Place, Repos),

  search: route('POST /search', 'Search memories', recall.Search, recall.SearchReply),
  previewRecall: route('POST /recall', 'What a prompt would get, and why', recall.PreviewRecall, recall.RecallReport),
  listRecalls: route('GET /recalls', "What the caller's prompts got, newest first", Paging, pageOf(recall.LoggedRecall)),
  dispatch: route('POST /agent-hooks/dispatch', "Answer an agent's event", recall.HookEvent, recall.HookReply),

  addRule: route('POST /rules', 'Add a rule for shell commands', RuleDraft, Rule),
  listRules: route('GET /rules', "The caller's rules, in every scope", Nothing, RuleList),
  removeRule: route('DELETE /rules/:id', 'Remove a rule', ById, Rule),

  createKey: route('POST /keys', 'Create an API key', z.object({ name: Name.default('key') }), NewApiKey),
  listKeys: route('GET /keys', "The caller's API keys", Paging, pageOf(ApiKey)),
  revokeKey: route('DELETE /keys/:id', 'Revoke an API key', ById, ApiKey),
  listActivities: route('GET /activities', "The caller's audit trail, newest first", Paging, pageOf(Activity)),

  listNodes: route('GET /runtime/nodes', "The caller's Runtimes", Paging, pageOf(RuntimeNode)),
  listSessions: route('GET /runtime/sessions', 'Their gateway connections, newest first', Paging, pageOf(RuntimeSession)),
};

export type RouteName = keyof typeof ROUTES;
/** What a caller sends. */
export type RouteInput<Name extends RouteName> = z.input<(typeof ROUTES)[Name]['input']>;
/** What a handler gets: the input with its defaults filled in. */
export type RouteRequest<Name extends RouteName> = z.output<(typeof ROUTES)[Name]['input']>;
export type RouteOutput<Name extends RouteName> = z.output<(typeof ROUTES)[Name]['output']>;

/** A save that repeats an earlier value of this header is not applied again. */
export const IDEMPOTENCY_HEADER = 'idempotency-key';
