// Speed and memory through the installed launcher, each beside its baseline in the same run.
// usage: npm run bench -- [PART…] [--text SET_FOLDER] [--transcripts FOLDER] [--mb MEGABYTES]
// Memories are made from the Markdown in node_modules, or from the set's docs.jsonl.
// The last two options are for `history`: Claude Code transcripts to copy, and how much to import.
import { parseArgs } from 'node:util';
import { benchGit } from './speed/git-kb.mjs';
import { benchHistory } from './speed/history.mjs';
import { benchMeaning } from './speed/meaning.mjs';
import { memoriesFrom } from './speed/memories.mjs';
import { benchPostgres } from './speed/postgres.mjs';
import { benchReboot } from './speed/reboot.mjs';
import { benchResident } from './speed/resident.mjs';
import { benchMillion, benchUpkeep } from './speed/scale.mjs';
import { benchStalls } from './speed/stalls.mjs';
import { benchStart } from './speed/start.mjs';
import { benchStore } from './speed/store.mjs';

const { values, positionals } = parseArgs({
  options: { text: { type: 'string' }, transcripts: { type: 'string' }, mb: { type: 'string' } },
  allowPositionals: true,
});
const memories = (count) => memoriesFrom(values.text, count);

const PARTS = {
  start: ['Starting', () => benchStart()],
  small: ['10,000 memories', () => benchStore(memories(10_000))],
  large: ['100,000 memories', () => benchStore(memories(100_000))],
  import: ['Importing 100,000 memories', () => benchStore(memories(100_000), { isImportOnly: true })],
  git: ['Memory files, beside 10,000 memories', () => benchGit(memories(11_000))],
  meaning: ['With the local model', () => benchMeaning(memories(100_000))],
  stalls: ['Prompt hooks during long jobs, at 100,000 memories', () => benchStalls(memories(100_000))],
  upkeep: ['Upkeep, at 10,000 and 100,000 memories', () => benchUpkeep(memories(100_000))],
  million: ['A million memories', () => benchMillion(memories(1_000_000))],
  reboot: ['After a reboot, with 10,000 memories', () => benchReboot(memories(10_000))],
  postgres: ['100,000 memories on PostgreSQL', () => benchPostgres(memories(100_000))],
  history: ['Importing past sessions', () => benchHistory(memories(50_000), values)],
  resident: ['Resident memory, with 10,000 memories', () => benchResident(memories(10_000))],
};

for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  if (!PARTS[name]) throw new Error(`The parts are: ${Object.keys(PARTS).join(', ')}.`);
  const [heading, bench] = PARTS[name];
  console.log(heading);
  await bench();
}
