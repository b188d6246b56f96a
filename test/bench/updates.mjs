// Counts how often a hub misses that a note updates or repeats an older one, and how often it wrongly says so.
// usage: npm run bench:updates -- [--replaced FILE] [SET_FOLDER…]
// All notes of a group in a set's docs.jsonl hold together. FILE has JSON lines, each of an `older` and a `newer` text.
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { countBy, groupBy } from 'es-toolkit';
import { readRows } from '../support/json-lines.mjs';
import { notePairs } from '../support/note-pairs.mjs';
import { User } from '../support/scratch-user.mjs';
import { report } from './measure.mjs';

const { values, positionals } = parseArgs({ options: { replaced: { type: 'string' } }, allowPositionals: true });

/** Each group is a repository, with its notes oldest first. Gives what the hub made of each note but the last. */
async function outcomesOf(groups) {
  const user = new User();
  try {
    const rows = groups.flatMap((notes, group) =>
      notes.map(({ title, text }, place) => ({
        uri: `set://${group}/${place}`,
        title,
        text,
        repo: `example.com/set/${group}`,
        created_at: new Date(Date.UTC(2026, 0, 1, 0, place)).toISOString(),
      })),
    );
    await user.json(['import', '-'], { input: JSON.stringify(rows) });
    const { findings, likely_replaced } = await user.json(['store', 'hygiene']);
    const outcomes = new Map(findings.flatMap(({ uri, kept }) => [uri, kept].map((each) => [each, 'one place'])));
    const { dispatch } = await user.api();
    for (const { uri } of likely_replaced) {
      const { text: prompt, repo } = rows.find((row) => row.uri === uri);
      const { context = '' } = await dispatch({ type: 'prompt', prompt, repo, threshold: 0.01 });
      outcomes.set(uri, context.includes(`| ${uri} |`) || !context ? 'marked' : 'left out');
    }
    return groups.map((notes, group) =>
      notes.slice(0, -1).map((_, place) => outcomes.get(`set://${group}/${place}`) ?? 'untouched'),
    );
  } finally {
    await user.close();
  }
}

async function judged(pairs) {
  const outcomes = await outcomesOf(pairs.map(({ older, newer }) => [{ text: older }, { text: newer }]));
  return pairs.map((pair, index) => ({ ...pair, outcome: outcomes[index][0] }));
}

const tally = (outcomes) =>
  Object.entries(countBy(outcomes, (outcome) => outcome))
    .sort()
    .map(([outcome, count]) => `${count} ${outcome}`)
    .join(', ');
const share = (pairs, isWrong) =>
  `${pairs.filter(isWrong).length} of ${pairs.length} (${Math.round((100 * pairs.filter(isWrong).length) / pairs.length)}%)`;

for (const part of ['development', 'kept-back']) {
  const pairs = await judged(notePairs(part));
  const { replaces, repeats, holds } = groupBy(pairs, ({ label }) => label);
  report(
    `${part}: updates missed`,
    share(replaces, ({ outcome }) => !['marked', 'left out'].includes(outcome)),
  );
  report(
    `${part}: near-duplicates missed`,
    share(repeats, ({ outcome }) => outcome !== 'one place'),
  );
  report(
    `${part}: false alarms`,
    share(holds, ({ outcome }) => outcome !== 'untouched'),
  );
  for (const [heading, some] of Object.entries(groupBy(pairs, ({ label, kind }) => `${label}, ${kind}`)))
    report(`  ${heading}`, tally(some.map(({ outcome }) => outcome)));
}
for (const folder of positionals) {
  const groups = Object.values(groupBy(readRows(join(folder, 'docs.jsonl')), ({ group }) => group));
  const bothWays = [await outcomesOf(groups), await outcomesOf(groups.map((notes) => notes.toReversed()))];
  report(`${basename(folder)}: notes that hold, in both orders`, tally(bothWays.flat(2)));
}
if (values.replaced)
  report('replaced lines', tally((await judged(readRows(values.replaced))).map(({ outcome }) => outcome)));
