// The hub's code checks and then writes, and relies on no other write coming between, as on SQLite. So each write, on
// whichever replica, holds advisory locks. Reads take none.
import type { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from 'kysely';
import type { Pool, PoolClient } from 'pg';
import type { Log } from '../../../system/log.ts';
import { NAME_LOCKS } from '../locks.ts';
import { DatabaseUnavailable, isOutage } from './failures.ts';
import { beginWriting, numbersOf, Turns } from './write-locks.ts';

const BEGIN_READING = 'begin isolation level repeatable read read only';
const WRITES = new Set(['InsertQueryNode', 'UpdateQueryNode', 'DeleteQueryNode']);

export class LockingDriver implements Driver {
  /** Set once the database was reached: a failure to start is reported by its error. */
  log: Log = () => {};
  readonly turns = new Turns();
  private lastOutage: string | undefined;

  constructor(readonly pool: Pool) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<Session> {
    return new Session(this);
  }

  beginTransaction(session: Session, { accessMode }: TransactionSettings): Promise<void> {
    return session.begin(accessMode !== 'read only');
  }

  commitTransaction(session: Session): Promise<void> {
    return session.commit();
  }

  rollbackTransaction(session: Session): Promise<void> {
    return session.rollBack();
  }

  async releaseConnection(): Promise<void> {}

  async destroy(): Promise<void> {
    await this.turns.finish();
    await this.pool.end();
  }

  /** Logs an outage once, however many requests meet it. */
  async watch<Value>(work: Promise<Value>): Promise<Value> {
    try {
      const value = await work;
      if (this.lastOutage) this.log('database: reachable again');
      this.lastOutage = undefined;
      return value;
    } catch (error) {
      if (!isOutage(error)) throw error;
      const outage = new DatabaseUnavailable(error);
      if (outage.reason !== this.lastOutage) this.log(`database: ${outage.reason}`);
      this.lastOutage = outage.reason;
      throw outage;
    }
  }
}

/** It holds a real connection only during a transaction. */
class Session implements DatabaseConnection {
  private client: PoolClient | undefined;
  private endTurn: (() => void) | undefined;
  private locks: number[] | undefined;

  constructor(private readonly driver: LockingDriver) {}

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (query.sql === NAME_LOCKS) {
      this.locks = numbersOf(query.parameters);
      return { rows: [] };
    }
    if (!this.client && WRITES.has(query.query.kind)) return this.inOwnTransaction(query);
    const { rows } = await this.driver.watch(
      (this.client ?? this.driver.pool).query(query.sql, query.parameters.map(withoutNul)),
    );
    return { rows };
  }

  streamQuery(): never {
    throw new Error('Streaming is not supported: read in pages.');
  }

  async begin(isWriting: boolean): Promise<void> {
    if (isWriting) this.endTurn = await this.driver.turns.take(this.locks);
    try {
      this.client = await this.driver.watch(this.driver.pool.connect());
      await this.driver.watch<unknown>(
        isWriting ? beginWriting(this.client, this.locks) : this.client.query(BEGIN_READING),
      );
    } catch (error) {
      this.release({ isBroken: true });
      throw error;
    }
  }

  async commit(): Promise<void> {
    const { command } = await this.driver.watch(this.client!.query('commit'));
    // After a failed statement whose error was caught, PostgreSQL answers a commit by rolling back, with no error.
    if (command !== 'COMMIT') throw new Error('The transaction was rolled back, since one of its statements failed.');
    this.release({ isBroken: false });
  }

  /** It never throws: the error to report is the one that led here. */
  async rollBack(): Promise<void> {
    const rolledBack = await this.client?.query('rollback').catch(() => undefined);
    this.release({ isBroken: !rolledBack });
  }

  private async inOwnTransaction<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    await this.begin(true);
    try {
      const result = await this.executeQuery<Row>(query);
      await this.commit();
      return result;
    } catch (error) {
      await this.rollBack();
      throw error;
    }
  }

  private release({ isBroken }: { isBroken: boolean }): void {
    this.client?.release(isBroken);
    this.endTurn?.();
    this.client = this.endTurn = undefined;
  }
}

/** PostgreSQL's text cannot hold NUL. The replacement is as long, so offsets into the text stay right. */
function withoutNul(value: unknown): unknown {
  return typeof value === 'string' ? value.replaceAll('\0', '\uFFFD') : value;
}
