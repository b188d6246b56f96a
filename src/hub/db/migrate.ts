// kysely's own migrator refuses a store that has migrations it does not know. Here an older hub may open a newer
// store, as long as it is no older than the reader that the store names.
import { MemhubError } from '../../protocol/errors.ts';
import { isNewer, VERSION } from '../../protocol/version.ts';
import type { Database } from './database.ts';
import { readMeta, writeMeta } from './meta.ts';
import { firstTables } from './migrations/first-tables.ts';
import { followingTables } from './migrations/following-tables.ts';
import { historyTables } from './migrations/history-tables.ts';
import { knowledgeTables } from './migrations/knowledge-tables.ts';
import { meaningTables } from './migrations/meaning-tables.ts';
import { runtimeTables } from './migrations/runtime-tables.ts';
import { safetyTables } from './migrations/safety-tables.ts';
import type { Migration } from './migrations/schema-builder.ts';
import { teamTables } from './migrations/team-tables.ts';
import { workTables } from './migrations/work-tables.ts';
import type { Db } from './tables.ts';
import { textIndexOf } from './text-index.ts';

/** A store's format is the number of these that it has had. Add at the end; never edit a released one. */
const MIGRATIONS: Migration[] = [
  firstTables,
  knowledgeTables,
  runtimeTables,
  teamTables,
  safetyTables,
  meaningTables,
  workTables,
  historyTables,
  followingTables,
];
export const FORMAT = MIGRATIONS.length;

export async function formatOf(db: Db): Promise<number> {
  return Number((await readMeta(db, 'format')) ?? 0);
}

export async function migrate(database: Database, migrations = MIGRATIONS): Promise<void> {
  const { db } = database;
  // A replica may have no folder to keep a copy in.
  if (!database.replicas) {
    const format = await requireReadable(db);
    if (format >= migrations.length) return;
    if (format > 0) await database.backUp(`format-${format}`);
  }
  await db.transaction().execute((transaction) => applyMigrations(transaction, migrations));
}

/** Call it in a transaction, so that of replicas that start together only the first finds work to do. */
export async function applyMigrations(db: Db, migrations = MIGRATIONS): Promise<void> {
  const missing = migrations.slice(await requireReadable(db));
  for (const migration of missing) {
    await migration.apply(db, textIndexOf(db));
    await writeMeta(db, 'oldest_reader', migration.oldestReader);
  }
  if (missing.length > 0) await writeMeta(db, 'format', String(migrations.length));
}

/** Returns the store's format. */
async function requireReadable(db: Db): Promise<number> {
  await db.schema
    .createTable('meta')
    .ifNotExists()
    .addColumn('key', 'text', (column) => column.primaryKey())
    .addColumn('value', 'text', (column) => column.notNull())
    .execute();

  const oldestReader = await readMeta(db, 'oldest_reader');
  if (oldestReader && isNewer(oldestReader, VERSION)) {
    const message = `This store needs memhub ${oldestReader} or later, and this is ${VERSION}.`;
    throw new MemhubError('store_too_new', message, 'Install the newer memhub. The store was not changed.');
  }
  return formatOf(db);
}
