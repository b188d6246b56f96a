// Moves between knowledge bases. A manifest would only show the memory as missing in one and new in another.
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import type { MoveOrder, MoveOutcome, SyncMove } from '../../protocol/sync.ts';
import { groupBy } from '../../system/collections.ts';
import { inUtc } from '../../system/time.ts';
import { readableKbs, requireWritable, writableKb } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Db, Row } from '../db/tables.ts';
import { markForgotten } from '../memory/forget.ts';
import { moveMemory, recordDeparture } from '../memory/move.ts';
import { latestIdentities } from '../memory/repo-links.ts';
import { type MemoryTx, writeMemories, type Writer } from '../memory/transaction.ts';
import { asRefusal } from './apply.ts';
import { findRow, syncIdOf } from './ids.ts';
import { cleanUri, placementColumns, placementOf } from './state.ts';

export async function listSyncMoves(actor: Actor): Promise<RouteOutput<'listSyncMoves'>> {
  const [kbs, latestOf] = [await readableKbs(actor), await latestIdentities(actor)];
  const departed = actor.db
    .selectFrom('departures')
    .select('memory_id')
    .where(({ eb, selectFrom }) =>
      eb('kb_id', 'in', ['', ...kbs]).or('kb_id', 'not in', selectFrom('knowledge_bases').select('id')),
    );
  const rows = await actor.db
    .selectFrom('departures')
    .innerJoin('memories', 'memories.id', 'departures.memory_id')
    .select(['departures.kb_id as left', 'left_at', 'id', 'memories.kb_id', 'uri'])
    .select(['scope', 'repo', 'branch', 'package', 'moved_at'])
    .where('id', 'in', departed)
    .orderBy('left_at', 'desc')
    .execute();
  const moves = [...groupBy(rows, ({ id }) => id).values()].map((departures): SyncMove => {
    const last = departures[0]!;
    const left = departures.map((each) => each.left).filter((kb) => kbs.includes(kb));
    const placement = { ...placementOf(last), repo: latestOf(last.repo) };
    return {
      id: left.reduce((id, kb) => syncIdOf(id, kb), last.id),
      left,
      left_at: last.left_at,
      ...(kbs.includes(last.kb_id) && { now: { kb_id: last.kb_id, uri: cleanUri(last.uri), placement } }),
    };
  });
  return { moves: moves.filter(({ left, now }) => left.length > 0 || now) };
}

export function applySyncMoves(
  writer: Writer,
  { moves }: RouteRequest<'applySyncMoves'>,
): Promise<RouteOutput<'applySyncMoves'>> {
  return writeMemories(writer, async (tx) => {
    const kbs = await readableKbs(tx);
    const outcomes: MoveOutcome[] = [];
    for (const order of moves) {
      let row: Row<'memories'> | undefined;
      for (const kb of order.from) if (kbs.includes(kb)) row ??= await findRow(tx.db, kb, order.id);
      outcomes.push(row ? await follow(tx, row, order).catch(asRefusal) : { status: 'unchanged' });
    }
    return { outcomes };
  });
}

async function follow(
  tx: MemoryTx,
  row: Row<'memories'>,
  { to, placement, ...order }: MoveOrder,
): Promise<MoveOutcome> {
  const left_at = inUtc(order.left_at);
  const isWithdrawn = await wasWithdrawn(tx.db, row);
  if (!to) {
    await requireWritable(tx, row);
    if (!row.deleted_at || isWithdrawn) await markForgotten(tx, row.id, left_at);
    await recordDeparture(tx.db, row, left_at);
    return { status: row.deleted_at ? 'unchanged' : 'moved' };
  }
  if (to === row.kb_id && !isWithdrawn) return { status: 'unchanged' };
  const columns = {
    kb_id: await writableKb(tx, to),
    // Now, since its URI may be taken there in its former scope.
    ...(placement?.moved_at && placement.moved_at > (row.moved_at ?? '') && placementColumns(placement)),
    ...(isWithdrawn && { deleted_at: null }),
  };
  await moveMemory(tx, row, columns, { left_at });
  return { status: 'moved' };
}

/** Whether it was forgotten by an order with no destination, and not by a person. */
async function wasWithdrawn(db: Db, { id, kb_id, deleted_at, purged_at }: Row<'memories'>): Promise<boolean> {
  if (!deleted_at || purged_at) return false;
  const departure = db
    .selectFrom('departures')
    .select('left_at')
    .where((where) => where.and({ memory_id: id, kb_id, left_at: deleted_at }));
  return (await departure.executeTakeFirst()) !== undefined;
}
