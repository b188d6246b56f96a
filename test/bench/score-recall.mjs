// Scores a labelled set through the built file's own import, search and hook routes.
// A set is a folder with docs.jsonl {id, group, text, title?, time?, cues?}, queries.jsonl {group, query, relevant: [id]} and,
// if it has any, chatter.jsonl {query}. Each group is a store of its own. A query may have `previous`, the prompt before
// it in its session, and `tolerated`, notes that are harmless to show.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { readRows } from '../support/json-lines.mjs';
import { User } from '../support/scratch-user.mjs';

export async function scoreRecall(folder, userOptions, { withCues = false } = {}) {
  const [docs, queries, chatter] = ['docs', 'queries', 'chatter'].map((name) =>
    readRows(join(folder, `${name}.jsonl`)),
  );
  const isGated = queries.some(({ relevant }) => relevant.length === 0);
  const samples = {};
  const record = (name, value) => (samples[name] ??= []).push(Number(value));
  const uriOf = (id) => `set://${encodeURIComponent(id)}`;

  for (const group of new Set(docs.map((doc) => doc.group))) {
    const user = new User(userOptions);
    try {
      const rows = docs
        .filter((doc) => doc.group === group)
        .map(({ id, title, text, time, cues }) => ({
          uri: uriOf(id),
          title,
          text,
          created_at: time,
          cues: withCues ? cues : undefined,
        }));
      await user.json(['import', '-', '--scope', 'global'], { input: JSON.stringify(rows) });
      await user.json(['backfill']);
      const { find, dispatch } = await user.api();
      async function injectedFor(prompt, session_id) {
        const { context = '' } = await dispatch({ type: 'prompt', prompt, session_id });
        return context.match(/(?<=^[\d.]+ \| )set:\S+/gm) ?? [];
      }

      for (const { query, previous, relevant, tolerated = [] } of queries.filter((row) => row.group === group)) {
        const [wanted, harmless] = [relevant.map(uriOf), [...relevant, ...tolerated].map(uriOf)];
        if (wanted.length > 0) {
          const position = (await find(query)).findIndex(({ uri }) => wanted.includes(uri));
          record('mrr10', position < 0 ? 0 : 1 / (position + 1));
        }
        if (!isGated) continue;
        // What the prompt before brought is still in the session, so it counts.
        const session = randomUUID();
        const held = previous ? await injectedFor(previous, session) : [];
        const lines = await injectedFor(query, session);
        for (const uri of lines) record('linesThatFit', harmless.includes(uri));
        if (wanted.length === 0)
          record(
            'injectedWhenNoneFits',
            lines.some((uri) => !harmless.includes(uri)),
          );
        else
          record(
            'rightMemoryInjected',
            [...held, ...lines].some((uri) => wanted.includes(uri)),
          );
      }
      for (const { query } of chatter) record('injectedOnChatter', (await injectedFor(query, randomUUID())).length > 0);
    } finally {
      await user.close();
    }
  }
  const mean = (values) => Number((values.reduce((sum, value) => sum + value) / values.length).toFixed(3));
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, mean(values)]));
}
