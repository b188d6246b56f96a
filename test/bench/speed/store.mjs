// Import, hooks and search, on one store of a given size.
import assert from 'node:assert/strict';
import { inTurns, median, ms, quantile, report, seconds, timed, times } from '../measure.mjs';
import { promptsAbout, queriesAbout } from './memories.mjs';
import { miniSearch, plainFts5 } from './peers.mjs';
import { emptyNode, importing, installedUser } from './user.mjs';

const COMMAND = 'git diff src/orders/totals.ts && make check';
const HOOK_ROUNDS = 100;
const QUERIES = 200;
/** At 100,000 memories, each takes it seconds. */
const MINISEARCH_QUERIES = 60;

async function benchImport(user, memories, fts5) {
  await user.json(['hub', 'start']);
  const [baseline, took] = [await timed(() => fts5.fill(memories)), await importing(user, memories)];
  report('filling a plain FTS5 table', seconds(baseline));
  report('import', seconds(took), times(took, baseline, 'FTS5'));
}

async function benchHooks(user, memories) {
  await user.json(['rule', 'add', '--deny', 'git push*--force*', '--reason', 'no']);
  assert.equal(await user.shell(COMMAND), undefined, 'The command is meant to recall nothing.');
  const prompts = promptsAbout(memories, 2 * HOOK_ROUNDS);
  let recalled = 0;
  const { node, ...hooks } = await inTurns(HOOK_ROUNDS, {
    'prompt hook': async () => (await user.recalled(prompts.pop())) && recalled++,
    node: () => emptyNode(user),
    'prompt hook without curl': () => user.recalled(prompts.pop(), { env: { PATH: user.bin } }),
    'hook before a shell command': () => user.shell(COMMAND),
    'hook after a passing one': () =>
      user.hook({
        hook_event_name: 'PostToolUse',
        tool_name: 'Bash',
        tool_input: { command: COMMAND },
        tool_response: { stdout: 'ok' },
      }),
    'hook before a file is read': () =>
      user.hook({
        hook_event_name: 'PreToolUse',
        tool_name: 'Read',
        tool_input: { file_path: 'src/orders/totals.ts' },
      }),
  });
  report('an empty Node', ms(median(node)));
  for (const [name, each] of Object.entries(hooks))
    report(name, ms(median(each)), times(median(each), median(node), 'Node'));
  report('prompts that recalled', `${recalled} of ${HOOK_ROUNDS}`);
}

async function benchSearch(user, memories, fts5) {
  const [queries, { find }] = [queriesAbout(memories, QUERIES), await user.api()];
  const p95 = {};
  // One after the other, so that neither's garbage is collected on the other's time.
  for (const [name, prepare] of Object.entries({
    memhub: () => find,
    'plain FTS5': () => fts5.search,
    MiniSearch: () => miniSearch(memories),
  })) {
    const search = prepare();
    const { each } = await inTurns(name === 'MiniSearch' ? MINISEARCH_QUERIES : QUERIES, {
      each: (round) => search(queries[round]),
    });
    p95[name] = quantile(each, 0.95);
    report(
      `search, ${name}`,
      `median ${ms(median(each))}`,
      `p95 ${ms(p95[name])}`,
      times(p95[name], p95.memhub, 'memhub'),
    );
  }
}

export async function benchStore(memories, { isImportOnly = false } = {}) {
  const [user, fts5] = [await installedUser(), plainFts5()];
  try {
    await benchImport(user, memories, fts5);
    if (isImportOnly) return;
    await benchHooks(user, memories);
    await benchSearch(user, memories, fts5);
  } finally {
    fts5.close();
    await user.close();
  }
}
