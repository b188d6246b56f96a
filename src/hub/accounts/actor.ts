import { v7 as newId } from 'uuid';
import type { MemoryFilter } from '../../protocol/search.ts';
import { now } from '../../system/time.ts';
import { transactOn } from '../db/locks.ts';
import type { Db, Row } from '../db/tables.ts';

/** The user on whose behalf a function works, and the connection or transaction that it works in. */
export interface Actor {
  db: Db;
  user: Row<'users'>;
  /** With `kb_id`, the key opens only that knowledge base. */
  key: { id: string; name: string; kb_id?: string };
  /** The key is that of a session in the console. */
  inConsole?: boolean;
  /** Where the request says that it comes from. A memory's marks depend on the reader's checkout, and on what it sees. */
  place?: MemoryFilter;
  /** Set in a transaction that may change the memories of only these knowledge bases. */
  lockedKbs?: string[];
}

/** Runs alone, and resolves once the work is durable. Inside, use only `tx`: SQLite has a single connection. */
export function transact<Value>(actor: Actor, work: (tx: Actor) => Promise<Value>): Promise<Value> {
  return actor.db.transaction().execute((db) => work({ ...actor, db }));
}

/** For frequent writes to the user's own logs, nodes and tasks, which then hold up nobody else. */
export function transactOwn<Value>(actor: Actor, work: (tx: Actor) => Promise<Value>): Promise<Value> {
  return transactOn(actor.db, [`user ${actor.user.id}`], (db) => work({ ...actor, db }));
}

/** The columns that every new row starts with. */
export function newRow({ user }: Pick<Actor, 'user'>): { id: string; owner_id: string; created_at: string } {
  return { id: newId(), owner_id: user.id, created_at: now() };
}
