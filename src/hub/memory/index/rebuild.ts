// Brings the index up to a new analyser, in place and a few memories at a time. Meanwhile a memory is found by its old
// terms, and one whose terms stay the same keeps its embeddings. The place is stored, so a restart or a replica goes on.
import { groupBy, isEqual, pick } from 'es-toolkit';
import { sql } from 'kysely';
import type { Reindexing } from '../../../system/store-files.ts';
import { thenRest } from '../../background-lane.ts';
import { runGivingWay } from '../../db/give-way.ts';
import { readMeta, writeMeta } from '../../db/meta.ts';
import { countRows } from '../../db/paging.ts';
import { CORPORA, type Corpus, CORPUS_TABLES } from '../../db/corpora.ts';
import type { Db, Row } from '../../db/tables.ts';
import { textIndexOf } from '../../db/text-index.ts';
import { ANALYSER_VERSION } from '../../text/analyser.ts';
import { addAnchors } from './anchors.ts';
import { addPendingCounts } from './counts.ts';
import { IndexWriter, type NewPassage, passagesOf } from './index-writer.ts';

/** Stands for the analyser while both have a part in the index. Any other version of memhub takes it for a stranger's. */
const REBUILDING = -ANALYSER_VERSION;
const STEP_MEMORIES = 100;
const STEP_CHARS = 15_000;
/** A small store is done before its hub serves. */
const AT_START_MS = 500;
const ANALYSED = ['lane', 'start', 'end', 'heading', 'length', 'title_terms', 'terms'] as const;

type Place = Reindexing & { after: string };

/** Returns the progress, if there is work left for `finishRebuild`. */
export async function startRebuild(db: Db): Promise<Reindexing | undefined> {
  await db.transaction().execute(markOutdated);
  const deadline = performance.now() + AT_START_MS;
  let progress;
  do progress = await db.transaction().execute(step);
  while (progress && performance.now() < deadline);
  return progress;
}

export async function finishRebuild(
  db: Db,
  stopping: AbortSignal,
  onStep: (progress?: Reindexing) => void,
): Promise<void> {
  while (!stopping.aborted) {
    const progress = await thenRest(() => db.transaction().execute(step));
    onStep(progress);
    if (!progress) return;
  }
}

async function analyserOf(db: Db): Promise<number | undefined> {
  return (await db.selectFrom('index_totals').select('analyser').executeTakeFirst())?.analyser;
}

async function markOutdated(db: Db): Promise<void> {
  // A replica may have died after a commit, or this may be a copy that was made just after one.
  await addPendingCounts(db);
  const analyser = await analyserOf(db);
  if (analyser === ANALYSER_VERSION || analyser === REBUILDING) return;
  for (const corpus of CORPORA) if (analyser === undefined || !(await isUsable(db, corpus))) await clear(db, corpus);
  await db.updateTable('index_totals').set({ analyser: REBUILDING }).execute();
  const total = await countRows(db.selectFrom('memories'));
  await writeMeta(db, 'rebuild', JSON.stringify({ after: '', done: 0, total } satisfies Place));
}

/** memhub 0.1.0 indexes documents as notes, and leaves the documents' own index behind. */
async function isUsable(db: Db, corpus: Corpus): Promise<boolean> {
  const passage = await db.selectFrom('passages').select('id').where('lane', '=', corpus).limit(1).executeTakeFirst();
  return Boolean(
    passage && (await db.selectFrom(CORPUS_TABLES[corpus].terms).select('term').limit(1).executeTakeFirst()),
  );
}

async function clear(db: Db, corpus: Corpus): Promise<void> {
  await db.deleteFrom('passages').where('lane', '=', corpus).execute();
  await textIndexOf(db).clear(db, corpus);
  for (const table of Object.values(CORPUS_TABLES[corpus])) await db.deleteFrom(table).execute();
  if (corpus === 'documents') await db.insertInto('document_totals').values({ passages: 0, length: 0 }).execute();
  else await db.insertInto('index_totals').values({ analyser: REBUILDING, passages: 0, length: 0 }).execute();
}

async function step(db: Db): Promise<Reindexing | undefined> {
  if ((await analyserOf(db)) !== REBUILDING) return undefined;
  const { after, done, total }: Place = JSON.parse((await readMeta(db, 'rebuild'))!);
  const memories = await nextMemories(db, after);
  if (memories.length === 0) {
    await db.updateTable('index_totals').set({ analyser: ANALYSER_VERSION }).execute();
    return undefined;
  }
  await reindex(db, memories);
  const progress = { done: Math.min(total, done + memories.length), total };
  await writeMeta(db, 'rebuild', JSON.stringify({ ...progress, after: memories.at(-1)!.id } satisfies Place));
  return progress;
}

async function nextMemories(db: Db, after: string): Promise<Row<'memories'>[]> {
  const next = db.selectFrom('memories').where('id', '>', after).orderBy('id');
  const sizes = await next
    .select(sql<number>`length(text)`.as('chars'))
    .limit(STEP_MEMORIES)
    .execute();
  let sum = 0;
  const last = sizes.findIndex(({ chars }) => (sum += chars) >= STEP_CHARS);
  return next
    .selectAll()
    .limit(last < 0 ? STEP_MEMORIES : last + 1)
    .execute();
}

async function reindex(db: Db, memories: Row<'memories'>[]): Promise<void> {
  const theirs = db.selectFrom('passages').where(
    'memory_id',
    'in',
    memories.map(({ id }) => id),
  );
  const stored = groupBy(await theirs.selectAll().orderBy('id').execute(), ({ memory_id }) => memory_id);
  const analysed = (passages: NewPassage[] = []): object[] => passages.map((each) => pick(each, ANALYSED));
  const outdated: { memory: Row<'memories'>; passages: NewPassage[] }[] = [];
  for (const memory of memories) {
    const passages = memory.deleted_at ? [] : await runGivingWay(passagesOf(memory), db);
    if (!isEqual(analysed(stored[memory.id]), analysed(passages))) outdated.push({ memory, passages });
  }

  const index = new IndexWriter(db);
  for (const { memory } of outdated) if (stored[memory.id]) await index.remove(memory.id);
  for (const { memory, passages } of outdated) await index.add(memory, passages);
  await index.flush();
  // The rules for anchors and entities may have changed too.
  await db.deleteFrom('anchors').where('passage_id', 'in', theirs.select('id')).execute();
  await addAnchors(db, memories);
  await db
    .insertInto('unlinked_passages')
    .columns(['passage_id'])
    .expression(theirs.select('id'))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
