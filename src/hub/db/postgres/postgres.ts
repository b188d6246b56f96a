import { Kysely, PostgresAdapter, PostgresIntrospector, sql } from 'kysely';
import pg, { type ClientConfig } from 'pg';
import { MemhubError, messageOf } from '../../../protocol/errors.ts';
import type { Log } from '../../../system/log.ts';
import { Backups } from '../backups.ts';
import type { Database } from '../database.ts';
import type { Db, Tables } from '../tables.ts';
import type { Address } from './address.ts';
import { copyToFile } from './copy.ts';
import { LockingDriver } from './driver.ts';
import { DatabaseUnavailable } from './failures.ts';
import { INDEX_TABLES } from './gin.ts';
import { LongKeyCompiler } from './long-keys.ts';
import { replicasOf } from './replicas.ts';

const CONNECTIONS = 16;
const CONNECT_MS = 5000;
const SCRUBBED = [
  'memories',
  'memory_versions',
  'passages',
  'observations',
  'recalls',
  'proposals',
  'activities',
  'tasks',
  'task_output',
  'pending_counts',
  ...['sessions', 'files', 'passages', 'vectors', 'terms'].map((name) => `past_${name}`),
  ...Object.values(INDEX_TABLES),
];

/** `store` is the folder that backups go into; it is not made before there is one. */
export async function openPostgres(address: Address, store: string, log: Log): Promise<Database> {
  const config = configFor(address);
  const pool = new pg.Pool({ ...config, max: CONNECTIONS, idleTimeoutMillis: 60_000 });
  // A connection that breaks fails its next statement. With no listener, it would end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const driver = new LockingDriver(pool);
  const db = new Kysely<Tables>({
    dialect: {
      createDriver: () => driver,
      createQueryCompiler: () => new LongKeyCompiler(),
      createAdapter: () => new PostgresAdapter(),
      createIntrospector: (database) => new PostgresIntrospector(database),
    },
  });
  await requireUsable(db, address).catch(async (error) => {
    await db.destroy();
    throw error;
  });
  driver.log = log;
  const backups = new Backups(store);
  const backUp = (label: string): Promise<string> => backups.add(label, (file) => copyToFile(db, file));

  return {
    db,
    urgentDb: db,
    driver: 'postgres',
    replicas: replicasOf(driver, config),
    backUp,
    snapshot: backUp,
    backups,
    async scrub() {
      await sql`vacuum (skip_locked) ${sql.join(SCRUBBED.map((table) => sql.id(table)))}`.execute(db);
    },
    async findDamage() {
      const { rows } = await sql<{ problem: string }>`
        select 'The index ' || relname || ' is invalid.' as problem from pg_index join pg_class on oid = indexrelid
          where not indisvalid and pg_table_is_visible(oid)
        union all select 'PostgreSQL has met ' || checksum_failures || ' pages with a wrong checksum.'
          from pg_stat_database where datname = current_database() and checksum_failures > 0`.execute(db);
      return rows.map(({ problem }) => problem);
    },
  };
}

function configFor({ url }: Address): ClientConfig {
  const types = new pg.TypeOverrides();
  // As from SQLite. No count or id comes near 2^53.
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  return {
    connectionString: url,
    fallback_application_name: 'memhub',
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
  };
}

async function requireUsable(db: Db, { shown }: Address): Promise<void> {
  const { rows } = await sql<{ encoding: string; is_ours: boolean; has_tables: boolean; may_create: boolean | null }>`
    select current_setting('server_encoding') as encoding,
      exists (select from pg_tables where schemaname = current_schema() and tablename = 'index_totals') as is_ours,
      exists (select from pg_tables where schemaname = current_schema()) as has_tables,
      has_schema_privilege(current_schema(), 'create') as may_create`
    .execute(db)
    .catch((error) => {
      throw new MemhubError(
        'database_unavailable',
        `Cannot use ${shown}: ${error instanceof DatabaseUnavailable ? error.reason : messageOf(error)}`,
        'Check the address and the password, that the server runs, and that the database exists.',
      );
    });
  const { encoding, is_ours, has_tables, may_create } = rows[0]!;
  const fault =
    (encoding !== 'UTF8' && `has the encoding ${encoding}, and memhub needs UTF8`) ||
    (!is_ours && has_tables && 'holds the tables of another program') ||
    (!is_ours && !may_create && 'does not let this user create tables');
  if (!fault) return;
  const hint = 'Give memhub a database of its own: `createdb --owner USER --encoding UTF8 --template template0 NAME`.';
  throw new MemhubError('invalid_input', `${shown} ${fault}.`, hint);
}
