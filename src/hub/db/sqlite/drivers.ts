import { existsSync, rmSync } from 'node:fs';

export type SqliteDriverName = 'node' | 'wasm';

interface Statement {
  all(parameters: unknown[]): unknown[];
  finalize(): void;
}

export interface Connection {
  prepare(sql: string): Statement;
  /** True when committed rows are at risk until the log is written back and the file reopened. */
  hasLostLog(): boolean;
  close(): void;
}

export interface SqliteDriver {
  name: SqliteDriverName;
  open(file: string): Connection;
}

interface NodeSqlite {
  DatabaseSync: new (file: string) => {
    exec(sql: string): void;
    prepare(sql: string): { all(...parameters: unknown[]): unknown[] };
    close(): void;
  };
}

/** A page that several commits of an import change is then written to the file once. */
export const CHECKPOINT_PAGES = 5000;

// Exclusive must come first, or the wasm driver silently stays on the rollback journal, which a kill can corrupt.
const SETUP = `pragma busy_timeout = 10000; pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = full;
  pragma secure_delete = on; pragma temp_store = memory; pragma cache_size = -16000; pragma journal_size_limit = 32000000;
  pragma wal_autocheckpoint = ${CHECKPOINT_PAGES}; pragma foreign_keys = on`;

export async function chooseDriver(wanted: SqliteDriverName | 'auto'): Promise<SqliteDriver | undefined> {
  if (wanted === 'wasm') return wasmDriver();
  return nodeDriver() ?? (wanted === 'auto' ? wasmDriver() : undefined);
}

/** Some versions of node:sqlite lack FTS5, in no simple order, so this tries it. */
function nodeDriver(): SqliteDriver | undefined {
  const sqlite = process.getBuiltinModule('node:sqlite') as NodeSqlite | undefined;
  if (!sqlite) return undefined;
  try {
    const probe = new sqlite.DatabaseSync(':memory:');
    probe.exec('create virtual table probe using fts5(text)');
    probe.close();
  } catch {
    return undefined;
  }
  return {
    name: 'node',
    open(file) {
      const db = new sqlite.DatabaseSync(file);
      db.exec(SETUP);
      return {
        prepare(sql) {
          const statement = db.prepare(sql);
          return { all: (parameters) => statement.all(...parameters), finalize() {} };
        },
        hasLostLog: () => false,
        close: () => db.close(),
      };
    },
  };
}

async function wasmDriver(): Promise<SqliteDriver> {
  const { default: sqlite } = await import('node-sqlite3-wasm');
  return {
    name: 'wasm',
    open(file) {
      // A kill leaves this folder behind. The caller holds the store's owner lock, so it is nobody's.
      rmSync(`${file}.lock`, { recursive: true, force: true });
      const db = new sqlite.Database(file);
      db.exec(SETUP);
      // The log file appears at the first read.
      db.exec('pragma schema_version');
      return {
        prepare: (sql) => db.prepare(sql) as Statement,
        // A native sqlite3 cannot see this driver's lock, and deletes the log when it closes the file.
        hasLostLog: () => !db.inTransaction && !existsSync(`${file}-wal`) && existsSync(file),
        close: () => db.close(),
      };
    },
  };
}
