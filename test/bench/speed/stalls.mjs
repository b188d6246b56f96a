// The slowest prompt hook during each long job, on a large store.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../../support/scratch-user.mjs';
import { inTurns, median, ms, quantile, report, seconds, timed, times } from '../measure.mjs';
import { promptsAbout } from './memories.mjs';
import { generatedTranscripts } from './transcripts.mjs';
import { emptyNode, importing, installedUser, REALLY_EMBEDDED, settle, whileStopped } from './user.mjs';

const BETWEEN_HOOKS_MS = 50;
const IMPORTED_LAST = 10_000;
const DOCUMENT_BYTES = 5_000_000;
const TRANSCRIPT_BYTES = 200e6;
const WATCHED_MS = 20_000;

function largeDocument() {
  const modules = join(ROOT, 'node_modules');
  const files = readdirSync(modules, { recursive: true }).filter((file) => file.endsWith('.md'));
  const all = Buffer.concat(files.toSorted().map((file) => readFileSync(join(modules, file))));
  return Buffer.alloc(DOCUMENT_BYTES - 10, all)
    .toString()
    .replaceAll('\uFFFD', '');
}

function writeTranscripts(user, memories) {
  let [bytes, sessions] = [0, 0];
  for (const text of generatedTranscripts(memories, user.cwd)) {
    user.write(`.claude/projects/shop/session-${sessions++}.jsonl`, text);
    if ((bytes += text.length) >= TRANSCRIPT_BYTES) return;
  }
}

/** As after an update that changes the terms of every tenth memory. */
function outdateIndex(db) {
  db.exec('update index_totals set analyser = 2; update passages set end = 1 where id % 10 = 0');
}

export async function benchStalls(memories) {
  const user = await installedUser();
  try {
    user.cwd = await user.repo('shop');
    const node = median((await inTurns(40, { node: () => emptyNode(user) })).node);
    report('an empty Node', ms(node));
    const prompts = promptsAbout(memories.slice(0, REALLY_EMBEDDED), 5000);
    let asked = 0;
    async function during(name, work) {
      let [took, recalled] = [undefined, 0];
      const hooks = [];
      const done = timed(work).then((time) => (took = time));
      for (; took === undefined; await Promise.race([done, sleep(BETWEEN_HOOKS_MS)]))
        hooks.push(await timed(async () => (await user.recalled(prompts[asked++ % prompts.length])) && recalled++));
      const slowest = quantile(hooks, 1);
      report(
        `${name}, ${seconds(took)}`,
        `slowest ${ms(slowest)}`,
        times(slowest, node, 'Node'),
        `median ${ms(median(hooks))}`,
        `${recalled} of ${hooks.length} recalled`,
      );
    }
    async function warmUp() {
      await user.hook({ hook_event_name: 'SessionStart' });
      await sleep(5000);
      await user.prompt(prompts[0]);
    }

    await importing(user, memories.slice(0, -IMPORTED_LAST));
    await warmUp();
    await during('import', () => importing(user, memories.slice(-IMPORTED_LAST)));
    await during('embedding and comparing notes', () => sleep(WATCHED_MS));
    await settle(user);
    await warmUp();
    await during('no job', () => sleep(5000));
    await during('backup', () => user.json(['store', 'backup']));
    const { uri } = await user.json(['memorize', 'The phrase is xyzzy42']);
    await during('purge', () => user.json(['forget', uri, '--purge', '--yes']));
    for (const command of ['stats', 'topics', 'store hygiene'])
      await during(command, () => user.json(command.split(' ')));
    await during('doctor', () => user.run(['doctor']));
    const document = user.write('large.md', largeDocument());
    await during('ingest of 5 MB', () => user.json(['ingest', '--file', document]));
    writeTranscripts(user, memories);
    await during('history of 200 MB', () => user.json(['connector', 'sync', 'sessions']));
    await whileStopped(user, outdateIndex);
    await warmUp();
    await during('re-index', () => sleep(WATCHED_MS));
    assert.ok(user.readJson(join(user.store, 'hub.json')).reindexing, 'It is meant to last longer.');
  } finally {
    await user.close();
  }
}
