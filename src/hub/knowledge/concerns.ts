// The memories that wait for the user's judgement. Each query starts from a small table or a range of an index.
import { uniqBy } from 'es-toolkit';
import { type Expression, sql, type SqlBool } from 'kysely';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import type { Concern, Excerpt } from '../../protocol/tending.ts';
import { clipBytes } from '../../protocol/text.ts';
import { CONFLICT_SCHEME, contestedUri } from '../../protocol/uris.ts';
import { type Kb, reachableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Row } from '../db/tables.ts';
import { isUnder } from '../memory/read.ts';
import { toMemory } from '../memory/rows.ts';
import { isStale } from '../memory/stale/stale-names.ts';

const TEXT_BYTES = 6000;

type Memory = Row<'memories'>;
type Found = { kind: Concern['kind']; memory: Memory; other?: Memory };

interface Reach {
  readable: string[];
  writable: string[];
  limit: number;
}

export async function listConcerns(
  actor: Actor,
  { about, limit }: RouteRequest<'listConcerns'>,
): Promise<RouteOutput<'listConcerns'>> {
  const kbs = await reachableKbs(actor);
  const idsOf = (some: Kb[]): string[] => ['', ...some.map(({ id }) => id)];
  const reach = {
    readable: idsOf(kbs),
    writable: idsOf(kbs.filter(({ role }) => role !== 'reader')),
    limit: limit + 1,
  };
  const found =
    about === 'stale'
      ? await staleNotes(actor, reach)
      : [...(await conflictCopies(actor, reach)), ...(await linkedNotes(actor, reach))];

  function excerptOf(row: Memory): Excerpt {
    const text = clipBytes(row.text, TEXT_BYTES);
    const is_shared = kbs.find(({ id }) => id === row.kb_id)!.visibility !== 'private';
    return {
      ...toMemory(row),
      text,
      is_cut: text !== row.text,
      is_shared,
      can_write: reach.writable.includes(row.kb_id),
    };
  }
  return {
    items: found
      .slice(0, limit)
      .map(({ kind, memory, other }) => ({ kind, memory: excerptOf(memory), other: other && excerptOf(other) })),
    has_more: found.length > limit,
  };
}

/** As an expression, which no index serves, so that no planner reads a whole knowledge base. */
function isCurrentIn(kbs: string[], table = 'memories'): Expression<SqlBool> {
  const row = sql.table(table);
  return sql`(${row}.kb_id || '' in (${sql.join(kbs)}) and ${row}.deleted_at is null and ${row}.superseded_by is null)`;
}

const NOT_KEPT = sql<SqlBool>`tags not like '%"kept:________T_________Z"%'`;

async function staleNotes(actor: Actor, { writable, limit }: Reach): Promise<Found[]> {
  const rows = await actor.db
    .selectFrom('memories')
    .selectAll()
    .where(isStale(actor))
    .where(isCurrentIn(writable))
    .where(NOT_KEPT)
    .orderBy('use_count', 'desc')
    .orderBy('id')
    .limit(limit)
    .execute();
  return rows.map((memory) => ({ kind: 'stale', memory }));
}

async function conflictCopies({ db, user }: Actor, { readable, writable, limit }: Reach): Promise<Found[]> {
  const memories = db.selectFrom('memories').selectAll();
  const copies = await memories
    .where(isUnder(CONFLICT_SCHEME))
    .where(isCurrentIn(writable))
    .where(NOT_KEPT)
    .orderBy(sql`owner_id = ${user.id}`, 'desc')
    .orderBy('uri')
    .limit(limit)
    .execute();
  const found: Found[] = [];
  for (const memory of copies) {
    const { repo, branch, kb_id } = memory;
    const holders = await memories
      .where((where) => where.and({ uri: contestedUri(memory.uri), repo, branch }))
      .where(isCurrentIn(readable))
      .execute();
    found.push({ kind: 'sync_conflict', memory, other: holders.find((each) => each.kb_id === kb_id) ?? holders[0] });
  }
  return found;
}

/** Pairs with a note of the user's. A project's exception to a general rule is no conflict, so it is left out. */
async function linkedNotes({ db, user }: Actor, { readable, writable, limit }: Reach): Promise<Found[]> {
  const needsUser = sql<SqlBool>`exists (
    select 1 from memories as older, memories as newer
    where older.id = older_id and newer.id = newer_id
      and ${user.id} in (older.owner_id, newer.owner_id)
      and ${isCurrentIn(writable, 'older')} and ${isCurrentIn(readable, 'newer')}
      and (older.repo = newer.repo and older.branch = newer.branch or newer.repo = '' and announced = 1)
  )`;
  const links = await db
    .selectFrom('note_links')
    .select(['older_id', 'newer_id', 'relation'])
    .where(needsUser)
    .orderBy('newer_passage', 'desc')
    .limit(limit)
    .execute();
  const ids = ['', ...links.flatMap(({ older_id, newer_id }) => [older_id, newer_id])];
  const rows = await db.selectFrom('memories').selectAll().where('id', 'in', ids).execute();
  const byId = new Map(rows.map((row) => [row.id, row]));
  return uniqBy(links, ({ older_id, newer_id }) => older_id + newer_id)
    .filter(({ older_id, newer_id }) => byId.has(older_id) && byId.has(newer_id))
    .map(({ older_id, newer_id, relation }) => ({
      kind: relation === 'repeats' ? 'duplicate' : 'contradiction',
      memory: byId.get(older_id)!,
      other: byId.get(newer_id),
    }));
}
