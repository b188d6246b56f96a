import { accessSync, constants, rmSync, statSync, writeFileSync } from 'node:fs';
import { sql } from 'kysely';
import { dirname } from 'pathe';
import { diskFaultOf, MemhubError, messageOf } from '../../../protocol/errors.ts';
import { oneLine } from '../../../protocol/text.ts';
import { hasRoomForBackup } from '../../../system/backup-files.ts';
import { moveDurably } from '../../../system/files.ts';
import { Backups } from '../backups.ts';
import type { Database } from '../database.ts';
import { isLarge, type Offload, offloadIfLarge } from '../offload.ts';
import { chooseDriver, type SqliteDriver, type SqliteDriverName } from './drivers.ts';
import { damaged, explainError, isDamage } from './failures.ts';
import { type Ownership, SqliteFile } from './file.ts';
import { scrub } from './scrub.ts';
import { SharedConnection } from './shared-connection.ts';
import { copyLive } from './snapshot.ts';

interface SqliteOptions {
  /** For a database that stays open long enough to lose it. */
  lock?: Ownership;
  offload?: Offload;
}

/** The caller must hold the store's owner lock. */
export async function openSqlite(
  file: string,
  wanted: SqliteDriverName | 'auto',
  { lock, offload }: SqliteOptions = {},
): Promise<Database> {
  const driver = await requireDriver(wanted);
  const opened = openFile(driver, file, lock);
  const connection = new SharedConnection(opened);
  const { db, urgentDb } = connection;
  const backups = new Backups(dirname(file));

  return {
    db,
    urgentDb,
    driver: `sqlite-${driver.name}`,
    backUp: (label) => backups.add(label, (copy) => sql`vacuum into ${copy}`.execute(db)),
    snapshot: (label) =>
      backups.add(label, async (copy) => {
        await copyLive(db, opened, copy);
        await offloadIfLarge({ file: copy }, offload, () => sealCopy(copy)).catch((error) => {
          throw isDamage(error) ? damaged(file, 'a copy of it fails the integrity check') : error;
        });
      }),
    backups,
    // A copy that is under way needs the file to stand still.
    scrub: () => backups.exclusively(() => scrub(connection)),
    releaseMemory: () => connection.alone((each) => void each.run('pragma shrink_memory')),
    async findDamage() {
      if (!offload || !isLarge(file) || !hasRoomForBackup(backups.store)) return connection.alone(damageIn);
      const isSound = await backups.withScratchFile(async (copy) => {
        await copyLive(db, opened, copy);
        return offload({ file: copy }).then(
          () => true,
          () => false,
        );
      });
      // Hooks wait for this check, so it is only to say what is wrong.
      return isSound ? [] : connection.alone(damageIn);
    },
  };
}

function damageIn(file: SqliteFile): string[] {
  const rows = file.run('pragma quick_check(5)') as { quick_check: string }[];
  return rows.map((row) => oneLine(row.quick_check.replace(/^\*.*/, ''))).filter((line) => line !== 'ok');
}

/** Throws if the copy is damaged. Otherwise leaves it as a file that any program can read without making a log for it. */
export async function sealCopy(file: string): Promise<void> {
  const opened = openFile(await requireDriver('auto'), file);
  try {
    const [problem] = damageIn(opened);
    if (problem !== undefined) throw damaged(file, problem);
    opened.run('pragma journal_mode = delete');
  } finally {
    opened.close();
  }
}

async function requireDriver(wanted: SqliteDriverName | 'auto'): Promise<SqliteDriver> {
  const driver = await chooseDriver(wanted);
  if (driver) return driver;
  const hint = 'Run `memhub config set sqlite_driver auto`.';
  throw new MemhubError('invalid_input', 'This runtime has no node:sqlite with FTS5.', hint);
}

function openFile(driver: SqliteDriver, file: string, lock?: Ownership): SqliteFile {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  // SQLite would take it for a new database, and drop the log beside it.
  if (size === 0) throw damaged(file, 'it is empty');
  try {
    if (size === undefined) createFile(driver, file);
    // SQLite would not say why it cannot write.
    accessSync(file, constants.R_OK | constants.W_OK);
    return new SqliteFile(driver, file, lock);
  } catch (error) {
    const known = explainError(error, file);
    if (known instanceof MemhubError || diskFaultOf(error)) throw known;
    throw new MemhubError(
      'invalid_file',
      `Cannot open ${file}: ${messageOf(error)}`,
      'Close any other program that has it open.',
    );
  }
}

/** Private from the start, and under its own name only once it is a database. */
function createFile(driver: SqliteDriver, file: string): void {
  const fresh = `${file}.new`;
  rmSync(`${fresh}-wal`, { force: true });
  writeFileSync(fresh, '', { mode: 0o600 });
  driver.open(fresh).close();
  moveDurably(fresh, file);
}
