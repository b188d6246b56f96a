import { readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openSqlite } from '../../src/hub/db/sqlite/sqlite.ts';
import { uptimeClock } from '../../src/system/lock-owner.ts';
import { databaseFile, hubOf } from '../../src/system/store-files.ts';
import { expectSound } from '../support/kills.ts';
import { describeOnBothDrivers, describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { connectedUser, eventually, newUser, write } from '../support/user.ts';

const textsOf = async (user) => (await user.json(['export'])).map(({ text }) => text).sort();

/** Makes a held lock look as it does over NFS: its socket refuses, and its record names another kernel. */
function moveToLaptop(folder) {
  const token = readdirSync(join(folder, 'lock')).find((name) => name.endsWith('.lock'));
  const file = join(folder, 'lock', token);
  const record = JSON.parse(readFileSync(`${file}.owner`, 'utf8'));
  write(`${file}.owner`, { ...record, host: 'laptop', machine: 'other', boot: 'other', is_local: false });
  renameSync(write(`${file}.dead`, ''), file);
  return { leaveOldKnock: () => write(`${file}.${uptimeClock()}-0.knock`, '') };
}

testFrom(
  'ci',
  'a second machine names the first, denies by the cached rules, and queues its saves for it',
  async () => {
    const user = await connectedUser({ spawn: true });
    await user.json(['rule', 'add', '--deny', 'git push*', '--reason', 'no']);
    const [hub, runtime] = [await user.json(['hub', 'status']), await user.json(['runtime', 'status'])];
    for (const folder of [user.store, user.path('.memhub/run')]) moveToLaptop(folder);
    rmSync(user.path('.memhub/run/hook.sock'));
    symlinkSync(user.path('.memhub'), `${user.tmp}/mounted`);
    const second = { env: { MEMHUB_HOME: `${user.tmp}/mounted` } };

    expect((await user.shell('git push', second)).permissionDecision).toBe('deny');
    expect((await user.prompt('what is new?', second)).systemMessage).toContain('on laptop');
    // Stopped, so that it does not send the save before this test has seen it wait.
    process.kill(runtime.pid, 'SIGSTOP');
    expect(await user.json(['memorize', 'from the second'], second)).toMatchObject({
      status: 'queued',
      reason: { code: 'store_in_use', message: expect.stringContaining(`on laptop (pid ${hub.pid})`) },
    });
    process.kill(runtime.pid, 'SIGCONT');
    expect(await user.json(['hub', 'stop'], second)).toMatchObject({ elsewhere: { host: 'laptop' } });
    expect(await user.json(['runtime', 'stop'], second)).toMatchObject({ elsewhere: 'laptop' });
    expect(user.readJson('.memhub/stores/default/hub.json').pid).toBe(hub.pid);
    expect(user.processes()).toHaveLength(2);

    user.signal('SIGTERM');
    await eventually(() => expect(user.processes()).toEqual([]));
    expect(await textsOf(user)).toEqual(['from the second']);
  },
);

describeOnBothDrivers('an owner that sleeps through a takeover', { from: 'slow' }, (options) => {
  testFrom('ci', 'acknowledges nothing more, and ends without touching the store', async () => {
    const user = newUser({ ...options, spawn: true });
    const { pid, send, save } = await user.api();
    await save('before');
    process.kill(pid, 'SIGSTOP');
    moveToLaptop(user.store).leaveOldKnock();
    const late = send('POST', '/memories', { text: 'too late' }).catch(() => undefined);
    expect((await user.json(['memorize', 'taken over'])).status).toBe('created');

    process.kill(pid, 'SIGCONT');
    expect((await late)?.status).not.toBe(200);
    await eventually(() => expect(user.processes()).toHaveLength(1));
    expect(statSync(`${databaseFile(user.store)}-wal`).size).toBeGreaterThan(0);
    expect(await textsOf(user)).toEqual(['before', 'taken over']);
    await expectSound(user);
  });
});

test('what an evicted owner writes in mid-transaction reaches no file of the store', async () => {
  const { tmp: store } = newUser();
  const first = await hubOf(store).acquire(0);
  // It has no lock to check, as if it had gone to sleep just after a check.
  const { db: sleeper } = await openSqlite(databaseFile(store), 'auto');
  await sleeper.schema.createTable('notes').addColumn('text', 'text').execute();
  await sleeper.insertInto('notes').values({ text: 'acknowledged' }).execute();
  moveToLaptop(store).leaveOldKnock();

  const second = await hubOf(store).acquire(0);
  await sleeper.insertInto('notes').values({ text: 'too late' }).execute();
  const { db } = await openSqlite(databaseFile(store), 'auto', { lock: second });
  expect([first.isIntact(), await db.selectFrom('notes').selectAll().execute()]).toEqual([
    false,
    [{ text: 'acknowledged' }],
  ]);
  await db.destroy();
  for (const lock of [first, second]) lock.release();
  expect(readdirSync(join(store, 'lock'))).toEqual([]);
});

describeWith(['unshare'], 'a hub in another container', { from: 'ci' }, () => {
  test('is named and never signalled, and one recreated under a new name starts at once', async () => {
    const user = newUser({ spawn: true });
    const script = 'hostname box && exec "$@"';
    const namespaces = [process.getuid() === 0 ? '-fpun' : '-rfpun', '--mount-proc', '--kill-child'];
    const box = user.start([PROGRAMS.unshare, ...namespaces, 'sh', '-c', script, '-', ...user.command, 'serve']);
    await eventually(() => expect(box.output.stdout).toContain('serves'));
    expect((await user.json(['memorize', 'waits'])).reason.message).toContain('on box (pid 1)');
    expect(await user.json(['hub', 'stop'])).toMatchObject({ elsewhere: { host: 'box' } });

    box.kill('SIGKILL');
    await box.done;
    expect(await textsOf(user)).toEqual(['waits']);
  });
});
