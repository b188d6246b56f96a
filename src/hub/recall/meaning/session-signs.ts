// The signs of past sessions' vectors, in memory. The database says which sessions and passages still exist.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Db } from '../../db/tables.ts';
import { passageId, sessionOf } from '../../memory/history/passages.ts';
import { WIDTH } from '../../models/local/layout.ts';
import { unpackVectors } from '../../models/vectors.ts';
import { SIGN_BYTES, similarityAt, similarityTable, writeSigns } from './signs.ts';

/** How many rows one statement reads. Hooks wait for it. */
const PAGE = 200;
/** A passage's signs follow a byte that says whether it has any. */
const SLOT_BYTES = 1 + SIGN_BYTES;

export class SessionSigns {
  private readonly bySession = new Map<number, Uint8Array>();
  private lastSeq = 0;
  private reading?: Promise<void>;

  constructor(private readonly db: Db) {}

  catchUp(): Promise<void> {
    const readAll = async (): Promise<void> => {
      while (await this.readPage()) await yieldToEventLoop();
    };
    return (this.reading ??= readAll().finally(() => (this.reading = undefined)));
  }

  /** Visits each passage that has a vector, session by session. `sizes` has each session's count of passages. */
  compare(vector: Float32Array, sizes: Map<number, number>, visit: (id: number, similarity: number) => void): void {
    const table = similarityTable(vector);
    for (const [session, size] of sizes) {
      const slots = this.bySession.get(session);
      for (let position = 0, at = 0; slots && position < size && at < slots.length; position++, at += SLOT_BYTES)
        if (slots[at]) visit(passageId(session, position), similarityAt(table, slots, at + 1));
    }
  }

  private async readPage(): Promise<boolean> {
    const next = this.db.selectFrom('past_vectors').selectAll().where('seq', '>', this.lastSeq).orderBy('seq');
    const rows = await next.limit(PAGE).execute();
    for (const { id, seq, vector } of rows) {
      const session = sessionOf(id);
      const at = SLOT_BYTES * (id - passageId(session, 0));
      const [slots, [unpacked]] = [this.slotsOf(session, at + SLOT_BYTES), unpackVectors(vector, WIDTH)];
      slots[at] = unpacked ? 1 : 0;
      if (unpacked) writeSigns(unpacked, slots, at + 1);
      this.lastSeq = seq;
    }
    return rows.length === PAGE;
  }

  private slotsOf(session: number, bytes: number): Uint8Array {
    const slots = this.bySession.get(session) ?? new Uint8Array();
    if (slots.length >= bytes) return slots;
    const grown = new Uint8Array(SLOT_BYTES * Math.ceil((1.5 * bytes) / SLOT_BYTES));
    grown.set(slots);
    this.bySession.set(session, grown);
    return grown;
  }
}
