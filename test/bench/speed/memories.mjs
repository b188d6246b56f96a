// As many memories as wanted, each a title and three lines of real text, picked the same way in every run.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/scratch-user.mjs';
import { readRows } from '../../support/json-lines.mjs';
import { seeded } from '../../support/seeded.mjs';

function textsIn(folder) {
  if (folder) return readRows(join(folder, 'docs.jsonl')).map(({ text }) => text);
  const modules = join(ROOT, 'node_modules');
  const files = readdirSync(modules, { recursive: true }).filter((file) => file.endsWith('.md'));
  return files.toSorted().map((file) => readFileSync(join(modules, file), 'utf8'));
}

function picker(seed) {
  const next = seeded(seed);
  return (list) => list[next() % list.length];
}

export function memoriesFrom(folder, count) {
  const all = textsIn(folder).flatMap((text) => text.split('\n').map((line) => line.trim()));
  const lines = [...new Set(all)].filter((line) => line.length < 300 && line.match(/\b[a-z]{2,} /g)?.length >= 6);
  if (lines.length === 0) throw new Error('Give a folder that holds docs.jsonl.');
  const pick = picker(1);
  return Array.from({ length: count }, (_, number) => ({
    title: `${pick(lines).split(' ').slice(0, 10).join(' ')} (ticket${number})`,
    text: [pick(lines), pick(lines), pick(lines)].join('\n'),
  }));
}

/** Each is about one of the memories. */
export function promptsAbout(memories, count) {
  const pick = picker(2);
  return Array.from({ length: count }, () => `What did we find out about this? ${pick(memories).title}`);
}

/** Each is a line of some memory, with no word that belongs to that memory alone. */
export function queriesAbout(memories, count) {
  const pick = picker(3);
  return Array.from({ length: count }, () => pick(pick(memories).text.split('\n')));
}
