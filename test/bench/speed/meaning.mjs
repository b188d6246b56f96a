// A prompt's hook with the local model: while memories are being embedded, and with many vectors stored.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sqlite from 'node-sqlite3-wasm';
import { ROOT } from '../../support/scratch-user.mjs';
import { inTurns, median, ms, quantile, report, times } from '../measure.mjs';
import { promptsAbout } from './memories.mjs';
import { emptyNode, importing, installedUser } from './user.mjs';

const ROUNDS = 60;
const WHILE_EMBEDDING = 10_000;
const VECTOR_BYTES = 384;
const SETTLE_MS = 8000;

async function reportHooks(name, user, memories) {
  // Longer than the others, since the model's time grows with the prompt.
  const prompts = promptsAbout(memories, ROUNDS).map(
    (prompt) => `I am looking at this again today, and need to know what we found last time. ${prompt}`,
  );
  const { hook, node } = await inTurns(ROUNDS, {
    hook: () => user.recalled(prompts.pop()),
    node: () => emptyNode(user),
  });
  const { pid } = await user.json(['hub', 'status']);
  const megabytes = ((await user.exec(['ps', '-o', 'rss=', '-p', pid])).stdout * 1024) / 1e6;
  const { pending, late } = await user.json(['request', 'GET', '/local-model']);
  report(
    name,
    ms(median(hook)),
    times(median(hook), median(node), 'Node'),
    `p90 ${ms(quantile(hook, 0.9))}`,
    `hub ${megabytes.toFixed(0)} MB`,
    `${pending} pending, ${late} late`,
  );
}

/** Embedding that many would take an hour, and the time of a search does not depend on what the vectors say. */
function makeUpVectors(store) {
  const db = new sqlite.Database(join(store, 'hub.db'));
  db.exec('pragma locking_mode = exclusive; begin; delete from passage_vectors');
  const insert = db.prepare("insert into passage_vectors (passage_id, seq, text, cues) values (?, ?, ?, '')");
  for (const { id } of db.all('select id from passages'))
    insert.run([id, id, randomBytes(VECTOR_BYTES).toString('base64')]);
  insert.finalize();
  db.exec('commit');
  db.close();
}

export async function benchMeaning(memories) {
  const user = await installedUser({
    env: { MEMHUB_LOCAL_MODEL: '', MEMHUB_MODELS_DIR: join(ROOT, '.ci/tools/models') },
  });
  async function restartWith(local_model, whileStopped = () => {}) {
    for (const part of ['runtime', 'hub']) await user.json([part, 'stop']);
    whileStopped();
    await user.json(['config', 'set', 'local_model', local_model]);
    await user.json(['runtime', 'start', '--no-startup']);
    await user.hook({ hook_event_name: 'SessionStart' });
    await sleep(SETTLE_MS);
  }
  try {
    await user.json(['config', 'set', 'local_model', 'off']);
    const first = memories.slice(0, WHILE_EMBEDDING);
    await importing(user, first);
    await restartWith('off');
    await reportHooks('10,000, the model off', user, first);
    await restartWith('on');
    await reportHooks('10,000, being embedded', user, first);

    await restartWith('off');
    await importing(user, memories.slice(WHILE_EMBEDDING));
    await restartWith('off');
    await reportHooks('100,000, the model off', user, memories);
    await restartWith('on', () => makeUpVectors(user.store));
    await reportHooks('100,000, with vectors', user, memories);
  } finally {
    await user.close();
  }
}
