// Takes memories out of a copy with no tombstone. What the user wrote, and the team's hub never got, becomes private.
import { v7 as newId } from 'uuid';
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import { conflictUri } from '../../../protocol/uris.ts';
import { fingerprint } from '../../../system/hash.ts';
import type { Database } from '../../db/database.ts';
import type { Row } from '../../db/tables.ts';
import { type MemoryTx, writeMemories, type Writer } from '../../memory/transaction.ts';
import { clockOf, positionOf } from '../changes.ts';
import { rowIdsOf } from '../ids.ts';
import { asKeeperOf } from './apply.ts';

/** Hooks wait for one batch. */
const DROPPED_AT_ONCE = 100;
const OF_A_MEMORY = [
  'memory_versions',
  'feedback',
  'reviews',
  'learnt_terms',
  'corrections',
  'recall_hits',
  'departures',
] as const;

export async function releaseTeamMemories(
  writer: Writer,
  { kb, ids, sent }: RouteRequest<'releaseTeamMemories'>,
): Promise<RouteOutput<'releaseTeamMemories'>> {
  const rowIds = ids.flatMap((id) => rowIdsOf(id, kb));
  return writeMemories(await asKeeperOf(writer, kb), async (tx) => {
    const held = tx.db
      .selectFrom('memories')
      .select('id')
      .where('kb_id', '=', kb)
      .where('id', 'in', ['', ...rowIds]);
    const found = (await held.execute()).map(({ id }) => id);
    return { kept: await remove(tx, found, await unsentOf(tx, kb, found, sent)) };
  });
}

export async function dropTeamCopy(
  writer: Writer,
  { kb, sent }: RouteRequest<'dropTeamCopy'>,
  { scrub }: Database,
): Promise<RouteOutput<'dropTeamCopy'>> {
  const reply = await writeMemories(await asKeeperOf(writer, kb), async (tx) => {
    const { db } = tx;
    const some = await db.selectFrom('memories').select('id').where('kb_id', '=', kb).limit(DROPPED_AT_ONCE).execute();
    const ids = some.map(({ id }) => id);
    if (ids.length === 0) {
      for (const table of ['members', 'allowed_kbs', 'departures', 'kb_changes', 'kb_clocks'] as const)
        await db.deleteFrom(table).where('kb_id', '=', kb).execute();
      await db.deleteFrom('knowledge_bases').where('id', '=', kb).execute();
      return { ok: true, kept: [], has_more: false };
    }
    return { ok: true, kept: await remove(tx, ids, await unsentOf(tx, kb, ids, sent)), has_more: true };
  });
  if (!reply.has_more) await scrub();
  return reply;
}

/** All of them, unless the cursor says otherwise. */
async function unsentOf({ db }: MemoryTx, kb: string, ids: string[], sent?: string): Promise<string[]> {
  const position = positionOf(await clockOf(db, kb), sent);
  if (!position || position.scanned !== undefined) return ids;
  const changes = db
    .selectFrom('kb_changes')
    .select('memory_id')
    .where('kb_id', '=', kb)
    .where('seq', '>', position.seq);
  return (await changes.where('memory_id', 'in', ['', ...ids]).execute()).map(({ memory_id }) => memory_id);
}

/** Returns the URIs of those among `unsent` that it kept. */
async function remove(tx: MemoryTx, ids: string[], unsent: string[]): Promise<string[]> {
  const { db, index } = tx;
  const kept: string[] = [];
  for (const id of ids) {
    await index.remove(id);
    const row = await db.deleteFrom('memories').where('id', '=', id).returningAll().executeTakeFirstOrThrow();
    if (unsent.includes(id) && !row.deleted_at && (await isLastWriter(tx, row)))
      kept.push(await keepPrivately(tx, row));
  }
  for (const table of OF_A_MEMORY)
    await db
      .deleteFrom(table)
      .where('memory_id', 'in', ['', ...ids])
      .execute();
  await db
    .deleteFrom('meta')
    .where('key', 'in', ['', ...ids.map((id) => `sync:${id}`)])
    .execute();
  return kept;
}

async function isLastWriter({ db, user }: MemoryTx, { id, owner_id }: Row<'memories'>): Promise<boolean> {
  const versions = db.selectFrom('memory_versions').select('owner_id').where('memory_id', '=', id);
  const last = await versions.orderBy('version', 'desc').limit(1).executeTakeFirst();
  return (last?.owner_id ?? owner_id) === user.id;
}

async function keepPrivately({ db, user, index }: MemoryTx, shared: Row<'memories'>): Promise<string> {
  const id = newId();
  const uri = conflictUri(fingerprint(id), shared.uri);
  const row = { ...shared, id, uri, owner_id: user.id, kb_id: user.default_kb_id, pinned_at: null };
  await db.insertInto('memories').values(row).execute();
  await db.updateTable('memory_versions').set({ memory_id: id }).where('memory_id', '=', shared.id).execute();
  await index.add(row);
  return uri;
}
