// The part of a purge that follows its transaction: clearing the disk, the backups and the logs, and keeping it that way.
import { existsSync } from 'node:fs';
import { dirname } from 'pathe';
import { messageOf } from '../../../protocol/errors.ts';
import type { Log } from '../../../system/log.ts';
import { addToLedger, readLedger } from '../../../system/purge-ledger.ts';
import { Quotes } from '../../../system/quotes.ts';
import { databaseFile, hubLogFile, hubOf } from '../../../system/store-files.ts';
import type { Actor } from '../../accounts/actor.ts';
import { removePartials } from '../../db/backups.ts';
import type { Database } from '../../db/database.ts';
import type { Offload } from '../../db/offload.ts';
import { isDamage } from '../../db/sqlite/failures.ts';
import type { Clear } from './clear.ts';
import { copiesIn, type Erasure, purgeCopy, replacedStores } from './copies.ts';
import { type Purge, repeatPurge, type Tombstone, TOMBSTONE_COLUMNS } from './erase.ts';

/** `is_finished` once every copy has had it. */
type Entry = Omit<Purge, 'phrases'> & { is_finished: boolean };

export interface PurgerOptions {
  log: Log;
  offload?: Offload;
  /** Clears the files that memhub keeps outside the store on the hub's machine. */
  purgeHome?(quotes: Quotes): Promise<void>;
}

export class Purger {
  private readonly store: string;
  private underWay = 0;

  constructor(
    private readonly database: Database,
    private readonly options: PurgerOptions,
  ) {
    this.store = database.backups.store;
  }

  /** Returns the copies that may still hold the text. */
  async finish({ user }: Actor, purges: Purge[]): Promise<string[]> {
    this.underWay++;
    try {
      this.record(purges, false);
      await this.database.scrub();
      if (!existsSync(this.store)) return [];
      // The files belong to whoever runs the hub.
      if (user.role === 'admin') await this.purgeLogs(quotesOf(purges));
      return await this.purgeCopies(purges);
    } finally {
      this.underWay--;
    }
  }

  /** Follows the transaction that erased the user's records. Returns the copies that may still hold them. */
  async finishClear({ user }: Actor, table: Clear['table']): Promise<string[]> {
    await this.database.scrub();
    if (!existsSync(this.store)) return [];
    const clear = { owner_id: user.id, table };
    const { damaged, postponed } = await this.database.backups.exclusively(() => this.eraseFromCopies({ clear }));
    return [...damaged, ...postponed];
  }

  /** Before the hub serves: the database may be a backup from before a purge, however it got there. */
  async repeatMissing(): Promise<void> {
    const ledger = readLedger<Entry>(this.store);
    if (ledger.length === 0) return;
    const present = new Set((await this.tombstones()).map(({ id }) => id));
    const repeated: boolean[] = [];
    for (const purge of ledger.filter(({ tombstone }) => !present.has(tombstone.id)))
      repeated.push(await this.database.db.transaction().execute((db) => repeatPurge(db, purge)));
    if (repeated.includes(true)) await this.database.scrub();
  }

  /** Takes up the purges that a kill or a full disk cut short, and those of an earlier version or another replica. */
  async catchUp(): Promise<void> {
    const tombstones = await this.tombstones();
    const ledger = new Map(readLedger<Entry>(this.store).map((entry) => [entry.tombstone.id, entry]));
    const open = tombstones
      .map(
        (tombstone): Entry =>
          ledger.get(tombstone.id) ?? { tombstone, owners: [tombstone.owner_id], is_finished: false },
      )
      .filter(({ is_finished }) => !is_finished);
    if (open.length === 0 || this.underWay > 0 || !existsSync(this.store)) return;
    this.record(open, false);
    const [left] = await this.purgeCopies(open);
    if (left) throw new Error(`${left} may still hold what was purged.`);
  }

  private tombstones(): Promise<Tombstone[]> {
    const memories = this.database.db.selectFrom('memories').select(TOMBSTONE_COLUMNS);
    // By the URI, which has an index.
    return memories
      .where('uri', '>', 'purged://')
      .where('uri', '<', 'purged:/0')
      .where('purged_at', 'is not', null)
      .execute();
  }

  /** A replica may have no folder, or one that it cannot write to. */
  private record(purges: Purge[], is_finished: boolean): void {
    try {
      if (existsSync(this.store))
        addToLedger(
          this.store,
          purges.map(({ tombstone, owners, session_id }): Entry => ({ tombstone, owners, session_id, is_finished })),
        );
    } catch (error) {
      if (!this.database.replicas) throw error;
    }
  }

  private async purgeLogs(quotes: Quotes): Promise<void> {
    const logs = [this.store, ...replacedStores(this.store)].map(hubLogFile).flatMap((file) => [file, `${file}.1`]);
    await blankExisting(logs, quotes);
    await this.options.purgeHome?.(quotes);
  }

  private purgeCopies(purges: Purge[]): Promise<string[]> {
    return this.database.backups.exclusively(async () => {
      const { damaged, postponed } = await this.eraseFromCopies({ purges });
      // SQL cannot reach into these, and the user may yet want to salvage the rest.
      await blankExisting(
        damaged.flatMap((file) => [file, `${file}-wal`]),
        quotesOf(purges),
      );
      if (postponed.length === 0) this.record(purges, true);
      return [...damaged, ...postponed];
    });
  }

  private async eraseFromCopies(erasure: Erasure): Promise<Record<'damaged' | 'postponed', string[]>> {
    for (const name of ['hub.db', 'restored.db']) await removePartials(this.store, name);
    const [damaged, postponed]: [string[], string[]] = [[], []];
    for (const file of copiesIn(this.store)) {
      try {
        await whileUnused(file, () => purgeCopy(file, erasure, this.options.offload));
      } catch (error) {
        this.options.log(`purge: ${file}: ${messageOf(error)}`);
        (isDamage(error) ? damaged : postponed).push(file);
      }
    }
    return { damaged, postponed };
  }
}

function quotesOf(purges: Purge[]): Quotes {
  return new Quotes(purges.flatMap(({ phrases = [] }) => phrases));
}

async function blankExisting(files: string[], quotes: Quotes): Promise<void> {
  for (const file of files) if (existsSync(file)) await quotes.blankFile(file);
}

/** `store migrate` runs a hub on a replaced database. */
async function whileUnused(file: string, work: () => Promise<void>): Promise<void> {
  if (file !== databaseFile(dirname(file))) return work();
  const lock = await hubOf(dirname(file)).acquire(0);
  if (!lock) throw new Error('A hub is using it.');
  await work().finally(lock.release);
}
