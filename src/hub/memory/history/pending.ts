// Gives past sessions the terms and the vectors that they lack, the latest session first.
import type { SelectQueryBuilder } from 'kysely';
import { giveWay } from '../../db/give-way.ts';
import { transactOn } from '../../db/locks.ts';
import { readMeta, writeMeta } from '../../db/meta.ts';
import { countRows } from '../../db/paging.ts';
import type { Db, Tables } from '../../db/tables.ts';
import type { Embedder } from '../../models/local/current-model.ts';
import { packVectors } from '../../models/vectors.ts';
import { dropOutdatedIndex, PassageWriter } from './passage-writer.ts';
import type { PastPassage } from './passages.ts';
import { passagesIn } from './rows.ts';

const BATCH = 8;
const MAX_TOKENS = 160;
/** "Yes" and "commit this" are near everything, and a vector is ten times their size. */
const MIN_EMBEDDED_BYTES = 40;

async function latestWaitingFor(db: Db, pending: 'terms' | 'vectors'): Promise<number | undefined> {
  const waiting = db.selectFrom('past_sessions').select('number').where('pending', '=', pending);
  return (await waiting.orderBy('ended_at', 'desc').limit(1).executeTakeFirst())?.number;
}

/** After a change of the analyser, or a copy from another kind of database. */
export async function indexSessions(database: Db, isOver: () => boolean): Promise<void> {
  const indexOne = async (db: Db): Promise<boolean> => {
    await dropOutdatedIndex(db);
    const number = await latestWaitingFor(db, 'terms');
    if (number === undefined) return false;
    const writer = new PassageWriter(db);
    writer.index(await passagesIn(db, number).selectAll().execute());
    await writer.flush();
    await db.updateTable('past_sessions').set({ pending: 'vectors' }).where('number', '=', number).execute();
    return true;
  };
  while (!isOver() && (await transactOn(database, ['history'], indexOne))) await giveWay();
}

function unembedded<Query extends SelectQueryBuilder<Tables, 'past_passages', object>>(passages: Query): Query {
  return passages.where(({ not, exists, selectFrom }) =>
    not(exists(selectFrom('past_vectors').select('id').whereRef('past_vectors.id', '=', 'past_passages.id'))),
  ) as Query;
}

export async function countUnembedded(db: Db): Promise<number> {
  const { passages } = await db
    .selectFrom('past_sessions')
    .select(({ fn }) => fn.sum('passages').as('passages'))
    .executeTakeFirstOrThrow();
  return Number(passages) - (await countRows(db.selectFrom('past_vectors')));
}

/** False if nothing was left to do. */
export async function embedSomePassages(db: Db, model: Embedder): Promise<boolean> {
  const number = await latestWaitingFor(db, 'vectors');
  if (number === undefined) return false;
  const passages = await unembedded(passagesIn(db, number)).selectAll().orderBy('id').limit(BATCH).execute();
  const vectors: string[] = [];
  for (const { text } of passages) {
    const isTelling = Buffer.byteLength(text) >= MIN_EMBEDDED_BYTES;
    vectors.push(isTelling ? packVectors([await model.embed(text, { maxTokens: MAX_TOKENS, urgent: false })]) : '');
  }
  await transactOn(db, ['history'], (transaction) => saveVectors(transaction, number, passages, vectors));
  return true;
}

/** While the model worked, the session may have grown, or been forgotten. */
async function saveVectors(db: Db, number: number, passages: PastPassage[], vectors: string[]): Promise<void> {
  const waiting = unembedded(passagesIn(db, number)).select(['id', 'text']).orderBy('id');
  const current = await waiting.limit(BATCH + 1).execute();
  let seq = Number((await readMeta(db, 'vector_seq')) ?? 0);
  const rows = passages.flatMap(({ id, text }, index) =>
    current.some((each) => each.id === id && each.text === text) ? { id, seq: ++seq, vector: vectors[index]! } : [],
  );
  if (rows.length > 0) {
    await db.insertInto('past_vectors').values(rows).execute();
    await writeMeta(db, 'vector_seq', String(seq));
  }
  if (rows.length < current.length) return;
  const session = db.updateTable('past_sessions').where('number', '=', number);
  await session.set({ pending: null }).where('pending', '=', 'vectors').execute();
}
