// Replays the tool calls of real Claude Code transcripts against a project's notes, and counts what they recall.
// usage: npm run bench:replay -- [--model] [--sample FILE] SET TRANSCRIPTS
// SET is a folder as score-recall.mjs describes. TRANSCRIPTS has a folder of *.jsonl files for each of its groups.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { readRows } from '../support/json-lines.mjs';
import { ROOT, User } from '../support/scratch-user.mjs';
import { callsIn } from './tool-calls.mjs';

const { values, positionals } = parseArgs({
  options: { model: { type: 'boolean' }, sample: { type: 'string' } },
  allowPositionals: true,
});
const [set, transcripts] = positionals;
const env = values.model ? { MEMHUB_LOCAL_MODEL: 'on', MEMHUB_MODELS_DIR: join(ROOT, '.ci/tools/models') } : {};

const [notes, shown] = [readRows(join(set, 'docs.jsonl')), []];
const table = {};
for (const group of new Set(notes.map((note) => note.group))) {
  if (!existsSync(join(transcripts, group))) continue;
  const user = new User({ env, atHome: true });
  const counts = (table[group] = { sessions: 0, calls: 0, recalled: 0, error: 0, file: 0, command: 0, repeats: 0 });
  try {
    const rows = notes.filter((note) => note.group === group).map(({ title, text }) => ({ title, text }));
    await user.json(['import', '-'], { input: JSON.stringify(rows) });
    if (values.model) await user.json(['backfill']);
    const { dispatch } = await user.api();
    for (const session_id of readdirSync(join(transcripts, group))) {
      const seen = new Set();
      counts.sessions++;
      for (const events of callsIn(join(transcripts, group, session_id))) {
        const before = shown.length;
        for (const event of events) {
          const { context = '' } = await dispatch({ ...event, session_id });
          const phase = /phase="(\w+)"/.exec(context)?.[1];
          if (phase) counts[phase]++;
          for (const row of context.split('\n').slice(1, -1)) {
            const [, uri] = row.split(' | ');
            counts.repeats += Number(seen.has(uri));
            seen.add(uri);
            shown.push({ group, phase, row, ...event, output: phase === 'error' ? event.output : undefined });
          }
        }
        counts.calls++;
        counts.recalled += Number(shown.length > before);
      }
    }
    counts.share = `${((100 * counts.recalled) / counts.calls).toFixed(1)}%`;
  } finally {
    await user.close();
  }
}
console.table(table);
const total = (name) => Object.values(table).reduce((sum, counts) => sum + counts[name], 0);
console.log(`${total('recalled')} of ${total('calls')} calls recalled something, in ${shown.length} rows`);
if (values.sample) writeFileSync(values.sample, shown.map((each) => JSON.stringify(each)).join('\n'));
