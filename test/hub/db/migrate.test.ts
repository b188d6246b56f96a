import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { formatOf, migrate } from '../../../src/hub/db/migrate.ts';
import { openSqlite } from '../../../src/hub/db/sqlite/sqlite.ts';
import { newUser } from '../../support/user.ts';

const step = (statement) => ({ oldestReader: '0.0.0', apply: (db) => sql.raw(statement).execute(db) });

test('a migration runs after a backup, and one that fails changes nothing', async () => {
  const { tmp } = newUser();
  const database = await openSqlite(join(tmp, 'hub.db'), 'auto');
  const first = step("create table notes as select 'kept' as text");
  const second = step('alter table notes add column extra text');
  const notesIn = ({ db }) => db.selectFrom('notes').selectAll().execute();
  await migrate(database, [first]);

  await expect(migrate(database, [first, second, step('not sql')])).rejects.toThrow('syntax error');
  expect([await formatOf(database.db), await notesIn(database)]).toEqual([1, [{ text: 'kept' }]]);
  await migrate(database, [first, second]);
  expect([await formatOf(database.db), await notesIn(database)]).toEqual([2, [{ text: 'kept', extra: null }]]);

  const backup = await openSqlite(join(tmp, 'backups/format-1.db'), 'auto');
  expect(await notesIn(backup)).toEqual([{ text: 'kept' }]);
  await Promise.all([database.db.destroy(), backup.db.destroy()]);
});
