import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tryLock } from '../../src/system/owner-lock.ts';
import { killUnderLoad } from '../support/kills.ts';
import { runsAt } from '../support/levels.ts';
import { IS_POSTGRES_RUN } from '../support/postgres.ts';
import { describeOnBothDrivers, describeWith, PROGRAMS, testFrom, testOnSqlite } from '../support/programs.ts';
import { answer, mockServer } from '../support/servers.ts';
import { runSql } from '../support/stores.ts';
import { eventually, newUser } from '../support/user.ts';

const exportedTexts = async (user) => (await user.json(['export'])).map(({ text }) => text);
const starts = (user) => readFileSync(join(user.store, 'hub.log'), 'utf8').match(/ serves /g).length;
const stressTest = (...definition) => IS_POSTGRES_RUN || testFrom('ci', ...definition);

describeOnBothDrivers('the store', (options) => {
  testOnSqlite('kill -9 under concurrent writers loses no acknowledged write', () =>
    killUnderLoad(newUser({ ...options, spawn: true }), runsAt('ci') ? 4 : 2),
  );

  stressTest('with the hub and a writer killed, each save of 8 MCP sessions lands once', async () => {
    const user = newUser({ ...options, spawn: true });
    const { pid } = await user.json(['hub', 'start']);
    const meta = {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      'io.modelcontextprotocol/clientCapabilities': {},
    };
    const sessions = Array.from({ length: 8 }, (_, writer) => {
      const calls = Array.from({ length: 50 }, (__, id) => {
        const params = {
          name: 'memorize',
          arguments: { text: `${writer}/${id}`, uri: `note://${writer}/${id}` },
          _meta: meta,
        };
        return `${JSON.stringify({ jsonrpc: '2.0', id, method: 'tools/call', params })}\n`;
      });
      return user.start([...user.command, 'mcp'], { input: calls.join('') });
    });
    await eventually(() => expect(sessions[0].output.stdout).toContain('created'), 60_000);
    sessions[0].kill('SIGKILL');
    process.kill(pid, 'SIGKILL');

    const results = await Promise.all(sessions.map((session) => session.done));
    const acknowledged = results.flatMap(({ stdout }) =>
      [...stdout.matchAll(/note:\/\/(\d+\/\d+)/g)].map((match) => match[1]),
    );
    expect(acknowledged.length).toBeGreaterThan(350);
    const stored = await user.json(['export']);
    expect(stored.map(({ text }) => text)).toEqual(expect.arrayContaining(acknowledged));
    expect(stored.filter(({ version }) => version !== 1)).toEqual([]);
  });

  stressTest('20 first commands at once start one hub', async () => {
    const user = newUser({ spawn: true, ...options, env: { ...options.env, MEMHUB_REQUEST_TIMEOUT_MS: '60000' } });
    const saves = await Promise.all(Array.from({ length: 20 }, (_, n) => user.json(['memorize', `note ${n}`])));
    expect(saves.map(({ status }) => status)).toEqual(Array(20).fill('created'));
    expect(starts(user)).toBe(1);
    expect(user.processes().length).toBeLessThanOrEqual(1);
    expect(await exportedTexts(user)).toHaveLength(20);
  });

  testOnSqlite('a save waits for a store that is locked for 2 s', async () => {
    const user = newUser(options);
    const lock = await tryLock(join(user.store, 'lock'));
    const saving = user.json(['memorize', 'patience']);
    await sleep(2000);
    expect(existsSync(join(user.store, 'hub.db'))).toBe(false);
    lock.release();
    expect((await saving).status).toBe('created');
  });

  test('a store from a newer memhub opens if it allows, and is refused untouched if not', async () => {
    const user = newUser(options);
    await user.json(['memorize', 'kept']);
    await user.json(['hub', 'stop']);
    runSql(user, "update meta set value = '99' where key = 'format'; alter table memories add column future text");
    expect((await user.json(['memorize', 'added'])).status).toBe('created');
    await user.json(['hub', 'stop']);

    runSql(user, "update meta set value = '99.0.0' where key = 'oldest_reader'");
    const data = () => user.database?.dump() ?? readFileSync(join(user.store, 'hub.db'));
    const bytes = data();
    expect(await user.error(['list'])).toMatchObject({
      code: 'store_too_new',
      message: expect.stringContaining('99.0.0'),
    });
    expect(await user.json(['memorize', 'later'])).toMatchObject({
      status: 'queued',
      reason: { code: 'store_too_new' },
    });
    expect(data().equals(bytes)).toBe(true);
  });

  test('the index is rebuilt when another analyser made it', async () => {
    const user = newUser(options);
    const { uri } = await user.json(['memorize', 'The zeppelin docks at noon']);
    await user.json(['hub', 'stop']);
    runSql(user, 'update index_totals set analyser = 0; delete from terms');
    expect(await user.uris('zeppelin')).toEqual([uri]);
  });
});

if (!IS_POSTGRES_RUN)
  describeWith(['sqlite3'], 'beside the sqlite3 program', { from: 'ci' }, () => {
    test('a look into a live wasm store costs no later write', async () => {
      const user = newUser({ spawn: true, env: { MEMHUB_SQLITE_DRIVER: 'wasm' } });
      const { save, pid } = await user.api();
      await save('before');
      expect(
        (await user.exec([PROGRAMS.sqlite3, join(user.store, 'hub.db'), 'select text from memories'])).stdout,
      ).toBe('before\n');
      for (let n = 0; n < 30; n++) await save(`after ${n}`);
      process.kill(pid, 'SIGKILL');
      expect(await exportedTexts(user)).toHaveLength(31);
    });
  });

testOnSqlite("a dead hub's record is not believed: a stranger on its port gets nothing", async () => {
  const user = newUser();
  const serving = user.start([...user.command, 'serve', '--port', '0', '--json']);
  await eventually(() => expect(serving.output.stdout).toContain('url'));
  expect((await user.error(['serve'])).code).toBe('store_in_use');
  serving.kill('SIGKILL');
  const stranger = await mockServer(
    answer(200, '{}'),
    Number(new URL(JSON.parse((await serving.done).stdout).url).port),
  );
  runSql(user, `insert or replace into meta values ('port', '${new URL(stranger.url).port}')`);

  expect((await user.json(['memorize', 'private'])).status).toBe('created');
  expect(stranger.requests).toEqual([]);
  const { url } = await user.json(['hub', 'status']);
  expect(url).not.toBe(stranger.url);
  await user.json(['hub', 'stop']);
  expect((await user.json(['hub', 'start'])).url).toBe(url);
});

testOnSqlite("a copy of a live store never talks to the original's hub", async () => {
  const user = newUser();
  await user.json(['memorize', 'in both']);
  const copy = join(user.tmp, 'copy');
  expect((await user.exec(['cp', '-r', user.store, copy])).code).toBe(0);
  await user.json(['memorize', 'in the copy', '--store', copy]);
  expect(await exportedTexts(user)).toEqual(['in both']);
  expect(await user.json(['export', '--store', copy])).toHaveLength(2);
});

testOnSqlite('a store in a very deep folder works', async () => {
  const user = newUser({ name: `${'deep-folder/'.repeat(12)}home` });
  await user.json(['setup', '--yes', '--agent', 'claude']);
  await user.json(['memorize', 'staging DB is on port 6543']);
  expect(await user.recalled('which port is staging DB on?')).toContain('6543');
  expect(starts(user)).toBe(1);
});
