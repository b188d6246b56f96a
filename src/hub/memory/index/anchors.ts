// Keeps the table of the files and commands that notes are tied to.
import { insertAll } from '../../db/bulk.ts';
import { giveWay } from '../../db/give-way.ts';
import { holdPassages } from '../../db/locks.ts';
import type { Db, Row } from '../../db/tables.ts';
import { commandAnchorsOf } from '../../text/anchors/commands.ts';
import { fileAnchorsOf } from '../../text/anchors/files.ts';
import { hasOwnTitle, isNote } from '../naming.ts';

const BULK = { memories: 100, backlog: 10_000 };

/** Anchors would take a fifth of a very large import's time. Its notes get theirs as they are compared. */
export async function mayPutOffAnchors(db: Db, memories: number): Promise<boolean> {
  const backlog = db.selectFrom('uncompared_passages').select('passage_id').limit(1).offset(BULK.backlog);
  return memories >= BULK.memories && (await backlog.executeTakeFirst()) !== undefined;
}

/** Call it in a transaction. */
export async function addMissingAnchors(db: Db, passageIds: number[]): Promise<void> {
  const own = db
    .selectFrom('passages')
    .select('memory_id')
    .where('start', '=', 0)
    .where('id', 'in', [-1, ...(await holdPassages(db, passageIds))]);
  const memories = await db
    .selectFrom('memories')
    .selectAll()
    .where('id', 'in', own)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('passages')
            .innerJoin('anchors', 'passage_id', 'passages.id')
            .select('passage_id')
            .whereRef('memory_id', '=', 'memories.id'),
        ),
      ),
    )
    .execute();
  await addAnchors(db, memories);
}

/** For memories whose passages are stored, and have no anchors yet. */
export async function addAnchors(db: Db, memories: Row<'memories'>[]): Promise<void> {
  const notes = new Map(memories.filter(isNote).map((memory) => [memory.id, memory]));
  if (notes.size === 0) return;
  const passages = await db
    .selectFrom('passages')
    .select(['id', 'memory_id', 'start', 'end'])
    .where('memory_id', 'in', [...notes.keys()])
    .execute();
  // Once a note, not once a passage: `hasOwnTitle` reads the whole text.
  const titled = new Set([...notes.values()].filter(hasOwnTitle));
  const rows: Row<'anchors'>[] = [];
  for (const { id: passage_id, memory_id, start, end } of passages) {
    const note = notes.get(memory_id)!;
    const text = `${titled.has(note) ? `${note.title}\n\n` : ''}${note.text.slice(start, end)}`;
    const anchors = [...fileAnchorsOf(text, start === 0 ? JSON.parse(note.files) : []), ...commandAnchorsOf(text)];
    for (const { kind, name, key, weight } of anchors) rows.push({ passage_id, kind, name, key, weight });
    if (passages.length > 1) await giveWay(db);
  }
  await insertAll(db, 'anchors', rows);
}
