// Searches or lists the caller's past sessions.
import { type Expression, expressionBuilder, sql, type SqlBool } from 'kysely';
import type { SessionHit } from '../../../protocol/history.ts';
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import { clipBytes } from '../../../protocol/text.ts';
import type { Actor } from '../../accounts/actor.ts';
import { countRows } from '../../db/paging.ts';
import type { Db, Tables } from '../../db/tables.ts';
import { isOfProject, ownSessions, toPastSession } from '../../memory/history/rows.ts';
import { locate } from '../../memory/repos.ts';
import { isFileName } from '../../text/paths.ts';
import type { Meaning } from '../meaning/meaning.ts';
import { queryText } from '../pipeline.ts';
import { parseTerms } from '../query/terms.ts';
import { isEveryday } from '../../text/commonness.ts';
import { asOneLine, excerptOf } from './excerpt.ts';
import { type Sessions, sizesOf } from './in-view.ts';
import { endOf } from './last-session.ts';
import { rankSessions } from './models.ts';
import { type Period, periodIn, requirePeriod } from './periods.ts';
import { EFFORTS, gatherSessions } from './pool.ts';

const EXCERPT_BYTES = { found: 1600, listed: 400 };
/** Below this, a session that shares no word with the query is merely the least far. */
const MIN_PROBABILITY_BY_MEANING = 0.01;
const MAX_POOLED = 200;
/** What is left of "what did we work on yesterday?" */
const ABOUT_WORK =
  /\b(?:sessions?|happened|worked|working|discussed|talked)\b|[做干幹改聊]了?[些点點]?(?:什[么麼]|啥)|会话|會話/gi;

type Request = RouteRequest<'searchHistory'>;

export async function searchHistory(
  actor: Actor,
  request: Request,
  meaning: Meaning,
): Promise<RouteOutput<'searchHistory'>> {
  const { sessions, text, period } = await narrowed(await filtered(actor, request), request);
  const results = text
    ? await found(actor.db, sessions, text, request, meaning)
    : await latest(actor.db, sessions, request);
  return { results, sessions: await countRows(sessions), period };
}

async function filtered(actor: Actor, request: Request): Promise<Sessions> {
  const { all, agent, file, unlearnt } = request;
  let sessions = all ? ownSessions(actor) : ownSessions(actor).where(isOfProject(await locate(actor, request)));
  if (agent) sessions = sessions.where('agent', '=', agent.toLowerCase());
  if (file) sessions = sessions.where(hasTouched(file));
  return unlearnt ? sessions.whereRef('learnt_turns', '<', 'turns') : sessions;
}

/** By a day that the query names, or by the file that is all of it. `text` is empty if no words are left to match. */
async function narrowed(
  all: Sessions,
  { query, when, utc_offset }: Request,
): Promise<{ sessions: Sessions; text: string; period?: Period }> {
  const during = ({ since, until }: Period): Sessions =>
    all.where('ended_at', '>=', since).where('created_at', '<', until);
  const text = queryText(query).trim();
  if (when) {
    const period = await requirePeriod(when, utc_offset);
    return { sessions: during(period), text, period };
  }
  const { period, rest = '' } = (await periodIn(text, utc_offset)) ?? {};
  const hasSubject = parseTerms(rest.replace(ABOUT_WORK, ' ')).some(
    ({ term, kind }) => kind !== 'character' && !isEveryday(term),
  );
  // The date may be what the session was about, and not when it was.
  if (period && (!hasSubject || (await countRows(during(period))) > 0))
    return { sessions: during(period), text: hasSubject ? rest : '', period };
  const isTouchedFile = !/\s/.test(text) && isFileName(text) && (await countRows(all.where(hasTouched(text)))) > 0;
  return isTouchedFile ? { sessions: all.where(hasTouched(text)), text: '' } : { sessions: all, text };
}

/** The file itself, one in that folder, or one whose path ends so. */
function hasTouched(given: string): Expression<SqlBool> {
  const path = given
    .replaceAll('\\', '/')
    .replace(/^\.\/|\/$/g, '')
    .replace(/[!%_]/g, '!$&');
  const { exists, selectFrom } = expressionBuilder<Tables, 'past_sessions'>();
  const isNamed = sql<SqlBool>`lower('/' || path || '/') like lower(${`%/${path.replace(/^\//, '')}/%`}) escape '!'`;
  return exists(selectFrom('past_files').select('path').whereRef('session', '=', 'number').where(isNamed));
}

async function latest(db: Db, sessions: Sessions, { limit, offset }: Request): Promise<SessionHit[]> {
  const rows = await sessions
    .selectAll()
    .orderBy('ended_at', 'desc')
    .orderBy('number', 'desc')
    .limit(limit)
    .offset(offset)
    .execute();
  const hits: SessionHit[] = [];
  for (const row of rows) {
    const { turn = 0, text = '' } = (await endOf(db, row.number, 'concluded')) ?? {};
    hits.push({ ...toPastSession(row), excerpt: clipBytes(asOneLine(text), EXCERPT_BYTES.listed), turn });
  }
  return hits;
}

async function found(
  db: Db,
  sessions: Sessions,
  text: string,
  { limit, offset }: Request,
  source: Meaning,
): Promise<SessionHit[]> {
  const effort = {
    ...EFFORTS.search,
    sessions: Math.min(MAX_POOLED, Math.max(EFFORTS.search.sessions, offset + limit)),
  };
  const meaning = source.of(text, 'request');
  const { query, pool } = await gatherSessions(db, { text, sizes: await sizesOf(sessions), effort, meaning });
  const ranked = rankSessions(pool)
    .filter(({ features, probability }) => features.held > 0 || probability >= MIN_PROBABILITY_BY_MEANING)
    .slice(offset, offset + limit);
  const rows = await sessions
    .selectAll()
    .where('number', 'in', [0, ...ranked.map(({ number }) => number)])
    .execute();
  const hits: SessionHit[] = [];
  for (const { number, passages, probability } of ranked) {
    const row = rows.find((each) => each.number === number);
    const shown = await excerptOf(db, query, passages, EXCERPT_BYTES.found);
    if (row) hits.push({ ...toPastSession(row), ...shown, score: Number(probability.toFixed(3)) });
  }
  return hits;
}
