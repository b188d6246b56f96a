import { isDeepStrictEqual } from 'node:util';
import { takeWhile } from 'es-toolkit';
import { sql } from 'kysely';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { SYNC_BATCH, type SyncRevision, type SyncState, type Tallies, tally } from '../../protocol/sync.ts';
import { requireKb } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { transactOn } from '../db/locks.ts';
import type { Content, Db, Row } from '../db/tables.ts';
import { latestIdentities } from '../memory/repo-links.ts';
import { toRevision } from '../memory/rows.ts';
import { rowIdsOf } from './ids.ts';
import {
  cleanRevision,
  cleanUri,
  hashOf,
  marksOf,
  pinOf,
  placementOf,
  recordedTallies,
  recordTallies,
} from './state.ts';

type Request = RouteRequest<'readSyncStates'>;
type Reply = RouteOutput<'readSyncStates'>;

const VERSIONS_AT_ONCE = 10;

interface Found {
  /** Its place among the request's ids. */
  index: number;
  row: Row<'memories'>;
  people: Pick<SyncState, 'author' | 'editor'>;
  tallies: Tallies;
  areTalliesRecorded: boolean;
}

/**
 * Stores each memory's tallies before returning them, even for a reader. That changes no memory, but lets a later sync
 * tell a memory that was restored here from one whose deletion has not arrived yet.
 */
export async function readSyncStates(actor: Actor, request: Request): Promise<Reply> {
  const kb = (await requireKb(actor, request.kb)).id;
  const first = await findRows(actor.db, kb, request.ids);
  // A whole team reads each change at once, and only the first of them has anything to store.
  if (request.dry_run || first.found.every((each) => each.areTalliesRecorded)) return statesOf(actor, first, request);
  return transactOn(actor.db, [`kb ${kb}`], async (db) => {
    const tx = { ...actor, db };
    const again = await findRows(tx.db, kb, request.ids);
    for (const { row, tallies, areTalliesRecorded } of again.found)
      if (!areTalliesRecorded) await recordTallies(tx.db, row, tallies);
    return statesOf(tx, again, request);
  });
}

/** As many as fit in a reply. `rest` is the place of the first id that was left out. */
async function findRows(db: Db, kb: string, ids: string[]): Promise<{ found: Found[]; rest?: number }> {
  const inKb = db.selectFrom('memories').where('kb_id', '=', kb);
  const sized = await inKb
    .select(['id', sql<number>`length(text)`.as('length')])
    .where(
      'id',
      'in',
      ids.flatMap((id) => rowIdsOf(id, kb)),
    )
    .execute();
  const lengths = new Map(sized.map(({ id, length }) => [id, Number(length)]));
  const present = ids.flatMap((id, index) => {
    const rowId = rowIdsOf(id, kb).findLast((each) => lengths.has(each));
    return rowId ? { index, rowId } : [];
  });
  let bytes = 0;
  const fitting = takeWhile(present, ({ rowId }, at) => (bytes += lengths.get(rowId)!) <= SYNC_BATCH.bytes || at === 0);
  const rows = await inKb
    .selectAll()
    .select(({ selectFrom }) =>
      selectFrom('memory_versions')
        .select('memory_versions.owner_id')
        .whereRef('memory_id', '=', 'memories.id')
        .orderBy('memory_versions.version', 'desc')
        .limit(1)
        .as('editor_id'),
    )
    .where('id', 'in', ['', ...fitting.map(({ rowId }) => rowId)])
    .execute();
  const named = [...new Set(rows.flatMap(({ owner_id, editor_id }) => [owner_id, editor_id ?? owner_id]))];
  const users = await db
    .selectFrom('users')
    .select(['id', 'name'])
    .where('id', 'in', ['', ...named])
    .execute();
  const [people, recorded] = [new Map(users.map((user) => [user.id, user])), await recordedTallies(db, rows)];
  const places = new Map(fitting.map(({ rowId, index }) => [rowId, index]));
  const found = rows.map((row, at): Found => {
    const tallies = row.purged_at ? {} : tally(marksOf(row), recorded[at]!);
    return {
      index: places.get(row.id)!,
      row,
      people: { author: people.get(row.owner_id), editor: people.get(row.editor_id ?? '') },
      tallies,
      areTalliesRecorded: isDeepStrictEqual(tallies, recorded[at]),
    };
  });
  return { found: found.sort((a, b) => a.index - b.index), rest: present[fitting.length]?.index };
}

async function statesOf(
  actor: Actor,
  { found, rest }: { found: Found[]; rest?: number },
  request: Request,
): Promise<Reply> {
  const latestOf = await latestIdentities(actor);
  const states: Reply['states'] = [];
  let bytes = 0;
  for (const { index, row, people, tallies } of found) {
    const revisions: SyncRevision[] = [];
    const place = { uri: cleanUri(row.uri), ...placementOf(row), repo: latestOf(row.repo), ...pinOf(row) };
    const facts = { created_at: row.created_at, purged: row.purged_at !== null, ...people, ...marksOf(row) };
    states.push({ id: request.ids[index]!, hash: hashOf(row, tallies), ...place, ...facts, tallies, revisions });
    let after_version = index === 0 ? request.after_version : 0;
    for await (const content of versionsOf(actor.db, row, after_version)) {
      if (bytes > SYNC_BATCH.bytes) return { states, next: { ids: request.ids.slice(index), after_version } };
      revisions.push(toRevision(cleanRevision(toRevision(content))));
      bytes += Buffer.byteLength(content.text);
      after_version = content.version;
    }
  }
  return { states, next: rest === undefined ? null : { ids: request.ids.slice(rest), after_version: 0 } };
}

/** Oldest first, and a few at a time, since each may take 5 MB. */
async function* versionsOf(db: Db, row: Row<'memories'>, after: number): AsyncGenerator<Content> {
  if (row.purged_at) return;
  for (let last = after; last < row.version - 1;) {
    const earlier = await db
      .selectFrom('memory_versions')
      .selectAll()
      .where('memory_id', '=', row.id)
      .where('version', '>', last)
      .where('version', '<', row.version)
      .orderBy('version')
      .limit(VERSIONS_AT_ONCE)
      .execute();
    yield* earlier;
    last = earlier[VERSIONS_AT_ONCE - 1]?.version ?? row.version;
  }
  yield row;
}
