// A sample is one query against one store: the features of the pool that the hub's pipeline gathers, with their labels.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { ensureOwner } from '../../src/hub/accounts/users.ts';
import { migrate } from '../../src/hub/db/migrate.ts';
import { openSqlite } from '../../src/hub/db/sqlite/sqlite.ts';
import { startRebuild } from '../../src/hub/memory/index/rebuild.ts';
import { saveMemory } from '../../src/hub/memory/save.ts';
import { viewFor } from '../../src/hub/memory/scopes.ts';
import { writeMemories } from '../../src/hub/memory/transaction.ts';
import { WIDTH } from '../../src/hub/models/local/layout.ts';
import { Meaning } from '../../src/hub/recall/meaning/meaning.ts';
import { gatherPool, queryText } from '../../src/hub/recall/pipeline.ts';
import { piecesOf } from '../../src/hub/text/pieces.ts';
import { sha256 } from '../../src/system/hash.ts';
import { readRows } from '../../test/support/json-lines.mjs';

/** A store's own statistics mean nothing on its first day, so the gate must have seen such stores. */
const TINY_SIZES = [1, 2, 3, 4, 5];
/** Of the prompts that a tiny store has nothing for, one in this many is asked. */
const TINY_NEGATIVES = 4;
const CHATTER_STORES = 3;

function shuffled(rows, seed) {
  const keyed = rows.map((row) => [sha256(`${seed} ${row.id ?? row.query}`), row]);
  return keyed.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, row]) => row);
}

export async function samplesOf(folder, model) {
  const [docs, queries] = [readRows(join(folder, 'docs.jsonl')), readRows(join(folder, 'queries.jsonl'))];
  const chatter = readRows(join(folder, 'chatter.jsonl')).map((row) => ({ ...row, relevant: [], isChatter: true }));
  // A set in which every query has an answer can teach ranking, but not silence.
  const isGated = queries.some(({ relevant }) => relevant.length === 0);
  const samples = [];
  for (const group of new Set(docs.map((doc) => doc.group))) {
    const [notes, own] = [docs, queries].map((rows) => rows.filter((row) => row.group === group));
    const prompts = [...own, ...shuffled(chatter, group).slice(0, chatter.length / CHATTER_STORES)];
    const add = async (stored, asked, { hasCues, isTiny }) => {
      const common = { set: basename(folder), group, isGated, hasCues, isTiny };
      for (const sample of await ask(stored, asked, model, hasCues)) samples.push({ ...common, ...sample });
    };
    for (const hasCues of notes[0].cues ? [false, true] : [false])
      await add(notes, prompts, { hasCues, isTiny: false });
    for (const size of isGated && notes.length > 10 ? TINY_SIZES : []) {
      const few = shuffled(notes, size).slice(0, size);
      const isAnswered = ({ relevant }) => few.some(({ id }) => relevant.includes(id));
      const asked = shuffled(prompts, size).filter((prompt, at) => isAnswered(prompt) || at % TINY_NEGATIVES === 0);
      await add(few, asked, { hasCues: size % 2 === 0 && Boolean(notes[0].cues), isTiny: true });
    }
  }
  return samples;
}

async function ask(notes, prompts, model, hasCues) {
  const folder = mkdtempSync(join(tmpdir(), 'mh-fit-'));
  const database = await openSqlite(join(folder, 'hub.db'), 'auto');
  try {
    const { db } = database;
    await migrate(database);
    await startRebuild(db);
    const actor = { db, user: await ensureOwner(db), key: { id: 'fit', name: 'fit' }, onWritten() {} };
    const view = await viewFor(actor, {});
    const ids = new Map();
    await writeMemories(actor, async (tx) => {
      for (const [at, { id, title, text, time, cues }] of notes.entries()) {
        const draft = {
          uri: `note://${at}`,
          title,
          text: text.trim() || title,
          created_at: time,
          cues: hasCues ? cues : [],
        };
        ids.set((await saveMemory(tx, draft, view)).row.id, id);
      }
    });
    const source = new Meaning(
      database,
      async () => model,
      () => {},
      console.error,
    );
    while ((await source.backfill()).remaining > 0);

    const samples = [];
    for (const { query, relevant, tolerated = [], isChatter = false } of prompts) {
      const text = queryText(query);
      const labelOf = (id) => (relevant.includes(id) ? 'relevant' : tolerated.includes(id) ? 'tolerated' : 'wrong');
      for (const mode of ['words', 'meaning']) {
        const meaning = mode === 'meaning' ? source.of(text, 'hook') : undefined;
        const { scored } = await gatherPool(actor, { text, view, meaning, corpus: 'notes', limit: 1 });
        samples.push({
          mode,
          isChatter,
          hasAnswer: notes.some(({ id }) => relevant.includes(id)),
          features: scored.map(({ features }) => features),
          labels: scored.map(({ passage }) => labelOf(ids.get(passage.memory_id))),
        });
      }
    }
    return samples;
  } finally {
    await database.db.destroy();
    rmSync(folder, { recursive: true });
  }
}

export async function meanVectorOf(folders, model) {
  const pieces = folders
    .flatMap((folder) => readRows(join(folder, 'docs.jsonl')))
    .map(({ title, text }) => piecesOf(text, title)[0]);
  const vectors = await Promise.all(pieces.map((piece) => model.embed(piece, { maxTokens: 192 })));
  return Array.from(
    { length: WIDTH },
    (_, at) => vectors.reduce((sum, vector) => sum + vector[at], 0) / vectors.length,
  );
}
