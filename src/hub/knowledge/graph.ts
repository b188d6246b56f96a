// The part of the entity graph that the console draws.
import { uniqBy } from 'es-toolkit';
import { sql } from 'kysely';
import type { Graph } from '../../protocol/console-routes.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { groupBy } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import { extractPendingEntities } from '../memory/index/entities.ts';
import { viewFor } from '../memory/scopes.ts';
import { keyOf } from '../text/entities/mentions.ts';
import { commonest, mentionsInView, searchForName } from './entities.ts';

/** Edges come from the newest mentions alone. */
const MAX_MENTIONS = 10_000;
const EDGES_PER_NODE = 3;

export async function getGraph(actor: Actor, request: RouteRequest<'getGraph'>): Promise<Graph> {
  const { db } = actor;
  await extractPendingEntities(db);
  const view = await viewFor(actor, request);
  const centre = request.name && { key: keyOf(request.name), name: request.name, type: 'term' as const };
  let mentions = mentionsInView(db, view);
  let holders: { passage_id: number; memory_id: string }[] = [];
  if (centre) {
    const extracted = await mentions.select(['passage_id', 'memory_id']).where('key', '=', centre.key).execute();
    holders = uniqBy([...(await searchForName(actor, view, centre.key)), ...extracted], ({ passage_id }) => passage_id);
    mentions = mentions.where('passage_id', 'in', [
      -1,
      ...holders.slice(0, MAX_MENTIONS).map((each) => each.passage_id),
    ]);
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
  // It may be a plain word, which is extracted from some of the passages that hold it, or from none.
  if (centre && holders.length > 0) {
    const { name, type } = nodes.get(centre.key) ?? centre;
    nodes.set(centre.key, { name, type, memories: new Set(holders.map(({ memory_id }) => memory_id)).size });
  }
  const pairs = [...groupBy(rows, ({ passage_id }) => passage_id).values()].flatMap((together) => {
    const keys = new Set([...together, ...(centre ? [centre] : [])].map(({ key }) => key));
    const names = [...keys].map((key) => nodes.get(key)!.name).toSorted();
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
