import { sum } from 'es-toolkit';
import type { Place } from '../../../protocol/fields.ts';
import { HISTORY_LIMITS, type HistorySummary, type SessionText } from '../../../protocol/history.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import type { Actor } from '../../accounts/actor.ts';
import { countRows } from '../../db/paging.ts';
import { locate } from '../repos.ts';
import type { PastPassage } from './passages.ts';
import { findSession, isOfProject, ownSessions, passagesIn, toPastSession } from './rows.ts';

const PAGE = 200;

export async function readPastSession(actor: Actor, request: RouteRequest<'readPastSession'>): Promise<SessionText> {
  const { db } = actor;
  const session = await findSession(actor, request);
  const page = passagesIn(db, session.number)
    .selectAll()
    .where('turn', '>=', request.from_turn)
    .orderBy('id')
    .limit(PAGE);
  const entries: SessionText['entries'] = [];
  let [chars, next_turn] = [0, null as number | null];
  for (let after: number | undefined = 0; after !== undefined && next_turn === null;) {
    const passages: PastPassage[] = await page.where('id', '>', after).execute();
    for (const { turn, at, kind, text } of passages) {
      const last = entries.at(-1);
      if (last?.turn !== turn && chars >= request.max_chars) next_turn ??= turn;
      if (next_turn !== null) break;
      if (last?.turn === turn && last.kind === kind && kind !== 'fixed') last.text += text;
      else entries.push({ turn, at, kind, text });
      chars += text.length;
    }
    after = passages.at(-1)?.id;
  }
  return {
    ...toPastSession(session),
    entries,
    files: await filesOf(actor, session.number, HISTORY_LIMITS.files),
    next_turn,
  };
}

/** The edited ones first. */
export async function filesOf({ db }: Actor, session: number, limit: number): Promise<SessionText['files']> {
  const files = db.selectFrom('past_files').select(['path', 'edited']).where('session', '=', session);
  const rows = await files.orderBy('edited', 'desc').orderBy('path').limit(limit).execute();
  return rows.map(({ path, edited }) => ({ path, edited: edited === 1 }));
}

export async function summariseHistory(actor: Actor, place: Place): Promise<HistorySummary> {
  const location = await locate(actor, place);
  const groups = await ownSessions(actor)
    .select(({ fn }) => ['agent', 'repo', fn.countAll().as('count'), fn.min('created_at').as('since')])
    .groupBy(['agent', 'repo'])
    .orderBy('since')
    .execute();
  const agents = new Map<string, number>();
  for (const { agent, count } of groups) agents.set(agent, (agents.get(agent) ?? 0) + Number(count));
  const repos = new Set(groups.map(({ repo }) => repo));
  return {
    sessions: sum([...agents.values()]),
    sessions_here: await countRows(ownSessions(actor).where(isOfProject(location))),
    projects: repos.size,
    repos: [...repos].filter(Boolean).sort(),
    agents: Object.fromEntries(agents),
    since: groups[0]?.since ?? null,
  };
}
