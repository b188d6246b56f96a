// Reads a whole table a few thousand rows at a time. On SQLite, one statement over all of it would hold up every hook.
import { FromNode, type KyselyPlugin, type SelectQueryBuilder, sql } from 'kysely';
import { isPostgres } from './database.ts';
import type { Db, Tables } from './tables.ts';

const SLICE_ROWS = 4000;

/** The query's rows for one slice of `table` after another. It must select from that table, and may join others. */
export async function* inSlices<Joined extends keyof Tables, Item>(
  db: Db,
  table: Joined,
  query: SelectQueryBuilder<Tables, Joined, Item>,
  size = SLICE_ROWS,
): AsyncGenerator<Item[]> {
  if (isPostgres(db)) return yield (await query.execute()) as Item[];
  const { rows } = await sql<{ last: number | null }>`select max(rowid) as last from ${sql.id(table)}`.execute(db);
  for (let after = 0; after < (rows[0]?.last ?? 0); after += size)
    yield (await query.withPlugin(sliceOf(table, after, after + size)).execute()) as Item[];
}

/** `countRows`, for a query that may read most of `table`. */
export async function countInSlices<Joined extends keyof Tables>(
  db: Db,
  table: Joined,
  query: SelectQueryBuilder<Tables, Joined, object>,
): Promise<number> {
  const counting = query.select(sql<number>`count(*)`.as('count')).$castTo<{ count: number }>();
  let total = 0;
  for await (const [row] of inSlices(db, table, counting)) total += Number(row!.count);
  return total;
}

/** The rows for each set of values that `query` selects and groups by. */
export async function tallyInSlices<Joined extends keyof Tables, Group extends object>(
  db: Db,
  table: Joined,
  query: SelectQueryBuilder<Tables, Joined, Group>,
): Promise<(Group & { count: number })[]> {
  const counting = query.select(sql<number>`count(*)`.as('count')).$castTo<{ count: number }>();
  const groups = new Map<string, Group & { count: number }>();
  for await (const rows of inSlices(db, table, counting))
    for (const { count, ...group } of rows) {
      const key = JSON.stringify(group);
      groups.set(key, { ...(group as Group), count: Number(count) + (groups.get(key)?.count ?? 0) });
    }
  return [...groups.values()];
}

function sliceOf(table: string, after: number, last: number): KyselyPlugin {
  // With no statistics, the planner would prefer any index, and read all of it for each slice.
  const slice = sql`(select * from ${sql.id(table)} not indexed where rowid > ${after} and rowid <= ${last})`;
  return {
    transformQuery: ({ node }) => ({ ...node, from: FromNode.create([slice.as(table).toOperationNode()]) }) as never,
    transformResult: async ({ result }) => result,
  };
}
