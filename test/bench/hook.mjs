// The wall time of the installed hooks, against an empty Node started the same way in the same run.
// usage: npm run bench:hook -- SET_FOLDER [MEMORIES]    Memories are made from the lines of the set's docs.jsonl.
import { join } from 'node:path';
import { User } from '../support/scratch-user.mjs';
import { readRows } from './score-recall.mjs';

const ROUNDS = 60;
const [folder, count = 10_000] = process.argv.slice(2);
const docs = readRows(join(folder ?? '', 'docs.jsonl'));
if (docs.length === 0) throw new Error('Give a folder that holds docs.jsonl.');

const lines = docs.flatMap(({ text }) => text.split('\n')).filter(({ length }) => length > 40 && length < 300);
const titles = docs.map(({ title, text }) => title ?? text.slice(0, 60));
// Prime strides spread the picks over the list, the same way in every run.
const nth = (list, n, stride) => list[(n * stride) % list.length];
const rows = Array.from({ length: Number(count) }, (_, n) => ({
  title: `${nth(titles, n, 7919)} (ticket${n})`,
  text: [104_729, 15_485_863, 32_452_843]
    .map((stride, index) => nth(lines, n + Math.floor(n / (index + 97)), stride))
    .join('\n'),
}));

const user = new User();
const times = {};
async function timed(name, work) {
  const start = performance.now();
  const result = await work();
  (times[name] ??= []).push(performance.now() - start);
  return result;
}

try {
  await timed('import', () => user.json(['import', '-'], { input: JSON.stringify(rows) }));
  await user.json(['setup', '--yes', '--agent', 'claude']);
  await user.json(['rule', 'add', '--deny', 'git push*--force*', '--reason', 'no']);
  let recalled = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const prompt = (offset) => `What did we find out about this? ${nth(rows, 2 * round + offset, 7907).title}`;
    if (await timed('prompt hook', () => user.recalled(prompt(0)))) recalled++;
    await timed('prompt hook without curl', () => user.recalled(prompt(1), { env: { PATH: user.bin } }));
    await timed('command hook', () => user.shell('npm test && git push'));
    await timed('empty Node', () => user.exec(['/bin/sh', '-c', 'node -e 0']));
  }
  const median = (name) => times[name].toSorted((a, b) => a - b)[Math.floor(times[name].length / 2)];
  console.log(
    `${count} memories, imported in ${(median('import') / 1000).toFixed(1)} s; ${recalled} of ${ROUNDS} prompts recalled something`,
  );
  for (const name of Object.keys(times).slice(1)) {
    console.log(
      `${name}: ${median(name).toFixed(0)} ms, ${(median(name) / median('empty Node')).toFixed(2)} × an empty Node`,
    );
  }
} finally {
  await user.close();
}
