// Copies every table between SQLite and PostgreSQL, in one transaction on the side that is written.
import { rmSync } from 'node:fs';
import { type Kysely, sql } from 'kysely';
import { MemhubError } from '../../../protocol/errors.ts';
import type { Database } from '../database.ts';
import { applyMigrations, FORMAT, formatOf } from '../migrate.ts';
import { countRows } from '../paging.ts';
import { openSqlite } from '../sqlite/sqlite.ts';
import { CORPORA } from '../corpora.ts';
import type { Db } from '../tables.ts';
import { textIndexOf } from '../text-index.ts';
import type { Address } from './address.ts';

type AnyRow = Record<string, unknown>;
type Pages = (table: string) => AsyncIterable<AnyRow[]>;
/** How many rows each table has. */
export type Counts = Record<string, number>;

/** Migrations put rows in these tables, so those rows do not show that a hub has used the database. */
const SEEDED = ['meta', 'index_totals', 'document_totals'];

const untyped = (db: Db): Kysely<Record<string, AnyRow>> => db as never;
/** A memory may take 5 MB. Either size stays under both databases' limits on parameters. */
const pageSize = (table: string): number => (['memories', 'memory_versions'].includes(table) ? 25 : 250);

export async function copyFromSqlite(
  source: Db,
  target: Database,
  address: Address,
  onProgress: (rows: number) => void,
): Promise<Counts> {
  await requireKnownFormat(source);
  return target.db.transaction().execute(async (db) => {
    await requireEmpty(db, address);
    await applyMigrations(db);
    const tables = await tablesOfSqlite(source);
    const counts = await copyTables(tables, source, sqlitePages(source), db, onProgress);
    await sql`select setval(pg_get_serial_sequence('passages', 'id'), max(id)) from passages`.execute(db);
    // Until autovacuum comes round, the planner would take every table for empty.
    await sql`analyze ${sql.join(tables.map((table) => sql.id(table)))}`.execute(db);
    return counts;
  });
}

/** From one snapshot, while writes go on. */
export async function copyToFile(postgres: Db, file: string): Promise<void> {
  await requireKnownFormat(postgres);
  // It comes as an empty file, which would be taken for a damaged store.
  rmSync(file);
  const target = await openSqlite(file, 'auto');
  const copyFrom = (snapshot: Db): Promise<Counts> =>
    target.db.transaction().execute(async (db) => {
      await applyMigrations(db);
      return copyTables(await tablesOfSqlite(db), snapshot, postgresPages(snapshot), db);
    });
  await postgres
    .transaction()
    .setAccessMode('read only')
    .execute(copyFrom)
    .finally(() => target.db.destroy());
}

export async function requireEmpty(postgres: Db, { shown }: Address): Promise<void> {
  const { rows } = await sql<{ name: string }>`select tablename as name from pg_tables
    where schemaname = current_schema() order by tablename <> 'memories', tablename`.execute(postgres);
  for (const { name } of rows.filter((table) => !SEEDED.includes(table.name))) {
    if (!(await untyped(postgres).selectFrom(name).select(sql.lit(1).as('any')).limit(1).executeTakeFirst())) continue;
    throw new MemhubError(
      'invalid_input',
      `${shown} already holds data, in the table ${name}. Nothing was changed.`,
      'Name a database that no hub has used. To add memories to a hub, pipe `memhub export` into `memhub import -`.',
    );
  }
}

async function requireKnownFormat(source: Db): Promise<void> {
  if ((await formatOf(source)) <= FORMAT) return;
  const message = 'A newer memhub has added to this store, and this one cannot copy all of it.';
  throw new MemhubError('store_too_new', message, 'Run `memhub update`.');
}

async function copyTables(
  tables: string[],
  source: Db,
  pagesOf: Pages,
  target: Db,
  onProgress?: (rows: number) => void,
): Promise<Counts> {
  const counts: Counts = {};
  let done = 0;
  for (const table of tables) {
    if (SEEDED.includes(table)) await untyped(target).deleteFrom(table).execute();
    for await (const rows of pagesOf(table)) {
      await untyped(target).insertInto(table).values(rows).execute();
      done += rows.length;
      onProgress?.(done);
    }
    const wanted = await countRows(untyped(source).selectFrom(table));
    counts[table] = await countRows(untyped(target).selectFrom(table));
    if (counts[table] !== wanted) throw new Error(`Of ${wanted} rows of ${table}, ${counts[table]} were copied.`);
  }
  for (const corpus of CORPORA) await textIndexOf(target).add(target, corpus, sql`true`);
  // The next hub builds the index of past sessions from their texts.
  await target.deleteFrom('meta').where('key', '=', 'history_analyser').execute();
  return counts;
}

/**
 * Without the text index, which each database builds in its own way, and the record of changes, which copying would add
 * to. `passages` comes first, since others refer to it.
 */
async function tablesOfSqlite(db: Db): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`select name from pragma_table_list
    where schema = 'main' and type = 'table' and name not like 'sqlite!_%' escape '!' and name not in ('kb_clocks', 'kb_changes')
    order by name <> 'passages', name`.execute(db);
  return rows.map(({ name }) => name);
}

function sqlitePages(db: Db): Pages {
  return async function* (table) {
    for (let after = 0; ;) {
      const { rows } = await sql<AnyRow>`select rowid as copied_row, * from ${sql.id(table)}
        where rowid > ${after} order by rowid limit ${pageSize(table)}`.execute(db);
      if (rows.length === 0) return;
      after = Number(rows.at(-1)!.copied_row);
      yield rows.map(({ copied_row: _, ...row }) => row);
    }
  };
}

function postgresPages(snapshot: Db): Pages {
  return async function* (table) {
    const cursor = sql.id(`copy_of_${table}`);
    await sql`declare ${cursor} no scroll cursor for select * from ${sql.id(table)}`.execute(snapshot);
    for (;;) {
      const { rows } = await sql<AnyRow>`fetch ${sql.lit(pageSize(table))} from ${cursor}`.execute(snapshot);
      if (rows.length === 0) return;
      yield rows;
    }
  };
}
