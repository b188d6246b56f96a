// Urgent requests beside long work, on SQLite's one connection.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { giveWay, urgently } from '../../../src/hub/db/give-way.ts';
import { countInSlices, inSlices, tallyInSlices } from '../../../src/hub/db/slices.ts';
import { openSqlite } from '../../../src/hub/db/sqlite/sqlite.ts';
import { newUser } from '../../support/user.ts';

async function newDatabase() {
  const file = join(newUser().tmp, 'test.db');
  const database = await openSqlite(file, 'auto');
  onTestFinished(() => database.db.destroy());
  await sql`create table things (id integer primary key, name text)`.execute(database.db);
  return { ...database, file };
}

const add = (db, name) => db.insertInto('things').values({ name }).execute();
const namesIn = async (db) => (await db.selectFrom('things').select('name').execute()).map(({ name }) => name);

/** A transaction that goes on, giving way, until `request` has been answered. */
function duringTransaction(db, request, end = () => {}) {
  return db.transaction().execute(async (tx) => {
    await add(tx, 'long');
    let isAnswered = false;
    const answer = urgently(request()).finally(() => (isAnswered = true));
    answer.catch(() => {});
    for (const isOver = () => isAnswered; !isOver();) await giveWay(tx);
    await end(tx);
    return answer.catch((error) => error.message);
  });
}

test('an urgent request is answered inside a long transaction, and an ordinary one after it', async () => {
  const { db, urgentDb } = await newDatabase();
  let ordinary;
  const request = () => ((ordinary = namesIn(db)), namesIn(urgentDb));
  expect(await duringTransaction(db, request, (tx) => add(tx, 'last'))).toEqual(['long']);
  expect(await ordinary).toEqual(['long', 'last']);
});

test("an urgent request's failed transaction undoes only its own rows", async () => {
  const { db, urgentDb } = await newDatabase();
  async function request() {
    await urgentDb.transaction().execute((tx) => add(tx, 'kept'));
    await urgentDb.transaction().execute((tx) => add(tx, 'undone').then(() => Promise.reject(new Error('failed'))));
  }
  expect(await duringTransaction(db, request)).toBe('failed');
  expect(await namesIn(db)).toEqual(['long', 'kept']);
});

test('a long transaction that fails after it has lent the connection leaves nothing', async () => {
  const { db, urgentDb } = await newDatabase();
  const request = () => urgentDb.transaction().execute((tx) => add(tx, 'logged'));
  await expect(duringTransaction(db, request, () => Promise.reject(new Error('failed')))).rejects.toThrow('failed');
  await add(urgentDb, 'later');
  expect(await namesIn(db)).toEqual(['later']);
});

async function fill(db, count) {
  await sql`with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})
    insert into things select i, 'name-' || (i * 7919 % ${count}) || '-' || hex(zeroblob(i % 40)) from n`.execute(db);
}

test('slices cover each row once, across gaps', async () => {
  const { db } = await newDatabase();
  await fill(db, 13_000);
  await db.deleteFrom('things').where('id', '>', 3990).where('id', '<', 8005).execute();
  const odd = db.selectFrom('things').where(sql`id % 2`, '=', 1);
  const ids = [];
  for await (const rows of inSlices(db, 'things', odd.select('id'))) ids.push(...rows.map(({ id }) => id));
  expect(ids).toEqual((await odd.select('id').execute()).map(({ id }) => id));
  expect(await countInSlices(db, 'things', odd)).toBe(ids.length);
  const byRest = odd.select(sql`id % 3`.as('rest')).groupBy('rest');
  const tally = await tallyInSlices(db, 'things', byRest);
  expect(tally).toEqual([0, 1, 2].map((rest) => ({ rest, count: ids.filter((id) => id % 3 === rest).length })));
});

test('a scrub leaves no byte of the deleted rows in a file of several slices, and all the others', async () => {
  const { db, scrub, findDamage, file } = await newDatabase();
  await sql`create index by_name on things (name)`.execute(db);
  await fill(db, 40_000);
  await sql`create virtual table words using fts5(name, content = things, tokenize = "ascii tokenchars '-'")`.execute(
    db,
  );
  await sql`insert into words (words) values ('rebuild')`.execute(db);
  await sql`insert into words (words, rowid, name) select 'delete', id, name from things where id % 7 = 0`.execute(db);
  const deleted = await db
    .deleteFrom('things')
    .where(sql`id % 7`, '=', 0)
    .returning('name')
    .execute();
  const kept = await namesIn(db);
  await scrub();

  const bytes = [file, `${file}-wal`].map((path) => readFileSync(path, 'latin1')).join();
  const left = new Set(bytes.match(/name-\d+-/g));
  expect(left.size).toBe(kept.length);
  expect(deleted.filter(({ name }) => left.has(name.replace(/0*$/, '')))).toEqual([]);
  expect([await findDamage(), await namesIn(db)]).toEqual([[], kept]);
});
