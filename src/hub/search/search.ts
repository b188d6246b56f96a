import { withoutInjectedText } from '../../protocol/injected.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { SearchHit } from '../../protocol/recall.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipMiddle } from '../../protocol/text.ts';
import { type Context, newId, transactAfterReply } from '../context.ts';
import type { Row } from '../db/tables.ts';
import { SCOPE_ORDER, type View, viewFor } from '../memory/scopes.ts';
import { corpusOf, findCandidates, type Found } from './candidates.ts';
import { prepareQuery, type Query } from './query.ts';
import { rank, type Ranked } from './rank.ts';
import { logRecall } from './recall-log.ts';
import { bestPassage } from './snippet.ts';

const SNIPPET_BYTES = 400;

export interface Match extends Ranked<Found> {
  memory: Row<'memories'>;
}

export interface Outcome {
  /** What was searched for, fit to be logged. */
  words: string;
  query: Query;
  matches: Match[];
}

export async function findMatches(
  context: Context,
  text: string,
  view: View,
  limit: number,
  tags: string[] = [],
): Promise<Outcome> {
  const masked = maskSecrets(withoutInjectedText(clipMiddle(text, LIMITS.eventChars)));
  const words = clipMiddle(masked, LIMITS.promptChars).replaceAll('\0', ' ').toWellFormed();
  const query = await prepareQuery(words, await corpusOf(context.db));
  const candidates = await findCandidates(context, query, view, tags, limit);
  const ranked = bestPerMemory(rank(query, view.everyScope ? candidates : withoutOverridden(candidates))).slice(
    0,
    limit,
  );
  const ids = ranked.map(({ candidate }) => candidate.memory_id);
  const rows =
    ids.length > 0 ? await context.db.selectFrom('memories').selectAll().where('id', 'in', ids).execute() : [];
  const matches = ranked.flatMap((match) => {
    const memory = rows.find(({ id, deleted_at }) => id === match.candidate.memory_id && !deleted_at);
    return memory ? [{ ...match, memory }] : [];
  });
  return { words, query, matches };
}

export function toHit(query: Query, { memory, candidate, score }: Match, snippetBytes: number): SearchHit {
  const { id, uri, title, scope, updated_at } = memory;
  const snippet = bestPassage(query, memory.text.slice(candidate.start, candidate.end), snippetBytes);
  return { id, uri, title, snippet, score: Number(score.toFixed(3)), scope, updated_at };
}

export async function search(context: Context, request: RouteRequest<'search'>): Promise<RouteOutput<'search'>> {
  const view = await viewFor(context, request);
  const { words, query, matches } = await findMatches(context, request.query, view, request.limit, request.tags);
  const results = matches.map((match) => toHit(query, match, SNIPPET_BYTES));
  const id = newId();
  transactAfterReply(context, (writing) =>
    logRecall(writing, { id, phase: 'search', prompt: words, repo: view.repo }, results),
  );
  return { query_id: id, results };
}

function bestPerMemory(ranked: Ranked<Found>[]): Ranked<Found>[] {
  const seen = new Set<string>();
  return ranked.filter(({ candidate }) => !seen.has(candidate.memory_id) && seen.add(candidate.memory_id));
}

/** A URI in a narrower scope stands in for the same URI in a wider one, as it does for `get`. */
function withoutOverridden(candidates: Found[]): Found[] {
  const narrowest = new Map<string, number>();
  for (const { uri, scope } of candidates)
    narrowest.set(uri, Math.min(narrowest.get(uri) ?? Infinity, SCOPE_ORDER[scope]));
  return candidates.filter(({ uri, scope }) => SCOPE_ORDER[scope] === narrowest.get(uri));
}
