import { isDeepStrictEqual } from 'node:util';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { SYNC_BATCH, type SyncRevision, tally } from '../../protocol/sync.ts';
import { requireKb } from '../accounts/access.ts';
import { type Actor, transact } from '../accounts/actor.ts';
import type { Content, Db, Row } from '../db/tables.ts';
import { toRevision } from '../memory/rows.ts';
import { findRow } from './ids.ts';
import { latestIdentities } from '../memory/repo-links.ts';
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

type Reply = RouteOutput<'readSyncStates'>;

const VERSIONS_AT_ONCE = 10;

/**
 * Stores each memory's tallies before returning them, even for a reader. That changes no memory, but lets a later sync
 * tell a memory that was restored here from one whose deletion has not arrived yet.
 */
export function readSyncStates(actor: Actor, request: RouteRequest<'readSyncStates'>): Promise<Reply> {
  return transact(actor, async (tx) => {
    const { db } = tx;
    const kb = (await requireKb(tx, request.kb)).id;
    const latestOf = await latestIdentities(tx);
    const states: Reply['states'] = [];
    let bytes = 0;
    for (const [index, id] of request.ids.entries()) {
      const row = await findRow(db, kb, id);
      if (!row) continue;
      const [recorded = {}] = await recordedTallies(db, [row]);
      const marks = marksOf(row);
      const tallies = row.purged_at ? {} : tally(marks, recorded);
      if (!request.dry_run && !isDeepStrictEqual(tallies, recorded)) await recordTallies(db, row, tallies);

      const { created_at } = row;
      const revisions: SyncRevision[] = [];
      const place = { uri: cleanUri(row.uri), ...placementOf(row), repo: latestOf(row.repo), ...pinOf(row) };
      const purged = row.purged_at !== null;
      states.push({ id, hash: hashOf(row, tallies), ...place, created_at, purged, ...marks, tallies, revisions });
      let after_version = index === 0 ? request.after_version : 0;
      for await (const content of versionsOf(db, row, after_version)) {
        if (bytes > SYNC_BATCH.bytes) return { states, next: { ids: request.ids.slice(index), after_version } };
        revisions.push(toRevision(cleanRevision(toRevision(content))));
        bytes += Buffer.byteLength(content.text);
        after_version = content.version;
      }
    }
    return { states, next: null };
  });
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
