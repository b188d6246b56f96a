// What each prompt and search got, and what was then opened. It names memories by id and never copies their text.
import { type Expression, expressionBuilder, type SqlBool, sql } from 'kysely';
import type { Page } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { MemoryFilter } from '../../protocol/search.ts';
import type { JudgedHit, LoggedRecall, RecallFilter } from '../../protocol/recall.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { clipBytes, clipMiddle } from '../../protocol/text.ts';
import { fingerprint } from '../../system/hash.ts';
import { now } from '../../system/time.ts';
import { type Actor, newRow, transactOwn } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import { type Row, type Tables, WAS_INJECTED } from '../db/tables.ts';
import { clearRecords } from '../memory/purge/clear.ts';
import { termSetOf } from '../text/analyser.ts';
import { isEveryday } from '../text/commonness.ts';
import { correctionsOn, loggedKbs } from './corrections/read.ts';
import { keysOfEntry } from './corrections/subject.ts';
import { learnFromSearch } from './retrievers/learnt.ts';
import { markShown } from './shown.ts';

const SEARCH_TO_OPEN_MS = 2 * 60_000;
const SNIPPET_BYTES = 400;
const MAX_SEARCHED_WORDS = 20;
/** The phases in which someone chose the words. */
const ASKED: Row<'recalls'>['phase'][] = ['search', 'query'];

interface LogEntry {
  /** The query id. */
  id: string;
  phase: Row<'recalls'>['phase'];
  /** Already masked. */
  prompt: string;
  subject_key?: string;
  gap?: string;
  repo?: string;
  branch?: string;
  agent?: string;
  session_id?: string;
}

export async function logRecall(
  tx: Actor,
  entry: LogEntry,
  hits: (Pick<JudgedHit, 'id'> & Partial<JudgedHit>)[],
): Promise<void> {
  const recall = {
    ...newRow(tx),
    ...entry,
    repo: entry.repo ?? '',
    prompt: clipMiddle(entry.prompt, LIMITS.loggedPromptChars),
  };
  await tx.db.insertInto('recalls').values(recall).execute();
  const rows = hits.map(({ id, score, matched_terms, similarity, evidence, needed, verdict, corrected }, position) => ({
    recall_id: recall.id,
    position,
    memory_id: id,
    detail: JSON.stringify({ score, matched_terms, similarity, evidence, needed, verdict, corrected }),
  }));
  if (rows.length > 0) await tx.db.insertInto('recall_hits').values(rows).execute();
}

/**
 * Identifies an unanswered query, whatever the order or form of its words. There is none if it names no subject
 * ("why?"), or if a filter may have hidden the answer.
 */
export function gapKeyOf(words: string, { kb, tags }: MemoryFilter): string | undefined {
  if (kb || tags?.length) return undefined;
  const terms = [...termSetOf(words)];
  return terms.some((term) => !isEveryday(term)) ? fingerprint(terms.toSorted().join(' ')) : undefined;
}

/**
 * Agents often leave out the query's id. The memory then counts as found by their latest search that listed it, or else
 * by boot's list.
 */
export async function markUsed(
  actor: Actor,
  memoryId: string,
  { query_id, session }: Pick<RouteRequest<'getMemory'>, 'query_id' | 'session'>,
): Promise<void> {
  const own = actor.db
    .selectFrom('recalls')
    .innerJoin('recall_hits', 'recall_hits.recall_id', 'recalls.id')
    .select(['id', 'phase', 'prompt'])
    .where((where) => where.and({ owner_id: actor.user.id, memory_id: memoryId }));
  const recent = own
    .where('phase', 'in', ASKED)
    .where('created_at', '>', new Date(Date.now() - SEARCH_TO_OPEN_MS).toISOString());
  const finder = await (
    query_id ? own.where('id', '=', query_id) : recent.orderBy('created_at', 'desc').limit(1)
  ).executeTakeFirst();
  if (!finder && !session) return;
  await transactOwn(actor, async (tx) => {
    const isFirstInSession = (await markShown(tx, session, [`opened ${memoryId}`])).length > 0;
    if (!(finder ? await markHitUsed(tx, finder.id, memoryId) : isFirstInSession)) return;
    if (finder && ASKED.includes(finder.phase)) await learnFromSearch(tx, memoryId, finder.prompt);
    await tx.db
      .updateTable('memories')
      .set((row) => ({ use_count: row('use_count', '+', 1) }))
      .where('id', '=', memoryId)
      .execute();
  });
}

/** False if it was marked before. */
async function markHitUsed({ db }: Actor, recall_id: string, memory_id: string): Promise<boolean> {
  const marked = await db
    .updateTable('recall_hits')
    .set({ used_at: now() })
    .where((where) => where.and({ recall_id, memory_id }))
    .where('used_at', 'is', null)
    .returning('position')
    .execute();
  return marked.length > 0;
}

/** Rows of `recalls`. The list and its totals share this, so that they agree. */
export function isLogged({ user }: Actor, kbs: string[], filter: RecallFilter): Expression<SqlBool> {
  const { phase, agent, since, query = '' } = filter;
  const { and, eb, exists, or, selectFrom } = expressionBuilder<Tables, 'recalls'>();
  const shown = selectFrom('recall_hits as hit')
    .innerJoin('memories as note', 'note.id', 'hit.memory_id')
    .select('note.id')
    .whereRef('hit.recall_id', '=', 'recalls.id')
    .where('hit.detail', 'like', WAS_INJECTED)
    .where('note.kb_id', 'in', kbs);
  const words = query.split(/\s+/).filter(Boolean).slice(0, MAX_SEARCHED_WORDS);
  return and([
    eb('recalls.owner_id', '=', user.id),
    eb('phase', '=', phase),
    ...(agent ? [eb('agent', '=', agent)] : []),
    ...(since ? [eb('recalls.created_at', '>=', new Date(since).toISOString())] : []),
    ...words.map((word) => or([holds('recalls.prompt', word), exists(shown.where(holds('note.title', word)))])),
  ]);
}

/** In any case of ASCII letters, which is all that both databases fold. */
function holds(column: string, word: string): Expression<SqlBool> {
  const folded = word.replace(/[%_!]/g, '!$&').replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  return sql`lower(${sql.ref(column)}) like ${`%${folded}%`} escape '!'`;
}

export async function listRecalls(actor: Actor, request: RouteRequest<'listRecalls'>): Promise<Page<LoggedRecall>> {
  const { db } = actor;
  const { phase } = request;
  const kbs = await loggedKbs(actor);
  const logged = db
    .selectFrom('recalls')
    .selectAll()
    .where(isLogged(actor, kbs, request));
  const page = await newestFirst(logged, 'created_at', request);
  const hits = await db
    .selectFrom('recall_hits')
    .innerJoin('memories', 'memories.id', 'recall_hits.memory_id')
    .select(['recall_id', 'detail', 'used_at', 'id', 'uri', 'title', 'text', 'scope', 'updated_at'])
    .where('recall_id', 'in', ['', ...page.items.map((recall) => recall.id)])
    .where('kb_id', 'in', kbs)
    .orderBy('position')
    .execute();
  const sessions = await db
    .selectFrom('recall_hits')
    .innerJoin('past_sessions', 'past_sessions.id', 'recall_hits.memory_id')
    .select(['recall_id', 'detail', 'id', 'session_id', 'agent', 'title', 'ended_at'])
    .where('recall_id', 'in', ['', ...page.items.map((recall) => recall.id)])
    .execute();
  const pastSessions = new Map(
    sessions.map(({ recall_id, detail, ...session }) => [recall_id, { ...session, ...JSON.parse(detail) }]),
  );
  const subjects = page.items.map((entry) => {
    const ties = hits.flatMap(({ recall_id, detail }) =>
      recall_id === entry.id ? JSON.parse(detail).matched_terms : [],
    );
    return { phase, repo: entry.repo, keys: keysOfEntry(actor, entry, ties) };
  });
  const corrections = await correctionsOn(actor, subjects);
  return mapPage(page, (entry) => {
    const { id: query_id, prompt, repo, branch, agent, session_id, created_at, subject_key } = entry;
    const own = hits.filter((hit) => hit.recall_id === query_id);
    const results = own.map(({ id, uri, title, text, scope, updated_at, detail }): JudgedHit => {
      return { id, uri, title, snippet: clipBytes(text, SNIPPET_BYTES), scope, updated_at, ...JSON.parse(detail) };
    });
    const used = own.filter((hit) => hit.used_at).map((hit) => hit.uri);
    return {
      query_id,
      phase,
      prompt,
      is_follow_up: Boolean(prompt && subject_key),
      repo: repo || null,
      branch,
      agent,
      session_id,
      created_at,
      results,
      injected: injectedOf(results).map((hit) => hit.uri),
      past_session: pastSessions.get(query_id),
      corrections: corrections[page.items.indexOf(entry)] ?? [],
      used,
    };
  });
}

/** Prompts, searches and questions alike, and what was learnt from them. */
export async function clearRecalls(tx: Actor): Promise<{ erased: number }> {
  const erased = await clearRecords(tx.db, { owner_id: tx.user.id, table: 'recalls' });
  await audit(tx, 'recalls.cleared', null, { erased });
  return { erased };
}

export function injectedOf<Hit extends Pick<JudgedHit, 'verdict'>>(hits: Hit[]): Hit[] {
  return hits.filter((hit) => hit.verdict === 'injected');
}
