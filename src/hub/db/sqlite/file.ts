import { closeSync, openSync } from 'node:fs';
import { lockLost } from '../../../system/fence.ts';
import { setMostRecent } from '../../../system/lru.ts';
import type { OwnerLock } from '../../../system/owner-lock.ts';
import type { Connection, SqliteDriver } from './drivers.ts';
import { explainError } from './failures.ts';

const CACHED_STATEMENTS = 300;

export type Ownership = Pick<OwnerLock, 'isIntact'>;

/** Runs statements with either driver, and keeps them prepared. */
export class SqliteFile {
  private connection: Connection;
  private opened: number | undefined;
  private isClosed = false;
  private hasLostLock = false;
  private readonly statements = new Map<string, ReturnType<Connection['prepare']>>();

  constructor(
    private readonly driver: SqliteDriver,
    readonly file: string,
    private readonly lock?: Ownership,
  ) {
    this.connection = driver.open(file);
  }

  /** Every statement is read as rows; queries that need a count say `returning`. */
  run(sql: string, parameters: readonly unknown[] = []): unknown[] {
    if (this.hasLostLock) throw lockLost(this.file);
    const rows = this.execute(sql, [...parameters]);
    // A prepared statement remembers the columns that its table had.
    if (/^(alter|drop) /.test(sql)) this.evictAll();
    if (sql.startsWith('select')) return rows;
    // A new owner takes the lock first and the files second. So a commit that passes this check is in its copy.
    if (!this.isOwner()) throw lockLost(this.file);
    if (this.connection.hasLostLog()) this.reopen();
    return rows;
  }

  /**
   * Closing any descriptor of a file drops the process's locks on it. So this one stays open with the database. Use it
   * only in synchronous calls: for any other, Deno opens and closes a duplicate.
   */
  get descriptor(): number {
    if (this.isClosed) throw new Error('The hub is stopping.');
    return (this.opened ??= openSync(this.file, 'r+'));
  }

  close(): void {
    this.disconnect();
    if (this.opened !== undefined && !this.isClosed) closeSync(this.opened);
    this.isClosed = true;
  }

  private disconnect(): void {
    this.evictAll();
    // Closing deletes the log by its name, which may now be the new owner's.
    if (this.isOwner()) this.connection.close();
  }

  private isOwner(): boolean {
    this.hasLostLock ||= this.lock?.isIntact() === false;
    return !this.hasLostLock;
  }

  private execute(sql: string, parameters: unknown[]): unknown[] {
    try {
      const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
      setMostRecent(this.statements, sql, statement, CACHED_STATEMENTS, (oldest) => this.evict(oldest));
      return statement.all(parameters);
    } catch (error) {
      // The wasm driver cannot reuse a statement that failed.
      this.evict(sql);
      throw explainError(error, this.file);
    }
  }

  private evictAll(): void {
    for (const sql of this.statements.keys()) this.evict(sql);
  }

  private evict(sql: string): void {
    try {
      this.statements.get(sql)?.finalize();
    } catch {
      // Finalising repeats the statement's last error, which was already thrown.
    }
    this.statements.delete(sql);
  }

  private reopen(): void {
    this.execute('pragma wal_checkpoint(truncate)', []);
    this.disconnect();
    this.connection = this.driver.open(this.file);
  }
}
