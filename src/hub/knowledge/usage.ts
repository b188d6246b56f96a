// Summaries of a user's recall log.
import { sql } from 'kysely';
import type { Usage } from '../../protocol/insights.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { readableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { countRows } from '../db/paging.ts';
import { WAS_INJECTED } from '../db/tables.ts';

const TOP_MEMORIES = 8;

/** By the hour, so that a client can add up days in its own time zone. */
export async function summariseRecalls(
  actor: Actor,
  { since, agent }: RouteRequest<'summariseRecalls'>,
): Promise<RouteOutput<'summariseRecalls'>> {
  let prompts = actor.db
    .selectFrom('recalls')
    .leftJoin('recall_hits', (join) => join.onRef('recall_id', '=', 'recalls.id').on('detail', 'like', WAS_INJECTED))
    .where('recalls.owner_id', '=', actor.user.id)
    .where('phase', '=', 'prompt');
  if (since) prompts = prompts.where('recalls.created_at', '>=', new Date(since).toISOString());
  if (agent) prompts = prompts.where('agent', '=', agent);

  const hours = await prompts
    .select([
      sql<string>`substr(recalls.created_at, 1, 13)`.as('hour'),
      'agent',
      sql<number>`count(distinct recalls.id)`.as('prompts'),
      sql<number>`count(distinct recall_id)`.as('recalled'),
      sql<number>`count(distinct case when used_at is not null then recall_id end)`.as('used'),
    ])
    .groupBy(['hour', 'agent'])
    .orderBy('hour')
    .execute();
  const top = await prompts
    .innerJoin('memories', 'memories.id', 'memory_id')
    .where('kb_id', 'in', await readableKbs(actor))
    .select(({ fn }) => ['memories.id', 'uri', 'title', fn.countAll().as('shown'), fn.count('used_at').as('used')])
    .groupBy('memories.id')
    .orderBy('shown', 'desc')
    .orderBy('memories.id')
    .limit(TOP_MEMORIES)
    .execute();
  return {
    by_hour: hours.map((row) => ({
      hour: `${row.hour}:00:00Z`,
      agent: row.agent,
      prompts: Number(row.prompts),
      recalled: Number(row.recalled),
      used: Number(row.used),
    })),
    top_memories: top.map(({ shown, used, ...memory }) => ({ ...memory, shown: Number(shown), used: Number(used) })),
  };
}

/** As far back as the recall log goes. */
export async function listAgents({ db, user }: Actor): Promise<RouteOutput<'listAgents'>> {
  const rows = await db
    .selectFrom('recalls')
    .select(({ fn }) => ['agent', fn.countAll().as('prompts'), fn.max('created_at').as('last_seen_at')])
    .where('owner_id', '=', user.id)
    .where('agent', 'is not', null)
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
