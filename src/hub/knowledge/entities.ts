// Reads the entity graph. Each relation names the memory that it comes from.
import { type SelectQueryBuilder, sql } from 'kysely';
import type { Entity, EntityType, Relation } from '../../protocol/knowledge.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { oneLine } from '../../protocol/text.ts';
import { atMostEach, groupBy } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Db, Tables } from '../db/tables.ts';
import { extractPendingEntities } from '../memory/index/entities.ts';
import { labelOf } from '../memory/rows.ts';
import { isVisible, type View, viewFor } from '../memory/scopes.ts';
import { type Candidate, loadCandidates, passageText } from '../recall/candidates.ts';
import { retrieve } from '../recall/pipeline.ts';
import { toHit } from '../recall/render.ts';
import { keyOf } from '../text/entities/mentions.ts';

const MAX_PASSAGES = 500;
const SEARCHED = { first: 100, most: 6400 };
const SNIPPET_BYTES = 240;
const RELATED = 8;

interface Neighbour {
  key: string;
  name: string;
  type: EntityType;
  memory_id: string;
}

export function mentionsInView(db: Db, view: View): SelectQueryBuilder<Tables, 'mentions' | 'passages', object> {
  return db
    .selectFrom('mentions')
    .innerJoin('passages', 'passages.id', 'mentions.passage_id')
    .where(isVisible(view, 'passages'));
}

export async function getEntity(actor: Actor, request: RouteRequest<'getEntity'>): Promise<Entity> {
  const { db } = actor;
  const view = await viewFor(actor, request);
  await extractPendingEntities(db);
  const key = keyOf(request.name);
  const mentions = await mentionsInView(db, view)
    .select(['passage_id', 'memory_id', 'name', 'type'])
    .where('key', '=', key)
    .orderBy('passage_id', 'desc')
    .execute();
  const holders = [...(await searchForName(actor, view, key)), ...mentions];
  const each = holders.filter(atMostEach(1, ({ memory_id }) => memory_id));
  const shown = await loadCandidates(
    actor,
    key,
    each.slice(request.offset, request.offset + request.limit).map(({ passage_id }) => passage_id),
  );
  const neighbours = await neighboursIn(
    db,
    view,
    key,
    holders.slice(0, MAX_PASSAGES).map(({ passage_id }) => passage_id),
  );
  const usual = commonest(mentions, ({ name, type }) => `${type} ${name}`);
  const name = usual?.name ?? request.name;
  return {
    name,
    type: usual?.type ?? (each.length > 0 ? 'term' : null),
    total: each.length,
    memories: shown.map((candidate) => ({
      ...labelOf(candidate.memory),
      snippet: oneLine(toHit(candidate, SNIPPET_BYTES).snippet),
    })),
    related: neighbours.map((rows) => ({ name: rows[0]!.name, type: rows[0]!.type, memories: rows.length })),
    relations: await relationsOf(db, view, { key, name }, neighbours, request.limit),
  };
}

export async function listRelations(
  actor: Actor,
  request: RouteRequest<'listRelations'>,
): Promise<RouteOutput<'listRelations'>> {
  const { name, relations } = await getEntity(actor, { ...request, offset: 0 });
  return { name, relations };
}

/** Extraction skips lower-case names and ordinary words, so the search index is asked too, until its results run dry. */
export async function searchForName(
  actor: Actor,
  view: View,
  key: string,
): Promise<{ passage_id: number; memory_id: string }[]> {
  for (let limit = SEARCHED.first; ; limit *= 4) {
    const found = await retrieve(actor, { text: key, view, limit });
    const holders = found.filter((candidate) => containsName(candidate, key));
    if (limit >= SEARCHED.most || found.indexOf(holders.at(-1)!) < limit / 2)
      return holders.map(({ passage }) => ({ passage_id: passage.id, memory_id: passage.memory_id }));
  }
}

function containsName(candidate: Candidate, key: string): boolean {
  const escaped = key.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return new RegExp(`(?<!\\w(?=\\w))${escaped}(?:e?s)?(?!(?<=\\w)\\w)`).test(
    keyOf(`${candidate.memory.title}\n${passageText(candidate)}`),
  );
}

export function commonest<Item>(items: Item[], by: (item: Item) => string): Item | undefined {
  return [...groupBy(items, by).values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

/** The entities that occur with it most, with one row for each memory. One that occurs everywhere ranks lower. */
async function neighboursIn(db: Db, view: View, key: string, passageIds: number[]): Promise<Neighbour[][]> {
  const rows = await mentionsInView(db, view)
    .select(['key', 'name', 'type', 'memory_id'])
    .where('passage_id', 'in', [-1, ...passageIds])
    .where('key', '!=', key)
    .execute();
  const likeliest = [...groupBy(rows, (row) => row.key).values()]
    .sort((a, b) => b.length - a.length)
    .slice(0, 5 * RELATED);
  const totals = await mentionsInView(db, view)
    .select(['key', sql<number>`count(*)`.as('passages')])
    .where('key', 'in', ['', ...likeliest.map(([first]) => first!.key)])
    .groupBy('key')
    .execute();
  const closeness = (shared: Neighbour[]): number =>
    shared.length / Math.sqrt(Number(totals.find((total) => total.key === shared[0]!.key)?.passages ?? 1) + 3);
  return likeliest
    .sort((a, b) => closeness(b) - closeness(a))
    .slice(0, RELATED)
    .map((shared) => shared.filter(atMostEach(1, ({ memory_id }) => memory_id)));
}

/** The typed links; then, for a neighbour that has none, a `mentioned_with` relation. */
async function relationsOf(
  db: Db,
  view: View,
  { key, name }: Pick<Neighbour, 'key' | 'name'>,
  neighbours: Neighbour[][],
  limit: number,
): Promise<Relation[]> {
  const typed = await db
    .selectFrom('relations')
    .innerJoin('passages', 'passages.id', 'relations.passage_id')
    .innerJoin('memories', 'memories.id', 'passages.memory_id')
    .innerJoin('mentions as source', (join) =>
      join.onRef('source.passage_id', '=', 'passages.id').onRef('source.key', '=', 'from_key'),
    )
    .innerJoin('mentions as target', (join) =>
      join.onRef('target.passage_id', '=', 'passages.id').onRef('target.key', '=', 'to_key'),
    )
    .select([
      'source.name as from',
      'relations.type',
      'target.name as to',
      'uri',
      'passages.memory_id',
      'evidence',
      'relations.mode',
    ])
    .where((where) => where.or({ from_key: key, to_key: key }))
    .where(isVisible(view, 'passages'))
    .orderBy('passages.id', 'desc')
    .limit(limit)
    .execute();
  const linked = new Set(typed.flatMap(({ from, to }) => [keyOf(from), keyOf(to)]));
  const beside = neighbours.map(([first]) => first!).filter((neighbour) => !linked.has(neighbour.key));
  const uris = await db
    .selectFrom('memories')
    .select(['id', 'uri'])
    .where('id', 'in', ['', ...beside.map(({ memory_id }) => memory_id)])
    .execute();
  const together = beside.flatMap(({ name: to, memory_id }) =>
    uris
      .filter(({ id }) => id === memory_id)
      .map(({ uri }): Relation => ({ from: name, type: 'mentioned_with', to, uri, memory_id, mode: 'rule' })),
  );
  return [
    ...typed.map(({ evidence, ...relation }) => ({ ...relation, evidence: evidence || undefined })),
    ...together,
  ].slice(0, limit);
}
