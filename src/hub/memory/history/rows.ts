import { type Expression, expressionBuilder, type SelectQueryBuilder, type SqlBool } from 'kysely';
import { v5 as idFrom } from 'uuid';
import { MemhubError } from '../../../protocol/errors.ts';
import { type PastSession, SESSION_SCHEME } from '../../../protocol/history.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Db, Row, Tables } from '../../db/tables.ts';
import type { Location } from '../repos.ts';
import { passageId } from './passages.ts';

const MIN_PREFIX = 4;

export type SessionRow = Row<'past_sessions'>;

/** The same in every copy of the store, so that a purge's tombstone keeps a forgotten session out. */
export function idOfSession(owner: string, { agent, session_id }: Pick<SessionRow, 'agent' | 'session_id'>): string {
  return idFrom(JSON.stringify([owner, agent, session_id]), idFrom.URL);
}

export function ownSessions({ db, user }: Actor): SelectQueryBuilder<Tables, 'past_sessions', object> {
  return db.selectFrom('past_sessions').where('owner_id', '=', user.id);
}

/** Unlike a memory, a session is not seen from the projects within its own, and none is global. */
export function isOfProject({ repos, until = {} }: Location): Expression<SqlBool> {
  const { and, eb } = expressionBuilder<Tables, 'past_sessions'>();
  return and([
    eb('repo', 'in', repos.length > 0 ? repos : ['']),
    ...Object.entries(until).map(([repo, time]) => eb('repo', '!=', repo).or('created_at', '<=', time)),
  ]);
}

export function passagesIn(db: Db, session: number): SelectQueryBuilder<Tables, 'past_passages', object> {
  return db
    .selectFrom('past_passages')
    .where('past_passages.id', '>=', passageId(session, 0))
    .where('past_passages.id', '<', passageId(session + 1, 0));
}

export async function findSession(actor: Actor, ref: { session_id: string; agent?: string }): Promise<SessionRow> {
  const wanted = ref.session_id.replace(SESSION_SCHEME, '');
  const own = ownSessions(actor)
    .selectAll()
    .$if(Boolean(ref.agent), (query) => query.where('agent', '=', ref.agent!));
  let found = await own.where('session_id', '=', wanted).execute();
  if (found.length === 0 && wanted.length >= MIN_PREFIX)
    found = await own.where('session_id', '>', wanted).where('session_id', '<', `${wanted}\uffff`).limit(2).execute();
  if (found.length === 1) return found[0]!;
  if (found.length === 0)
    throw new MemhubError('not_found', `No past session has the id ${wanted}.`, '`memhub history --all` lists them.');
  throw new MemhubError('invalid_input', `Several past sessions match ${wanted}.`, 'Give the whole id, or its agent.');
}

export function toPastSession(row: SessionRow): PastSession {
  const { session_id, agent, title, repo, branch, cwd, resume, created_at, ended_at, turns, learnt_turns } = row;
  return {
    session_id,
    agent,
    title,
    repo: repo || null,
    branch: branch || null,
    cwd,
    resume,
    started_at: created_at,
    ended_at,
    turns,
    learnt_turns,
  };
}
