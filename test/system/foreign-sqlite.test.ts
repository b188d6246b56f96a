import { deepStrictEqual } from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import sqlite from 'node-sqlite3-wasm';
import { expect, onTestFinished, test } from 'vitest';
import { ForeignDatabase } from '../../src/system/foreign-sqlite/database.ts';
import { describeWith, PROGRAMS } from '../support/programs.ts';
import { holdsSlowly } from '../support/properties.ts';
import { liveDatabase, scratchFolder } from '../support/readers.ts';

const TABLE = 'CREATE TABLE t (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)';
const valuesIn = (reader) => reader.read((snapshot) => Array.from(snapshot.rows('t'), ({ value }) => value));

function newDatabase(setup) {
  const folder = scratchFolder();
  const file = join(folder, 'app.db');
  const writer = liveDatabase(file, setup);
  writer.exec(TABLE);
  return { folder, file, writer, reader: new ForeignDatabase(file) };
}

test('reads what SQLite reads, through any writes, checkpoints and page sizes', async () => {
  const key = fc.tuple(fc.constantFrom('a:', 'b:', '缓存', 'k'.repeat(300)), fc.nat(40)).map((parts) => parts.join(''));
  const value = fc.oneof(
    fc.constant(null),
    fc.maxSafeInteger(),
    fc.integer({ min: -2, max: 2 }),
    fc.float({ min: 1, max: 9, noNaN: true }),
    fc.nat(6000).map((length) => '旧x'.repeat(length)),
    fc.uint8Array({ minLength: 1 }).map((bytes) => Buffer.from(bytes)),
  );
  const change = fc.oneof(
    { weight: 12, arbitrary: fc.tuple(fc.constant('INSERT INTO t VALUES (?, ?)'), key, value) },
    fc.tuple(fc.constant('DELETE FROM t WHERE key = ?'), key),
    fc.constantFrom(['PRAGMA wal_checkpoint(PASSIVE)'], ['PRAGMA wal_checkpoint(TRUNCATE)'], ['VACUUM']),
  );
  const rounds = fc.array(fc.array(change, { minLength: 20, maxLength: 40 }), { minLength: 3, maxLength: 3 });
  await holdsSlowly(6, fc.constantFrom(512, 4096, 65_536), rounds, async (pageSize, changes) => {
    const { writer, reader } = newDatabase(`PRAGMA page_size = ${pageSize}`);
    for (const round of changes) {
      for (const [sql, ...values] of round) writer.run(sql, values);
      const rows = writer
        .all('SELECT rowid, key, value FROM t ORDER BY key')
        .map((row) => ({ ...row, value: row.value instanceof Uint8Array ? Buffer.from(row.value) : row.value }));
      await reader.read((snapshot) => {
        deepStrictEqual(
          [...snapshot.rows('t')],
          rows.toSorted((a, b) => a.rowid - b.rowid),
        );
        for (const { rowid, ...row } of rows) deepStrictEqual(snapshot.findOne('t', 'key', row.key), row);
        for (const prefix of ['a:', 'b:1', 'k', 'z'])
          expect(snapshot.startingWith('t', 'key', prefix).map(({ rowid }) => rowid)).toEqual(
            rows.filter((row) => row.key.startsWith(prefix)).map(({ rowid }) => rowid),
          );
      });
    }
    writer.close();
  });
});

test('knows added columns, the rowid by another name, and which indexes it can use', async () => {
  const { writer, reader } = newDatabase();
  writer.exec(`CREATE TABLE "odd" (n INTEGER PRIMARY KEY, -- a comment, with (a bracket
      [owner] TEXT DEFAULT 'a,b', \`rank\` NUMERIC(4, 2), name TEXT, CONSTRAINT once UNIQUE (name, rank));
    CREATE INDEX some ON odd (owner) WHERE rank > 1;
    INSERT INTO odd VALUES (7, 'li', 2, 'x'), (8, 'li', 1, 'x'), (9, 'bo', 0, 'y')`);
  expect(await reader.read((snapshot) => snapshot.find('odd', 'owner', 'li'))).toEqual([7, 8]);
  expect(await reader.read((snapshot) => snapshot.find('odd', 'name', 'x', 'rank'))).toEqual([8, 7]);
  writer.exec(`ALTER TABLE odd ADD note TEXT; UPDATE odd SET note = 'new' WHERE n = 9`);
  expect(await reader.read((snapshot) => [7, 9, 10].map((rowid) => snapshot.row('odd', rowid)))).toEqual([
    { n: 7, owner: 'li', rank: 2, name: 'x' },
    { n: 9, owner: 'bo', rank: 0, name: 'y', note: 'new' },
    undefined,
  ]);
  expect(await reader.read((snapshot) => snapshot.find('absent', 'key', 'a'))).toEqual([]);
});

test('sees commits that are only in the log, no open or torn one, and leaves the folder as it was', async () => {
  const { folder, file, writer, reader } = newDatabase();
  writer.exec(`INSERT INTO t VALUES ('a', 'first'); INSERT INTO t VALUES ('b', 'second')`);
  const log = readFileSync(`${file}-wal`);
  writer.exec(`PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES ('c', zeroblob(200000))`);
  expect(statSync(`${file}-wal`).size).toBeGreaterThan(log.length);
  const state = () => ['.', ...readdirSync(folder)].map((name) => [name, statSync(join(folder, name)).ctimeMs]);
  const before = state();
  expect(await valuesIn(reader)).toEqual(['first', 'second']);
  expect(state()).toEqual(before);

  const torn = join(folder, 'torn.db');
  writeFileSync(torn, readFileSync(file));
  writeFileSync(`${torn}-wal`, log.fill(1, log.length - 8));
  expect(await valuesIn(new ForeignDatabase(torn))).toEqual(['first']);
});

test.each(['PASSIVE', 'TRUNCATE'])('reads again when a %s checkpoint overtakes it', async (mode) => {
  const { writer, reader } = newDatabase();
  writer.exec(`CREATE TABLE u (value); INSERT INTO u VALUES (1); INSERT INTO t VALUES ('a', 1);
    PRAGMA wal_checkpoint(TRUNCATE); CREATE TABLE later (value)`);
  let reads = 0;
  const seen = await reader.read((snapshot) => {
    const first = snapshot.row('t', 1).value;
    if (reads++ === 0) writer.exec(`UPDATE t SET value = 2; UPDATE u SET value = 2; PRAGMA wal_checkpoint(${mode})`);
    return [first, snapshot.row('u', 1).value];
  });
  expect(seen).toEqual([2, 2]);
});

test('waits for a writer that uses a rollback journal', async () => {
  const file = join(scratchFolder(), 'app.db');
  const writer = new sqlite.Database(file);
  onTestFinished(() => writer.close());
  writer.exec(`${TABLE}; PRAGMA cache_size = 1; BEGIN; INSERT INTO t VALUES ('a', zeroblob(200000))`);
  const reading = valuesIn(new ForeignDatabase(file));
  writer.exec(`UPDATE t SET value = 'whole'; COMMIT`);
  expect(await reading).toEqual(['whole']);
});

test('a damaged file gives rows or an error that names it, and never hangs', async () => {
  const { folder, file, writer } = newDatabase('PRAGMA page_size = 512');
  for (let row = 0; row < 60; row++) writer.run('INSERT INTO t VALUES (?, ?)', [`key ${row}`, 'x'.repeat(row * 15)]);
  writer.close();
  const [whole, damaged] = [readFileSync(file), join(folder, 'damaged.db')];
  const place = fc.tuple(fc.nat(whole.length / 512 - 1), fc.oneof(fc.nat(20), fc.nat(511)), fc.nat(255));
  await holdsSlowly(100, fc.array(place, { minLength: 1 }), async (damage) => {
    const bytes = Buffer.from(whole);
    for (const [page, at, byte] of damage) bytes[page * 512 + at] = byte;
    writeFileSync(damaged, bytes);
    await new ForeignDatabase(damaged)
      .read((snapshot) => [...snapshot.rows('t'), snapshot.startingWith('t', 'key', 'key')])
      .catch((error) => expect(error.message).toContain(`Cannot read ${damaged}: `));
  });
});

describeWith(['sqlite3'], 'beside a native SQLite that writes and checkpoints', () => {
  test('each read is of one commit', async () => {
    const file = join(scratchFolder(), 'app.db');
    const writer = spawn(PROGRAMS.sqlite3, ['-bail', file]);
    onTestFinished(() => void writer.kill());
    writer.stdin.write(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 200; ${TABLE};
      INSERT INTO t SELECT printf('%.900c%d', 'k', value), 0 FROM generate_series(1, 40); SELECT 'ready';\n`);
    for (let printed = ''; !printed.includes('ready');) printed += await once(writer.stdout, 'data');
    const move = (index) =>
      `UPDATE t SET value = value + iif(rowid = ${index % 40} + 1, 1, -1) WHERE rowid - 1 IN (${index % 40}, ${(index + 17) % 40});\n`;
    writer.stdin.end(Array.from({ length: 4000 }, (_, index) => move(index)).join(''));
    const reader = new ForeignDatabase(file);
    do {
      const values = await valuesIn(reader);
      expect([values.length, values.reduce((sum, value) => sum + value)]).toEqual([40, 0]);
      await setImmediate();
    } while (writer.exitCode === null);
    expect(writer.exitCode).toBe(0);
  });
});
