// Reads another program's live SQLite database from its bytes. Neither driver will do: even read-only, node:sqlite
// takes locks and creates `-shm` and `-wal` files, and node-sqlite3-wasm makes a lock folder and deletes the log.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cell, cellsOf, cellWithRowid, type Value } from './btree.ts';
import { PageFile, type Pages } from './pages.ts';
import { readSchema, type TableSchema } from './schema.ts';

const PAUSES_MS = [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
const SCHEMA_VERSION_AT = 40;

/** A column that was added after the row was written is missing from it. */
export type Row = Partial<Record<string, Value>>;

export interface Match {
  key: string;
  rowid: number;
}

/** A table that is not there has no rows. */
export class Snapshot {
  constructor(
    private readonly pages: Pages,
    private readonly schema: Map<string, TableSchema>,
  ) {}

  *rows(name: string): Generator<Row & { rowid: number }> {
    const table = this.schema.get(name);
    if (table) for (const cell of cellsOf(this.pages, table.root)) yield { ...rowOf(table, cell), rowid: cell.rowid };
  }

  /** Undefined if the row is gone, or too long. */
  row(name: string, rowid: number): Row | undefined {
    const cell = this.cell(name, rowid);
    return cell && rowOf(this.schema.get(name)!, cell);
  }

  /** Does not read the row. */
  bytesOf(name: string, rowid: number): number {
    return this.cell(name, rowid)?.bytes ?? 0;
  }

  /** The rowids where `column` is `key`, in the order of the column `then` if an index has both. */
  find(name: string, column: string, key: string, then?: string): number[] {
    return this.search(name, [column, then], key, (found) => found === key).map(({ rowid }) => rowid);
  }

  findOne(name: string, column: string, key: string): Row | undefined {
    const [rowid] = this.find(name, column, key);
    return rowid === undefined ? undefined : this.row(name, rowid);
  }

  startingWith(name: string, column: string, prefix: string): Match[] {
    return this.search(name, [column], prefix, (found) => found.startsWith(prefix));
  }

  /** `from` is ASCII, against which JavaScript orders any text as SQLite does. */
  private search(
    name: string,
    [column, then]: [string, string?],
    from: string,
    isMatch: (key: string) => boolean,
  ): Match[] {
    const usable = this.schema.get(name)?.indexes.filter(({ columns }) => columns[0] === column) ?? [];
    const index = usable.find(({ columns }) => columns[1] === then) ?? usable[0];
    const matches: Match[] = [];
    if (!index) {
      for (const { [column]: key, rowid } of this.rows(name))
        if (typeof key === 'string' && isMatch(key)) matches.push({ key, rowid });
      return matches;
    }
    const isBefore = (cell: Cell): boolean => {
      const key = cell.values()?.[0];
      return typeof key === 'string' ? key < from : !Buffer.isBuffer(key);
    };
    for (const cell of cellsOf(this.pages, index.root, isBefore)) {
      const [key, ...others] = cell.values() ?? [];
      if (typeof key !== 'string' || !isMatch(key)) break;
      matches.push({ key, rowid: Number(others.at(-1)) });
    }
    return matches;
  }

  private cell(name: string, rowid: number): Cell | undefined {
    const table = this.schema.get(name);
    return table && cellWithRowid(this.pages, table.root, rowid);
  }
}

function rowOf({ columns, rowidColumn }: TableSchema, cell: Cell): Row | undefined {
  const values = cell.values();
  if (!values) return undefined;
  const row: Row = {};
  columns.forEach((column, index) => (row[column] = column === rowidColumn ? cell.rowid : values[index]));
  return row;
}

/** Holds no file open between reads, so it needs no closing. */
export class ForeignDatabase {
  private readonly file: PageFile;
  private schema?: { version: number; tables: Map<string, TableSchema> };

  constructor(readonly path: string) {
    this.file = new PageFile(path);
  }

  /** `query` sees one commit. It runs again if a checkpoint overtook it, so keep it short, and free of side effects. */
  async read<Result>(query: (snapshot: Snapshot) => Result): Promise<Result> {
    for (const pause of PAUSES_MS) {
      const read = this.attempt(query);
      if (read) return read.value;
      this.schema = undefined;
      await sleep(pause);
    }
    throw new Error(`Cannot read ${this.path}: its owner is in the middle of a write.`);
  }

  private attempt<Result>(query: (snapshot: Snapshot) => Result): { value: Result } | undefined {
    try {
      return this.file.tryReading((pages) => {
        const version = pages.at(1).readUInt32BE(SCHEMA_VERSION_AT);
        if (this.schema?.version !== version) this.schema = { version, tables: readSchema(pages) };
        return query(new Snapshot(pages, this.schema.tables));
      });
    } catch (cause) {
      throw new Error(`Cannot read ${this.path}: ${(cause as Error).message}.`, { cause });
    }
  }
}
