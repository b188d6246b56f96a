// Where each agent last started a session, and what its hook sent, so that a preview can ask just as the hook does.
import type { HookEvent } from '../../protocol/hook-events.ts';
import type { RouteOutput } from '../../protocol/routes.ts';
import { type Actor, newRow } from '../accounts/actor.ts';
import { currentMemories } from '../memory/read.ts';
import { viewFor } from '../memory/scopes.ts';

const MAX_PLACES = 500;

export async function recordStart(tx: Actor, event: HookEvent): Promise<void> {
  const { db, user } = tx;
  const { agent = '', repo = '', branch = '', aliases, parents, is_home, max_bytes, threshold } = event;
  const place = { owner_id: user.id, agent, repo, branch };
  const sent = JSON.stringify({ aliases, parents, is_home, max_bytes, threshold });
  await db
    .deleteFrom('session_starts')
    .where((where) => where.and(place))
    .execute();
  await db
    .insertInto('session_starts')
    .values({ ...newRow(tx), ...place, sent })
    .execute();
}

export async function listPlaces(actor: Actor): Promise<RouteOutput<'listPlaces'>> {
  const own = actor.db.selectFrom('session_starts').selectAll().where('owner_id', '=', actor.user.id);
  const starts = await own.orderBy('created_at', 'desc').limit(MAX_PLACES).execute();
  const branches = await currentMemories(actor.db, await viewFor(actor, { all: true }))
    .select(['repo', 'branch'])
    .where('branch', '!=', '')
    .groupBy(['repo', 'branch'])
    .orderBy(({ fn }) => fn.max('updated_at'), 'desc')
    .limit(MAX_PLACES)
    .execute();
  return {
    starts: starts.map(({ agent, repo, branch, sent }) => ({
      agent: agent || undefined,
      repo: repo || undefined,
      branch: branch || undefined,
      ...JSON.parse(sent),
    })),
    branches,
  };
}
