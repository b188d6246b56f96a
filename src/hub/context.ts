import { v7 as newId } from 'uuid';
import { now } from '../system/time.ts';
import type { Database } from './db/database.ts';
import type { Db, Row } from './db/tables.ts';
import { IndexWriter } from './search/index-writer.ts';

export { newId };

export interface Caller {
  user: Row<'users'>;
  key: { id: string; name: string };
}

/** One caller's view of the hub. */
export interface Context extends Caller {
  db: Db;
  database: Database;
}

/** A context inside a transaction. */
export interface Writing extends Context {
  index: IndexWriter;
}

/** Resolves once the work is durable. Inside, use only the context handed in: SQLite has a single connection. */
export function transact<Value>(context: Context, work: (writing: Writing) => Promise<Value>): Promise<Value> {
  return context.db.transaction().execute(async (db) => {
    const index = new IndexWriter(db, context.database.textIndex);
    const value = await work({ ...context, db, index });
    await index.flush();
    return value;
  });
}

/** The columns that every new row starts with. */
export function newRow({ user }: Pick<Caller, 'user'>): { id: string; owner_id: string; created_at: string } {
  return { id: newId(), owner_id: user.id, created_at: now() };
}
