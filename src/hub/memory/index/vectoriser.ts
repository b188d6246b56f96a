// Gives each passage the local model's vectors, in the background. A passage is pending until it has them, so there is
// no queue to lose.
import { isEqual } from 'es-toolkit';
import type { SelectQueryBuilder } from 'kysely';
import { clipBytes } from '../../../protocol/text.ts';
import { giveWay } from '../../db/give-way.ts';
import { holdPassages, transactOn } from '../../db/locks.ts';
import { readMeta, writeMeta } from '../../db/meta.ts';
import { countInSlices } from '../../db/slices.ts';
import type { Db, Tables } from '../../db/tables.ts';
import type { Embedder } from '../../models/local/current-model.ts';
import { packVectors } from '../../models/vectors.ts';
import { readable } from '../../text/documents/blocks.ts';
import { piecesOf } from '../../text/pieces.ts';
import { type PassageText, passageTexts } from './entities.ts';

/** How many passages one statement scans. Hooks wait for it. */
const WINDOW = 2000;
const BATCH = 24;
/** How long a batch may take, and so how long a memory that was just saved waits behind older ones. */
const BATCH_MS = 500;
/** On PostgreSQL, a long transaction may commit ids that others have long passed. */
const THOROUGH_EVERY_MS = 60 * 60_000;
const MAX_TOKENS = { piece: 192, cue: 48 };
const CONTEXT_BYTES = 160;

interface Embedded {
  passage: PassageText;
  text: string;
  cues: string;
}

export class Vectoriser {
  /** No passage above this id is pending, as far as this hub knows. */
  private top = Infinity;
  /** New passages get the highest ids. So past the first window with none pending, only those up to this id may be. */
  private unchecked = Infinity;
  private thoroughAt = performance.now();
  private lastBatch: Promise<unknown> = Promise.resolve();

  constructor(private readonly db: Db) {}

  /** Starts again from the newest passage: what was just saved is what is asked for next. */
  restart({ isThorough } = { isThorough: performance.now() - this.thoroughAt > THOROUGH_EVERY_MS }): void {
    if (isThorough) [this.unchecked, this.thoroughAt] = [Infinity, performance.now()];
    else if (this.top !== Infinity) this.unchecked = this.top;
    this.top = Infinity;
  }

  countPending(): Promise<number> {
    return countInSlices(this.db, 'passages', this.pending());
  }

  /** Callers take turns, batch by batch. */
  async catchUp(model: Embedder, isOver: () => boolean): Promise<void> {
    for (; this.top > 0 && !isOver(); await giveWay()) {
      const batch = this.lastBatch.then(() => this.embedBatch(model));
      this.lastBatch = batch.catch(() => this.restart());
      await batch;
    }
  }

  private async embedBatch(model: Embedder): Promise<void> {
    const ids = await this.nextIds();
    const passages = (await passageTexts(this.db, ids)).sort((a, b) => b.id - a.id);
    const [embedded, deadline] = [[] as Embedded[], performance.now() + BATCH_MS];
    for (const passage of passages) {
      embedded.push(await embedPassage(model, passage));
      if (performance.now() > deadline) break;
    }
    if (embedded.length > 0) await saveVectors(this.db, embedded);
    const lowestDone = embedded.length < passages.length ? embedded.at(-1)!.passage.id : ids.at(-1);
    if (lowestDone && this.top !== Infinity) this.top = lowestDone - 1;
  }

  private async nextIds(): Promise<number[]> {
    if (this.top === Infinity) {
      const newest = this.db.selectFrom('passages').select('id').orderBy('id', 'desc').limit(1);
      this.top = (await newest.executeTakeFirst())?.id ?? 0;
    }
    const { top } = this;
    const inWindow = this.pending()
      .select('id')
      .where('id', '<=', top)
      .where('id', '>', top - WINDOW);
    const rows = await inWindow.orderBy('id', 'desc').limit(BATCH).execute();
    if (rows.length === 0 && this.top === top) this.top = Math.min(top - WINDOW, this.unchecked);
    return rows.map(({ id }) => id);
  }

  private pending(): SelectQueryBuilder<Tables, 'passages', object> {
    return this.db
      .selectFrom('passages')
      .where(({ not, exists, selectFrom }) =>
        not(exists(selectFrom('passage_vectors').select('passage_id').whereRef('passage_id', '=', 'passages.id'))),
      );
  }
}

async function embedPassage(model: Embedder, passage: PassageText): Promise<Embedded> {
  const { title, heading, text, document_format } = passage;
  const embedAll = async (texts: string[], maxTokens: number): Promise<string> =>
    packVectors(await Promise.all(texts.map((each) => model.embed(each, { maxTokens, urgent: false }))));
  const isTitleInText = text.startsWith(title.replace(/…$/, ''));
  const context = clipBytes([!isTitleInText && title, heading].filter(Boolean).join('\n'), CONTEXT_BYTES);
  return {
    passage,
    text: await embedAll(piecesOf(readable(text, document_format), context), MAX_TOKENS.piece),
    cues: await embedAll(JSON.parse(passage.cues), MAX_TOKENS.cue),
  };
}

/** While the model worked, a memory may have been changed or purged, and its passage's id given to another. */
function saveVectors(database: Db, embedded: Embedded[]): Promise<void> {
  return transactOn(database, ['vectors'], async (db) => {
    const ids = embedded.map(({ passage }) => passage.id);
    const current = await passageTexts(db, await holdPassages(db, ids));
    let seq = Number((await readMeta(db, 'vector_seq')) ?? 0);
    const rows = embedded
      .filter(({ passage }) => current.some((other) => isEqual(other, passage)))
      .map(({ passage, text, cues }) => ({ passage_id: passage.id, seq: ++seq, text, cues }));
    if (rows.length === 0) return;
    await db
      .insertInto('passage_vectors')
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await writeMeta(db, 'vector_seq', String(seq));
  });
}
