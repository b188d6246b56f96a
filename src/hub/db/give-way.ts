// A hub has one thread and, on SQLite, one connection. Long work shares both with the requests that an agent waits for.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { CompiledQuery } from 'kysely';
import type { Steps } from '../../protocol/steps.ts';
import { within } from '../../system/time.ts';
import { isPostgres } from './database.ts';
import type { Db } from './tables.ts';

const SLICE_MS = 12;
/** On a busy hub there is always an urgent request, and other work must still move. */
const MAX_WAIT_MS = 120;

/** Never run: SQLite's driver lends the transaction's connection to urgent requests. */
export const LEND = '-- lend';

const urgent = new Set<Promise<unknown>>();
let heldSince: number | undefined;

/** Other work pauses for it. */
export function urgently<Value>(work: Promise<Value>): Promise<Value> {
  const settled = work.then(
    () => urgent.delete(settled),
    () => urgent.delete(settled),
  ) as Promise<unknown>;
  urgent.add(settled);
  return work;
}

/** Whether the thread has gone a whole slice without a turn of the event loop. */
function isOverdue(): boolean {
  if (heldSince === undefined) {
    heldSince = performance.now();
    void nextTurn().then(() => (heldSince = undefined));
  }
  return performance.now() - heldSince > SLICE_MS;
}

export async function letUrgentPass(): Promise<void> {
  // One turn accepts a connection, and the next reads its request.
  await nextTurn();
  await nextTurn();
  if (urgent.size > 0) await within(MAX_WAIT_MS, Promise.all(urgent));
  isOverdue();
}

/**
 * Call it often in long work. Inside a transaction, give that: urgent requests then read what it has written so far,
 * and what they log joins it. So call it only where the rows make sense to a recall.
 */
export async function giveWay(db?: Db): Promise<void> {
  if (!isOverdue()) return;
  if (!db?.isTransaction) await letUrgentPass();
  // An urgent request may be waiting for this transaction's locks.
  else if (isPostgres(db)) await nextTurn().then(isOverdue);
  else await db.executeQuery(CompiledQuery.raw(LEND));
}

export async function runGivingWay<Result>(steps: Steps<Result>, db?: Db): Promise<Result> {
  for (; ; await giveWay(db)) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

export async function mapGivingWay<From, To>(items: Iterable<From>, convert: (item: From) => To): Promise<To[]> {
  const converted: To[] = [];
  for (const item of items) {
    converted.push(convert(item));
    if (isOverdue()) await letUrgentPass();
  }
  return converted;
}
