import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import type { Actor } from '../../accounts/actor.ts';
import { isOfProject, ownSessions, toPastSession } from '../../memory/history/rows.ts';
import { locate } from '../../memory/repos.ts';

export async function searchHistory(
  actor: Actor,
  request: RouteRequest<'searchHistory'>,
): Promise<RouteOutput<'searchHistory'>> {
  let sessions = request.all ? ownSessions(actor) : ownSessions(actor).where(isOfProject(await locate(actor, request)));
  if (request.unlearnt) sessions = sessions.whereRef('learnt_turns', '<', 'turns');
  const rows = await sessions
    .selectAll()
    .orderBy('ended_at', 'desc')
    .limit(request.limit)
    .offset(request.offset)
    .execute();
  return {
    results: rows.map((row) => ({ ...toPastSession(row), excerpt: row.title, turn: 0 })),
    sessions: rows.length,
  };
}
