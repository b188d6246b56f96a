import type { CreateTableBuilder } from 'kysely';
import type { Db } from '../tables.ts';

/** A `?` allows null. */
type ColumnType = 'text' | 'text?' | 'integer' | 'bigint';

export async function createTable(
  db: Db,
  name: string,
  columns: Record<string, ColumnType>,
  primaryKey = ['id'],
): Promise<void> {
  let table: CreateTableBuilder<string, string> = db.schema.createTable(name);
  for (const [column, type] of Object.entries(columns)) {
    table =
      type === 'text?' ? table.addColumn(column, 'text') : table.addColumn(column, type, (built) => built.notNull());
  }
  await table.addPrimaryKeyConstraint(`${name}_key`, primaryKey).execute();
}

export async function createIndex(db: Db, table: string, columns: string[], kind?: 'unique'): Promise<void> {
  const index = db.schema
    .createIndex(`${table}_by_${columns.join('_')}`)
    .on(table)
    .columns(columns);
  await (kind ? index.unique() : index).execute();
}
