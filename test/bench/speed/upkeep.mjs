// What requests feel of a backup, a purge, and a rebuild of the index.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sqlite from 'node-sqlite3-wasm';
import { median, ms, quantile, report, seconds, timed } from '../measure.mjs';
import { promptsAbout } from './memories.mjs';
import { importing, installedUser } from './user.mjs';

const BETWEEN_REQUESTS_MS = 20;

/** Sends prompts and saves in turn until the work is done. */
async function reportDuring(name, { dispatch, save }, prompts, work) {
  let took;
  const done = timed(work).then((time) => (took = time));
  const times = [];
  for (let n = 0; took === undefined; n++, await Promise.race([done, sleep(BETWEEN_REQUESTS_MS)])) {
    const prompt = prompts[n % prompts.length];
    times.push(await timed(() => (n % 2 ? save(`${name} ${n}`) : dispatch({ type: 'prompt', prompt }))));
  }
  report(
    name,
    seconds(took),
    `${times.length} requests`,
    `median ${ms(median(times))}`,
    `slowest ${ms(quantile(times, 1))}`,
  );
}

export async function benchBackup(memories) {
  const user = await installedUser();
  try {
    await importing(user, memories);
    const [api, prompts] = [await user.api(), promptsAbout(memories, 200)];
    // Past the hub's own first backup.
    await reportDuring('warming up', api, prompts, () => sleep(40_000));
    await reportDuring('no upkeep', api, prompts, () => sleep(5000));
    await reportDuring('a backup', api, prompts, () => api.call('POST', '/store/backup', {}));
    const { uri } = await api.save('The phrase is xyzzy42');
    await reportDuring('a purge, with two backups', api, prompts, () => user.json(['forget', uri, '--purge', '--yes']));
  } finally {
    await user.close();
  }
}

export async function benchRebuild(memories) {
  const user = await installedUser();
  try {
    await importing(user, memories);
    for (const resident of ['runtime', 'hub']) await user.json([resident, 'stop']);
    const db = new sqlite.Database(join(user.store, 'hub.db'));
    // As after an update that changes the terms of every tenth memory.
    db.exec(
      'pragma locking_mode = exclusive; update index_totals set analyser = 2; update passages set end = 1 where id % 10 = 0',
    );
    db.close();
    report('start of the hub', seconds(await timed(() => user.json(['hub', 'start']))));
    await reportDuring('the rebuild', await user.api(), promptsAbout(memories, 200), async () => {
      while (user.readJson(join(user.store, 'hub.json')).reindexing) await sleep(200);
    });
  } finally {
    await user.close();
  }
}
