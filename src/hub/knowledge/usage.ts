// Summaries of a user's recall log.
import { sumBy } from 'es-toolkit';
import { sql } from 'kysely';
import type { Usage } from '../../protocol/insights.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { groupBy } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import { countRows } from '../db/paging.ts';
import { WAS_INJECTED } from '../db/tables.ts';
import { loggedKbs } from '../recall/corrections/read.ts';
import { isLogged } from '../recall/log.ts';

const TOP_MEMORIES = 8;
const MINUTE_MS = 60_000;

/** By the hour, so that a client can add up days in its own time zone. */
export async function summariseRecalls(
  actor: Actor,
  { utc_offset, ...filter }: RouteRequest<'summariseRecalls'>,
): Promise<RouteOutput<'summariseRecalls'>> {
  const kbs = await loggedKbs(actor);
  const prompts = actor.db
    .selectFrom('recalls')
    .leftJoin('recall_hits', (join) => join.onRef('recall_id', '=', 'recalls.id').on('detail', 'like', WAS_INJECTED))
    .where(isLogged(actor, kbs, filter));

  // In India an hour starts at half past one of UTC's, so each of those is counted in two parts.
  const minute = (60 - (utc_offset % 60)) % 60;
  const parts = await prompts
    .select([
      sql<string>`substr(recalls.created_at, 1, 13)`.as('hour'),
      sql<boolean>`substr(recalls.created_at, 15, 2) < ${String(minute).padStart(2, '0')}`.as('is_early'),
      'agent',
      sql<number>`count(distinct recalls.id)`.as('prompts'),
      sql<number>`count(distinct recall_id)`.as('recalled'),
      sql<number>`count(distinct case when used_at is not null then recall_id end)`.as('used'),
    ])
    .groupBy(['hour', 'is_early', 'agent'])
    .orderBy('hour')
    .orderBy('is_early', 'desc')
    .execute();
  const startOf = ({ hour, is_early }: (typeof parts)[number]): string =>
    new Date(Date.parse(`${hour}:00Z`) + (is_early ? minute - 60 : minute) * MINUTE_MS).toISOString();
  const top = await prompts
    .innerJoin('memories', 'memories.id', 'memory_id')
    .where('kb_id', 'in', kbs)
    .select(({ fn }) => ['memories.id', 'uri', 'title', fn.countAll().as('shown'), fn.count('used_at').as('used')])
    .groupBy('memories.id')
    .orderBy('shown', 'desc')
    .orderBy('memories.id')
    .limit(TOP_MEMORIES)
    .execute();
  return {
    by_hour: [...groupBy(parts, (part) => `${startOf(part)} ${part.agent}`).values()].map((same) => ({
      hour: startOf(same[0]!).replace('.000', ''),
      agent: same[0]!.agent,
      prompts: sumBy(same, (part) => Number(part.prompts)),
      recalled: sumBy(same, (part) => Number(part.recalled)),
      used: sumBy(same, (part) => Number(part.used)),
    })),
    top_memories: top.map(({ shown, used, ...memory }) => ({ ...memory, shown: Number(shown), used: Number(used) })),
  };
}

/** As far back as the recall log goes. */
export async function listAgents({ db, user }: Actor): Promise<RouteOutput<'listAgents'>> {
  const [asked, started] = (['recalls', 'session_starts'] as const).map((table) =>
    db
      .selectFrom(table)
      .select(['agent', 'created_at', sql.lit(Number(table === 'recalls')).as('prompts')])
      .where('owner_id', '=', user.id),
  );
  const rows = await db
    .selectFrom(asked!.unionAll(started!).as('seen'))
    .select(({ fn }) => ['agent', fn.sum('prompts').as('prompts'), fn.max('created_at').as('last_seen_at')])
    .where('agent', '!=', '')
    .groupBy('agent')
    .orderBy('last_seen_at', 'desc')
    .execute();
  const items = rows.map(({ agent, prompts, last_seen_at }) => ({
    name: agent!,
    prompts: Number(prompts),
    last_seen_at,
  }));
  return { items, next_cursor: null };
}

export async function usageIn({ db, user }: Actor, since: string, until: string): Promise<Usage> {
  const asked = db
    .selectFrom('recalls')
    .where('owner_id', '=', user.id)
    .where('created_at', '>=', since)
    .where('created_at', '<', until);
  const prompts = asked.where('phase', '=', 'prompt');
  const injected = db.selectFrom('recall_hits').select('recall_id').where('detail', 'like', WAS_INJECTED);
  return {
    prompts: await countRows(prompts),
    prompts_with_recall: await countRows(prompts.where('id', 'in', injected)),
    searches: await countRows(asked.where('phase', 'in', ['search', 'query'])),
    opened: await countRows(
      asked.innerJoin('recall_hits', 'recall_hits.recall_id', 'recalls.id').where('used_at', 'is not', null),
    ),
    unanswered: await countRows(asked.where('gap', 'is not', null)),
  };
}
