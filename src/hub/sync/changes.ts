// What has changed in a knowledge base since a cursor. With no cursor that holds, it lists every memory first.
import { randomBytes } from 'node:crypto';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { SYNC_BATCH, type SyncChanges } from '../../protocol/sync.ts';
import { readableKbs, requireKb } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Db, Row } from '../db/tables.ts';
import { entriesOf } from './manifest.ts';

/** A follower who has been away for more starts of the hub than this compares everything again. */
const RUNS_KEPT = 100;

type Clock = Row<'kb_clocks'>;

interface Position {
  seq: number;
  /** While every memory is being listed, the last id so far. */
  scanned?: string;
}

/** With a letter in front, since an object orders keys that are numbers by their value. */
const newRun = (): string => `r${randomBytes(6).toString('hex')}`;

/** A database that was restored from a backup gives out numbers again. The run tells those from the lost ones. */
export function startNewRuns(database: Db): Promise<void> {
  return database.transaction().execute(async (db) => {
    for (const { kb_id, seq, run, earlier_runs } of await db.selectFrom('kb_clocks').selectAll().execute()) {
      const earlier = [...Object.entries(JSON.parse(earlier_runs)), [run, seq]].slice(-RUNS_KEPT);
      const next = { run: newRun(), earlier_runs: JSON.stringify(Object.fromEntries(earlier)) };
      await db.updateTable('kb_clocks').set(next).where('kb_id', '=', kb_id).execute();
    }
  });
}

/** It starts now, if nobody has followed that knowledge base before. */
export async function clockOf(db: Db, kb_id: string): Promise<Clock> {
  const stored = db.selectFrom('kb_clocks').selectAll().where('kb_id', '=', kb_id);
  const clock = await stored.executeTakeFirst();
  if (clock) return clock;
  const fresh = { kb_id, seq: 0, run: newRun(), earlier_runs: '{}' };
  await db
    .insertInto('kb_clocks')
    .values(fresh)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return stored.executeTakeFirstOrThrow();
}

/** Undefined unless this database has all the changes up to it. */
export function positionOf(clock: Clock, cursor = ''): Position | undefined {
  const [run = '', seq, scanned] = cursor.split(' ');
  const reached =
    run === clock.run ? clock.seq : new Map(Object.entries<number>(JSON.parse(clock.earlier_runs))).get(run);
  return reached !== undefined && Number(seq) <= reached ? { seq: Number(seq), scanned } : undefined;
}

export async function listSyncChanges(actor: Actor, request: RouteRequest<'listSyncChanges'>): Promise<SyncChanges> {
  const { db } = actor;
  const { id: kb, visibility } = await requireKb(actor, request.kb);
  const clock = await clockOf(db, kb);
  const known = positionOf(clock, request.after);
  const { ids, next, has_more } = await nextIds(db, kb, known ?? { seq: clock.seq, scanned: '' });
  const entries = await entriesOf(
    actor,
    db
      .selectFrom('memories')
      .where('kb_id', '=', kb)
      .where('id', 'in', ['', ...ids]),
    { withUsage: visibility === 'private' },
  );
  const moved = db.selectFrom('departures').select('memory_id').where('memory_id', 'in', ids).limit(1);
  return {
    entries: [...entries.values()],
    has_moves: !known || (ids.length > 0 && (await moved.executeTakeFirst()) !== undefined),
    is_restart: !known,
    has_more,
    cursor: [clock.run, next.seq, ...(next.scanned === undefined ? [] : [next.scanned])].join(' '),
  };
}

/** Spares a follower who reconnects a request for each knowledge base. */
export async function renewSyncCursors(
  actor: Actor,
  { cursors }: RouteRequest<'renewSyncCursors'>,
): Promise<RouteOutput<'renewSyncCursors'>> {
  const kbs = (await readableKbs(actor)).filter((kb) => Object.hasOwn(cursors, kb));
  const clocks =
    kbs.length > 0 ? await actor.db.selectFrom('kb_clocks').selectAll().where('kb_id', 'in', kbs).execute() : [];
  const unchanged = clocks.filter((clock) => {
    const position = positionOf(clock, cursors[clock.kb_id]);
    return position?.seq === clock.seq && position.scanned === undefined;
  });
  return { cursors: Object.fromEntries(unchanged.map(({ kb_id, run, seq }) => [kb_id, `${run} ${seq}`])) };
}

async function nextIds(
  db: Db,
  kb: string,
  { seq, scanned }: Position,
): Promise<{ ids: string[]; next: Position; has_more: boolean }> {
  const limit = SYNC_BATCH.entries;
  if (scanned !== undefined) {
    const rest = db.selectFrom('memories').select('id').where('kb_id', '=', kb).where('id', '>', scanned);
    const ids = (await rest.orderBy('id').limit(limit).execute()).map(({ id }) => id);
    return { ids, next: { seq, scanned: ids[limit - 1] }, has_more: true };
  }
  const later = db.selectFrom('kb_changes').select(['memory_id', 'seq']).where('kb_id', '=', kb).where('seq', '>', seq);
  const rows = await later.orderBy('seq').limit(limit).execute();
  return {
    ids: rows.map(({ memory_id }) => memory_id),
    next: { seq: rows.at(-1)?.seq ?? seq },
    has_more: rows.length === limit,
  };
}
