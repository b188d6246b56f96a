import { migrate } from '../migrate.ts';
import { openSqlite } from '../sqlite/sqlite.ts';
import { type Address, parseAddress } from './address.ts';
import { copyFromSqlite, type Counts, requireEmpty } from './copy.ts';
import { openPostgres } from './postgres.ts';

interface Destination {
  name: string;
  /** Throws unless a store could be copied into it. It writes nothing. */
  check(): Promise<void>;
  /** `file` is a private copy of a store's database, which this may bring up to date. */
  fillFrom(file: string, onProgress: (rows: number) => void): Promise<Counts>;
}

export function postgresDestination(url: string): Destination {
  const address = parseAddress(url);
  return {
    name: address.shown,
    async check() {
      const { db } = await connect(address);
      await requireEmpty(db, address).finally(() => db.destroy());
    },
    async fillFrom(file, onProgress) {
      const source = await openSqlite(file, 'auto');
      try {
        await migrate(source);
        const target = await connect(address);
        return await copyFromSqlite(source.db, target, address, onProgress).finally(() => target.db.destroy());
      } finally {
        await source.db.destroy();
      }
    },
  };
}

function connect(address: Address): ReturnType<typeof openPostgres> {
  return openPostgres(address, '', () => {});
}
