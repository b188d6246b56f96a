// The advisory locks of a write. One that runs alone holds the hub's lock, as every write of an older memhub does. The
// others share that lock, and hold those that they name.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { intersection, Semaphore } from 'es-toolkit';
import type { PoolClient } from 'pg';

/** The first half of each of memhub's advisory locks: "mhub". Named locks have the next number. */
export const LOCK_SPACE = 0x6d_68_75_62;
/** With one that runs alone, and two jobs' locks, they leave connections for reads. */
const WRITERS = 8;
const FIRST_PATIENCE_MS = 250;
const POLL_MS = 50;
const LOCK_NOT_AVAILABLE = '55P03';
/** No lock has this number. */
const ALONE = 0.5;

// A stricter isolation would take its snapshot before the locks are granted. The timeout frees those of a frozen replica.
const BEGIN = `begin isolation level read committed; set local idle_in_transaction_session_timeout = '60s';`;
const HOLDERS = `select virtualtransaction as holder from pg_locks join pg_database on pg_database.oid = database
  where locktype = 'advisory' and classid = ${LOCK_SPACE} and objid = 0 and granted and datname = current_database()`;

/** In the one order in which everyone takes them. Two names with one number only wait for each other. */
export function numbersOf(names: readonly unknown[]): number[] {
  const numbers = names.map((name) => createHash('sha256').update(String(name)).digest().readInt32BE());
  return [...new Set(numbers)].toSorted((a, b) => a - b);
}

export async function beginWriting(client: PoolClient, locks?: number[]): Promise<void> {
  if (!locks) return beginAlone(client);
  const named = locks.map((lock) => `select pg_advisory_xact_lock(${LOCK_SPACE + 1}, ${lock});`);
  await client.query(`${BEGIN} ${named.join(' ')} select pg_advisory_xact_lock_shared(${LOCK_SPACE}, 0)`);
}

/** Everyone queues behind it while it waits. So it leaves the queue to wait for a long write, and is then more patient. */
async function beginAlone(client: PoolClient): Promise<void> {
  for (let patienceMs = FIRST_PATIENCE_MS; ; patienceMs *= 2) {
    try {
      return void (await client.query(`${BEGIN} set local lock_timeout = ${patienceMs};
        select pg_advisory_xact_lock(${LOCK_SPACE}, 0); set local lock_timeout = default`));
    } catch (error) {
      if ((error as { code?: string }).code !== LOCK_NOT_AVAILABLE) throw error;
      await client.query('rollback');
      await outlastHolders(client);
    }
  }
}

async function outlastHolders(client: PoolClient): Promise<void> {
  const holders = async (): Promise<string[]> => (await client.query(HOLDERS)).rows.map(({ holder }) => holder);
  for (let left = await holders(); left.length > 0; left = intersection(left, await holders())) await sleep(POLL_MS);
}

/** A replica's writers wait here, and not on the locks, where each would hold a connection that a read needs. */
export class Turns {
  private readonly last = new Map<number, Promise<void>>();
  private readonly open = new Set<Promise<void>>();
  private readonly writers = new Semaphore(WRITERS);

  /** Returns the function that ends the turn. */
  async take(locks?: number[]): Promise<() => void> {
    const queues = locks ?? [ALONE];
    const before = queues.map((queue) => this.last.get(queue));
    let end = (): void => {};
    const turn = new Promise<void>((resolve) => (end = resolve));
    for (const queue of queues) this.last.set(queue, turn);
    this.open.add(turn);
    await Promise.all(before);
    if (locks) await this.writers.acquire();
    return () => {
      if (locks) this.writers.release();
      for (const queue of queues) if (this.last.get(queue) === turn) this.last.delete(queue);
      this.open.delete(turn);
      end();
    };
  }

  async finish(): Promise<void> {
    await Promise.all(this.open);
  }
}
