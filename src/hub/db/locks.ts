// A plain transaction, or a single write, runs alone. On PostgreSQL one that names its locks runs beside those that
// name others. SQLite has one writer, so there the names mean nothing.
import { CompiledQuery, type SelectQueryBuilder, sql } from 'kysely';
import { isPostgres } from './database.ts';
import type { Db, Tables } from './tables.ts';

/**
 * `kb`: a knowledge base's memories, and their rows in the index. `user`: one user's logs, nodes and tasks. The rest
 * are for work across those.
 */
export type Lock = `kb ${string}` | `user ${string}` | 'counts' | 'vectors' | 'graph' | 'history' | 'tasks';

/** Never sent: the driver takes its parameters for the locks of that connection's next transaction. */
export const NAME_LOCKS = '-- name locks';

/** Thrown by work that finds it needs a lock that it has not named. */
export class MustRunAlone extends Error {}

/** SQLSTATEs: a deadlock, and a key that another transaction has just taken. */
const COLLISIONS = ['40P01', '23505'];

/** If it collides with another transaction after all, it is undone and runs again, alone. So `work` must be repeatable. */
export async function transactOn<Value>(
  db: Db,
  locks: Lock[] | undefined,
  work: (tx: Db, isAlone: boolean) => Promise<Value>,
): Promise<Value> {
  if (locks && isPostgres(db)) {
    try {
      return await db.connection().execute(async (connection) => {
        await connection.executeQuery(CompiledQuery.raw(NAME_LOCKS, locks));
        return connection.transaction().execute((tx) => work(tx, false));
      });
    } catch (error) {
      if (!(error instanceof MustRunAlone || COLLISIONS.includes((error as { code: string }).code))) throw error;
    }
  }
  return db.transaction().execute((tx) => work(tx, true));
}

/** Keeps them from being deleted until the commit. It leaves out those that are gone, or that an open write is deleting. */
export async function holdPassages(tx: Db, ids: number[]): Promise<number[]> {
  if (ids.length === 0 || !isPostgres(tx)) return ids;
  const held = await tx.selectFrom('passages').select('id').where('id', 'in', ids).forKeyShare().skipLocked().execute();
  return held.map(({ id }) => id);
}

/** Deletes the next rows of a queue, and holds their passages. It passes over those that another transaction has. */
export async function takeQueued<Queue extends 'unlinked_passages' | 'uncompared_passages'>(
  tx: Db,
  queue: Queue,
  next: SelectQueryBuilder<Tables, Queue, { passage_id: number }>,
): Promise<number[]> {
  const free = await (isPostgres(tx) ? next.forUpdate().skipLocked() : next).execute();
  const ids = await holdPassages(
    tx,
    free.map(({ passage_id }) => passage_id),
  );
  if (ids.length > 0) await sql`delete from ${sql.id(queue)} where passage_id in (${sql.join(ids)})`.execute(tx);
  return ids;
}
