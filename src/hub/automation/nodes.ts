// The record of Runtimes (nodes) and of their connections (sessions).
import { chunk } from 'es-toolkit';
import { sql } from 'kysely';
import type { Page, Paging } from '../../protocol/fields.ts';
import { type Hello, type RuntimeNode, type RuntimeSession, SILENCE_MS } from '../../protocol/node-link.ts';
import { now } from '../../system/time.ts';
import { type Actor, newRow, transactOwn } from '../accounts/actor.ts';
import { transactOn } from '../db/locks.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import type { Db, Row } from '../db/tables.ts';

export function openSession(actor: Actor, hello: Hello): Promise<Row<'node_sessions'>> {
  const { type: _type, slots: _slots, follows: _follows, machine = null, ...node } = hello;
  return transactOwn(actor, async (tx) => {
    const latest = { ...node, machine, last_heartbeat_at: now() };
    await tx.db
      .insertInto('nodes')
      .values({ ...newRow(tx), ...latest })
      .onConflict((conflict) => conflict.columns(['owner_id', 'node_key']).doUpdateSet(latest))
      .execute();
    const session = { ...newRow(tx), node_key: node.node_key, last_heartbeat_at: now(), closed_at: null };
    await tx.db.insertInto('node_sessions').values(session).execute();
    return session;
  });
}

export function recordHeartbeats(database: Db, sessionIds: string[]): Promise<void> {
  return transactOn(database, ['tasks'], async (db) => {
    const beat = { last_heartbeat_at: now() };
    for (const ids of chunk(sessionIds, 1000)) {
      await db.updateTable('node_sessions').set(beat).where('id', 'in', ids).execute();
      const theirs = db.selectFrom('node_sessions').select(['owner_id', 'node_key']).where('id', 'in', ids);
      await db
        .updateTable('nodes')
        .set(beat)
        .where(sql`(owner_id, node_key)`, 'in', theirs)
        .execute();
    }
  });
}

/** Without an id it closes all of them, for the only hub of a store as it starts or stops. */
export async function closeSessions(db: Db, id?: string): Promise<void> {
  const open = db.updateTable('node_sessions').set({ closed_at: now() }).where('closed_at', 'is', null);
  await (id ? open.where('id', '=', id) : open).execute();
}

function isOpen(session: Row<'node_sessions'>): boolean {
  return !session.closed_at && Date.now() - Date.parse(session.last_heartbeat_at) < SILENCE_MS;
}

export async function onlineNodeKeys({ db, user }: Actor): Promise<Set<string>> {
  const sessions = await db
    .selectFrom('node_sessions')
    .selectAll()
    .where('owner_id', '=', user.id)
    .where('closed_at', 'is', null)
    .execute();
  return new Set(sessions.filter(isOpen).map((session) => session.node_key));
}

export async function listNodes(actor: Actor, paging: Paging): Promise<Page<RuntimeNode>> {
  const { db, user } = actor;
  const online = await onlineNodeKeys(actor);
  const page = await newestFirst(
    db.selectFrom('nodes').selectAll().where('owner_id', '=', user.id),
    'last_heartbeat_at',
    paging,
  );
  return mapPage(page, ({ machine: _, ...node }) => ({
    ...node,
    status: online.has(node.node_key) ? 'online' : 'offline',
  }));
}

export async function listSessions({ db, user }: Actor, paging: Paging): Promise<Page<RuntimeSession>> {
  const page = await newestFirst(
    db.selectFrom('node_sessions').selectAll().where('owner_id', '=', user.id),
    'created_at',
    paging,
  );
  return mapPage(page, (session) => ({ ...session, status: isOpen(session) ? 'open' : 'closed' }));
}
