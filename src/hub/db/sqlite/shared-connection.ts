// SQLite's one connection, for two kinds of caller. Ordinary ones take turns at it. Urgent ones go first, and borrow it
// from a long transaction wherever that gives way.
import { Mutex } from 'es-toolkit';
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import { giveWay, LEND, letUrgentPass } from '../give-way.ts';
import type { Db, Tables } from '../tables.ts';
import type { SqliteFile } from './file.ts';

export class SharedConnection {
  readonly db = this.kyselyFor('ordinary');
  readonly urgentDb = this.kyselyFor('urgent');
  /** Held by the ordinary caller whose turn it is, also while it lends. */
  private readonly turn = new Mutex();
  /** Held by whoever may run a statement. */
  private readonly use = new Mutex();
  /** Set while a transaction lends. */
  private loan?: { isUsed: boolean };

  constructor(private readonly file: SqliteFile) {}

  /** Runs `work` while no transaction is open. */
  async alone<Value>(work: (file: SqliteFile) => Value): Promise<Value> {
    await this.acquire('ordinary');
    try {
      return work(this.file);
    } finally {
      this.release('ordinary');
    }
  }

  private async acquire(lane: Lane): Promise<void> {
    if (lane === 'ordinary') {
      await giveWay();
      await this.turn.acquire();
    }
    await this.use.acquire();
  }

  private release(lane: Lane): void {
    this.use.release();
    if (lane === 'ordinary') this.turn.release();
  }

  private async lend(): Promise<void> {
    const loan = (this.loan = { isUsed: false });
    this.use.release();
    await letUrgentPass();
    await this.use.acquire();
    this.loan = undefined;
    // It fails if a borrower met a full disk, on which SQLite undoes the whole transaction.
    if (loan.isUsed) this.file.run('release loan');
  }

  private async run({ sql, parameters }: CompiledQuery): Promise<unknown[]> {
    if (sql === LEND) return this.lend().then(() => []);
    if (this.loan?.isUsed === false) {
      this.file.run('savepoint loan');
      this.loan.isUsed = true;
    }
    return this.file.run(sql, parameters);
  }

  private kyselyFor(lane: Lane): Db {
    const connection: DatabaseConnection = {
      executeQuery: async (query) => ({ rows: (await this.run(query)) as never[] }),
      streamQuery() {
        throw new Error('Rows are not streamed.');
      },
    };
    const either = async (own: string[], borrowed: string[]): Promise<void> => {
      for (const sql of this.loan ? borrowed : own) await this.run({ sql, parameters: [] } as never);
    };
    const driver: Driver = {
      async init() {},
      acquireConnection: () => this.acquire(lane).then(() => connection),
      releaseConnection: async () => this.release(lane),
      beginTransaction: () => either(['begin'], ['savepoint borrower']),
      commitTransaction: () => either(['commit'], ['release borrower']),
      // SQLite rolls back by itself on a full disk. That error is the one to report, not this second one.
      rollbackTransaction: () => either(['rollback'], ['rollback to borrower', 'release borrower']).catch(() => {}),
      destroy: async () => this.file.close(),
    };
    return new Kysely<Tables>({
      dialect: {
        createDriver: () => driver,
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createAdapter: () => new SqliteAdapter(),
        createIntrospector: (db) => new SqliteIntrospector(db),
      },
    });
  }
}

type Lane = 'ordinary' | 'urgent';
