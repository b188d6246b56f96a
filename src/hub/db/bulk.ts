import { chunk, mapValues } from 'es-toolkit';
import { type Insertable, sql } from 'kysely';
import { isPostgres } from './database.ts';
import type { Db, Tables } from './tables.ts';

/** PostgreSQL takes 65,535 parameters. */
const ROWS_PER_STATEMENT = 1000;
const LONG_CHARS = 100_000;

/** All rows must have the same columns, of text, integers and nulls. */
export async function insertAll<Table extends keyof Tables>(
  db: Db,
  table: Table,
  rows: Insertable<Tables[Table]>[],
): Promise<void> {
  for (const some of chunk(rows as Record<string, unknown>[], ROWS_PER_STATEMENT)) {
    const insert = db.insertInto(table);
    if (isPostgres(db) || some.length === 1) {
      await insert.values((isPostgres(db) ? some : mapValues(some[0]!, inBytesIfLong)) as never).execute();
      continue;
    }
    // As one parameter, in bytes: handing each value to wasm would take longer than storing it.
    const columns = Object.keys(some[0]!);
    const json = Buffer.from(JSON.stringify(some.map((row) => columns.map((column) => row[column]))));
    const values = sql.raw(columns.map((_, index) => `value ->> ${index}`).join());
    await insert
      .columns(columns as never)
      .expression(sql`select ${values} from json_each(cast(${json} as text))`)
      .execute();
  }
}

/** The wasm driver encodes a string one character at a time. */
function inBytesIfLong(value: unknown): unknown {
  return typeof value === 'string' && value.length > LONG_CHARS ? sql`cast(${Buffer.from(value)} as text)` : value;
}
