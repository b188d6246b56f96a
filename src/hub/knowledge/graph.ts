// The part of the entity graph that the console draws.
import { sql } from 'kysely';
import type { Graph } from '../../protocol/console-routes.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { groupBy } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import { extractPendingEntities } from '../memory/index/entities.ts';
import { viewFor } from '../memory/scopes.ts';
import { keyOf } from '../text/entities/mentions.ts';
import { commonest, mentionsInView } from './entities.ts';

/** Edges come from the newest mentions alone. */
const MAX_MENTIONS = 10_000;
const EDGES_PER_NODE = 3;

export async function getGraph(actor: Actor, request: RouteRequest<'getGraph'>): Promise<Graph> {
  const { db } = actor;
  await extractPendingEntities(db);
  let mentions = mentionsInView(db, await viewFor(actor, request));
  if (request.name) {
    const beside = db.selectFrom('mentions').select('passage_id').where('key', '=', keyOf(request.name));
    mentions = mentions.where('passage_id', 'in', beside);
  }
  const top = await mentions
    .select(['key', sql<number>`count(distinct memory_id)`.as('memories')])
    .groupBy('key')
    .orderBy('memories', 'desc')
    .orderBy('key')
    .limit(request.limit)
    .execute();
  const rows = await mentions
    .select(['passage_id', 'key', 'name', 'type'])
    .where('key', 'in', ['', ...top.map(({ key }) => key)])
    .orderBy('passage_id', 'desc')
    .limit(MAX_MENTIONS)
    .execute();

  const spellings = groupBy(rows, ({ key }) => key);
  const nodes = new Map<string, Graph['nodes'][number]>();
  for (const { key, memories } of top) {
    const usual = commonest(spellings.get(key) ?? [], ({ name, type }) => `${type} ${name}`);
    if (usual) nodes.set(key, { name: usual.name, type: usual.type, memories: Number(memories) });
  }
  const pairs = [...groupBy(rows, ({ passage_id }) => passage_id).values()].flatMap((together) => {
    const names = together.map(({ key }) => nodes.get(key)!.name).toSorted();
    return names.flatMap((from, index) => names.slice(index + 1).map((to) => ({ from, to })));
  });
  const edges = [...groupBy(pairs, ({ from, to }) => `${from}\n${to}`).values()]
    .map((same) => ({ ...same[0]!, passages: same.length }))
    .sort((a, b) => b.passages - a.passages);
  return { nodes: [...nodes.values()], edges: strongestOfEach(edges) };
}

/** Keeps the strongest edges of each node, since all of them together would be unreadable. */
function strongestOfEach(strongestFirst: Graph['edges']): Graph['edges'] {
  const seen = new Map<string, number>();
  const rankAt = (name: string): number => seen.set(name, (seen.get(name) ?? 0) + 1).get(name)!;
  return strongestFirst.filter(({ from, to }) => Math.min(rankAt(from), rankAt(to)) <= EDGES_PER_NODE);
}
