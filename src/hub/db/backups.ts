import { writeFileSync } from 'node:fs';
import { rm, utimes } from 'node:fs/promises';
import { Mutex } from 'es-toolkit';
import { basename, dirname, join } from 'pathe';
import { listFolder, makePrivateFolder, moveDurably } from '../../system/files.ts';
import { backupsFolder } from '../../system/store-files.ts';

/** A store's backups. Each is a SQLite file, whatever database it was made from. */
export class Backups {
  private readonly mutex = new Mutex();

  constructor(readonly store: string) {}

  /** `fill` gets an empty file. Returns the backup's path. */
  add(label: string, fill: (file: string) => Promise<unknown>): Promise<string> {
    return this.exclusively(async () => {
      const copy = join(backupsFolder(this.store), `${label}.db`);
      makePrivateFolder(dirname(copy));
      await writeWhole(copy, new Date(), fill);
      return copy;
    });
  }

  /** `work` gets an empty file, which is deleted afterwards. */
  withScratchFile<Value>(work: (file: string) => Promise<Value>): Promise<Value> {
    return this.exclusively(async () => {
      const file = join(backupsFolder(this.store), 'scratch.partial');
      makePrivateFolder(dirname(file));
      writeFileSync(file, '', { mode: 0o600 });
      return work(file).finally(() => removePartials(dirname(file)));
    });
  }

  /** So that a purge cannot miss a backup that is under way. It first removes what a kill left of one. */
  async exclusively<Value>(work: () => Promise<Value>): Promise<Value> {
    await this.mutex.acquire();
    try {
      await removePartials(backupsFolder(this.store));
      return await work();
    } finally {
      this.mutex.release();
    }
  }
}

/** A copy that was cut short must not pass for a backup. */
export async function writeWhole(file: string, madeAt: Date, fill: (file: string) => Promise<unknown>): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    writeFileSync(partial, '', { mode: 0o600 });
    await fill(partial);
    await utimes(partial, madeAt, madeAt);
    moveDurably(partial, file);
  } finally {
    await removePartials(dirname(file), basename(file));
  }
}

/** With the log and the lock that SQLite keeps beside each. */
export async function removePartials(folder: string, prefix = ''): Promise<void> {
  for (const name of listFolder(folder))
    if (name.startsWith(prefix) && /\.partial(-wal|-journal|\.lock|\.new.*)?$/.test(name))
      await rm(join(folder, name), { recursive: true, force: true });
}
