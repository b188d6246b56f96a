import type { Cleared } from '../../../protocol/fields.ts';
import { type Actor, transact } from '../../accounts/actor.ts';
import type { Writer } from '../../memory/transaction.ts';
import type { Clear } from '../../memory/purge/clear.ts';
import type { Handler } from '../handler.ts';
import type { Services } from '../services.ts';

interface WriteWrappers {
  /** Compares the notes that the work has written, before the reply. */
  writing<Input, Reply>(work: (writer: Writer, input: Input) => Promise<Reply>): Handler<Input, Reply>;
  /** Erases from the disk and the backups what the work has deleted. */
  erasing(table: Clear['table'], work: (tx: Actor) => Promise<Cleared>): (actor: Actor) => Promise<Cleared>;
}

export function writeWrappers({ asWriter, linker }: Services): WriteWrappers {
  return {
    writing: (work) => async (actor, input) => {
      const reply = await work(asWriter(actor), input);
      await linker.afterWrite();
      return reply;
    },
    erasing: (table, work) => async (actor) => {
      const reply = await transact(actor, work);
      const backups = await asWriter(actor).purger.finishClear(actor, table);
      return { ...reply, ...(backups.length > 0 && actor.user.role === 'admin' && { backups }) };
    },
  };
}
