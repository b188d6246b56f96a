import type { Actor } from '../accounts/actor.ts';
import { transactOn } from '../db/locks.ts';
import { settleCounts } from './index/counts.ts';
import { IndexWriter } from './index/index-writer.ts';
import type { Purger } from './purge/purger.ts';

/** An actor who changes memories. */
export interface Writer extends Actor {
  /** Called after the commit. Passages that were added to the index are for models to process. */
  onWritten(hasAddedPassages: boolean): void;
  purger: Purger;
}

/** A transaction that keeps the search index in step with the memories that it changes. */
export interface MemoryTx extends Actor {
  index: IndexWriter;
}

/**
 * It runs alone, unless `kbs` has the ids of the knowledge bases whose memories are all that it changes. `work` must
 * then be repeatable: if it meets a memory of another, as after a move, it is undone and runs again, alone.
 */
export async function writeMemories<Value>(
  writer: Writer,
  work: (tx: MemoryTx) => Promise<Value>,
  kbs?: string[],
): Promise<Value> {
  const locks = kbs?.map((kb) => `kb ${kb}` as const);
  const { value, index, isAlone } = await transactOn(writer.db, locks, async (db, alone) => {
    const tx = { ...writer, db, lockedKbs: alone ? undefined : kbs, index: new IndexWriter(db, alone) };
    const result = await work(tx);
    await tx.index.flush();
    return { value: result, index: tx.index, isAlone: alone };
  });
  // The write has succeeded, whatever happens to this.
  if (!isAlone) await settleCounts(writer.db).catch(() => {});
  writer.onWritten(index.hasAdded);
  return value;
}
