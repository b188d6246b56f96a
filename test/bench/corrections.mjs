// Corrects recall's mistakes on half of a set's prompts, and counts what that changes. Then the same for the other half.
// usage: node test/bench/corrections.mjs [--model] [--rewordings FILE] SET…
// SET is a folder as score-recall.mjs describes. FILE has rows {id, query}: one of its prompts in other words.
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { readRows } from '../support/json-lines.mjs';
import { ROOT, User } from '../support/scratch-user.mjs';

const { values, positionals } = parseArgs({
  options: { model: { type: 'boolean' }, rewordings: { type: 'string' } },
  allowPositionals: true,
});
const env = values.model ? { MEMHUB_LOCAL_MODEL: 'on', MEMHUB_MODELS_DIR: join(ROOT, '.ci/tools/models') } : {};
const rewordings = values.rewordings ? readRows(values.rewordings) : [];

async function measure(user, docs, queries, count) {
  const rows = docs.map(({ id, title, text }) => ({ uri: `set://${id}`, title, text }));
  await user.json(['import', '-', '--scope', 'global'], { input: JSON.stringify(rows) });
  await user.json(['backfill']);
  const { call, dispatch } = await user.api();
  async function gets({ query }) {
    const { context = '' } = await dispatch({ type: 'prompt', prompt: query });
    return context.match(/(?<=^[\d.]+ \| set:\/\/)\S+/gm) ?? [];
  }
  const reworded = rewordings.filter(({ id }) => queries.some((each) => each.id === id));
  const before = new Map();
  for (const each of [...queries, ...reworded]) before.set(each, await gets(each));

  for (const half of [0, 1]) {
    const corrected = queries.filter((_, index) => index % 2 === half);
    const made = [];
    for (const each of corrected) {
      const { query, relevant, tolerated = [] } = each;
      const wrong = before.get(each).filter((id) => ![...relevant, ...tolerated].includes(id));
      const missed = relevant.some((id) => before.get(each).includes(id)) ? [] : relevant.slice(0, 1);
      for (const [signal, notes] of Object.entries({ wrong, missed }))
        for (const note of notes) {
          const { id } = await call('POST', '/corrections', { ref: `set://${note}`, signal, prompt: query });
          made.push({ id, signal, note, prompt: each });
        }
    }
    for (const { signal, note, prompt } of made) {
      const isMended = (got) => got.includes(note) === (signal === 'missed');
      count(`${signal}: heeded`, isMended(await gets(prompt)));
      for (const other of reworded.filter((each) => each.id === prompt.id && !isMended(before.get(each))))
        count(`${signal}: heeded when reworded`, isMended(await gets(other)));
    }
    for (const each of queries.filter((other) => !corrected.includes(other))) {
      const { relevant, tolerated = [] } = each;
      const worthOf = (got) =>
        got.reduce((sum, id) => sum + (relevant.includes(id) ? 1 : tolerated.includes(id) ? 0 : -1), 0);
      const gain = worthOf(await gets(each)) - worthOf(before.get(each));
      count('other prompts: better', gain > 0);
      count('other prompts: worse', gain < 0);
    }
    for (const { id } of made) await call('DELETE', `/corrections/${id}`);
  }
}

for (const folder of positionals) {
  const [docs, queries] = ['docs', 'queries'].map((name) => readRows(join(folder, `${name}.jsonl`)));
  const counts = {};
  function count(name, isSo) {
    counts[name] ??= { count: 0, of: 0 };
    counts[name].count += Number(isSo);
    counts[name].of++;
  }
  for (const group of new Set(docs.map((doc) => doc.group))) {
    const user = new User({ env });
    const [ownDocs, ownQueries] = [docs, queries].map((rows) => rows.filter((row) => row.group === group));
    await measure(user, ownDocs, ownQueries, count).finally(() => user.close());
  }
  console.log(basename(folder));
  console.table(counts);
}
