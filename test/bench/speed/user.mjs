// The scratch user of the speed benchmarks, and what they all do to that user's store.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sqlite from 'node-sqlite3-wasm';
import { ROOT, User } from '../../support/scratch-user.mjs';
import { timed } from '../measure.mjs';

const VECTOR_BYTES = 384;
export const REALLY_EMBEDDED = 150;

/** Every setting at its default, with the model that .ci/install-tools has downloaded. */
export const WITH_MODEL = { env: { MEMHUB_LOCAL_MODEL: '', MEMHUB_MODELS_DIR: join(ROOT, '.ci/tools/models') } };

export const emptyNode = (user) => user.exec(['/bin/sh', '-c', 'node -e 0']);

export async function installedUser(options = WITH_MODEL) {
  const user = new User(options);
  await user.json(['setup', '--yes', '--agent', 'claude']);
  user.command = [user.launcher];
  return user;
}

export function importing(user, memories) {
  const file = user.write('memories.jsonl', memories.map((memory) => JSON.stringify(memory)).join('\n'));
  return timed(() => user.json(['import', file, '--scope', 'global']));
}

export async function residentMb(user, pid) {
  return ((await user.exec(['ps', '-o', 'rss=', '-p', pid])).stdout * 1024) / 1e6;
}

/** Stops the Runtime and the hub, lets `change` have the database, and starts them again. */
export async function whileStopped(user, change) {
  for (const part of ['runtime', 'hub']) await user.json([part, 'stop']);
  const db = new sqlite.Database(join(user.store, 'hub.db'));
  db.exec('pragma locking_mode = exclusive; begin');
  change(db);
  db.exec('commit');
  db.close();
  await user.json(['hub', 'start']);
  await user.json(['runtime', 'start', '--no-startup']);
}

/**
 * Leaves the store as it is once the background work on its memories is done. That would take hours, so only the first
 * `REALLY_EMBEDDED` get their true vectors. The time of a search does not depend on what the others say.
 */
export async function settle(user) {
  await whileStopped(user, makeUpVectors);
  while ((await user.json(['request', 'GET', '/local-model'])).pending > 0) await sleep(3000);
}

function makeUpVectors(db) {
  db.exec('delete from passage_vectors; delete from uncompared_passages');
  const insert = db.prepare("insert into passage_vectors (passage_id, seq, text, cues) values (?, ?, ?, '')");
  for (const { id } of db.all('select id from passages where id > ?', [REALLY_EMBEDDED]))
    insert.run([id, id, randomBytes(VECTOR_BYTES).toString('base64')]);
  insert.finalize();
  db.exec("insert or replace into meta (key, value) select 'vector_seq', max(id) || '' from passages");
}
