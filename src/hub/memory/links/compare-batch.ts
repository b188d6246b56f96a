// Compares the newest notes that wait for it with their neighbours, and stores the links.
import { sql } from 'kysely';
import type { Db, Row } from '../../db/tables.ts';
import { compare, MAX_COMPARED_CHARS, type Statement, statementOf } from '../../text/claims/compare.ts';
import { CHANGE } from '../../text/claims/markers.ts';
import { hasOwnTitle, isNote } from '../naming.ts';
import { type Effort, inChunks, neighboursOf } from './neighbours.ts';
import { isStamp, stampOf, statedTimes } from './stated.ts';

const EFFORTS = {
  thorough: { postings: 3000, seen: 200, compared: 16, minShare: 0, withSynonyms: true },
  /** For a long backlog. A note that announces a change shares few words with the one that it replaces. */
  announcing: { postings: 300, seen: 16, compared: 4, minShare: 0, withSynonyms: false },
  quick: { postings: 300, seen: 8, compared: 3, minShare: 0.7, withSynonyms: false },
} satisfies Record<string, Effort>;
const COLUMNS = [
  'memories.id',
  'uri',
  'title',
  'text',
  'tags',
  'files',
  'package',
  'version',
  'updated_at',
  'memories.kb_id',
  'memories.repo',
] as const;

type Note = Pick<
  Row<'memories'>,
  'id' | 'uri' | 'title' | 'text' | 'tags' | 'files' | 'package' | 'version' | 'updated_at' | 'kb_id' | 'repo'
> & {
  passage_id: number;
  terms: string;
  statement?: Statement;
};

/** Returns how many passages it took from the queue. Call it in a transaction. */
export async function compareBatch(db: Db, size: number, isThorough: boolean): Promise<number> {
  const queued = await db
    .selectFrom('uncompared_passages')
    .select('passage_id')
    .orderBy('passage_id', 'desc')
    .limit(size)
    .execute();
  if (queued.length === 0) return 0;
  const ids = queued.map(({ passage_id }) => passage_id);
  await db.deleteFrom('uncompared_passages').where('passage_id', 'in', ids).execute();
  const seekers = await readNotes(db, ids);
  const effortFor = ({ text }: Note): Effort =>
    EFFORTS[isThorough ? 'thorough' : text.search(CHANGE) >= 0 ? 'announcing' : 'quick'];
  const neighbours = await neighboursOf(
    db,
    seekers.map((note) => ({ ...note, id: note.passage_id, effort: effortFor(note) })),
  );
  const notes = [
    ...seekers,
    ...(await readNotes(
      db,
      neighbours.flat().filter((id) => !ids.includes(id)),
    )),
  ];
  const byPassage = new Map(notes.map((note) => [note.passage_id, note]));
  const times = await statedTimes(db, notes);

  const links = seekers.flatMap((note, index) =>
    neighbours[index]!.flatMap((id) => (byPassage.has(id) && linkOf(note, byPassage.get(id)!, times)) || []),
  );
  if (links.length > 0)
    await db
      .insertInto('note_links')
      .values(links)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  return ids.length;
}

async function readNotes(db: Db, passageIds: number[]): Promise<Note[]> {
  const notes = db
    .selectFrom('passages')
    .innerJoin('memories', 'memories.id', 'passages.memory_id')
    .select([...COLUMNS, 'passages.id as passage_id', 'terms'])
    .where('document_format', 'is', null)
    .where(sql`length(memories.text)`, '<=', MAX_COMPARED_CHARS);
  return (await inChunks(passageIds, (ids) => notes.where('passages.id', 'in', ids).execute())).filter(isNote);
}

function linkOf(one: Note, other: Note, times: Map<string, string>): Row<'note_links'> | undefined {
  if (areTiedApart(one, other)) return undefined;
  // Of two notes with one date, one that announces a change is the later.
  const orderOf = (note: Note): string => `${times.get(note.id)} ${Number(note.text.search(CHANGE) >= 0)} ${note.id}`;
  const [older, newer] = orderOf(one) < orderOf(other) ? [one, other] : [other, one];
  const comparison = compare(read(newer), read(older));
  if (!comparison) return undefined;
  const { relation, isAnnounced, similarity } = comparison;
  const confirmers = relation === 'repeats' ? [older, newer] : [older];
  if (confirmers.some((note) => stampOf(note, 'confirmed') >= times.get(newer.id)!)) return undefined;
  return {
    older_passage: older.passage_id,
    newer_passage: newer.passage_id,
    older_id: older.id,
    newer_id: newer.id,
    relation,
    announced: isAnnounced ? 1 : 0,
    similarity: Math.round(100 * similarity),
  };
}

/** Each is about a package, or about files, of its own. */
function areTiedApart(one: Note, other: Note): boolean {
  const [files, otherFiles] = [one, other].map((note) => JSON.parse(note.files)) as [string[], string[]];
  return (
    Boolean(one.package && other.package && one.package !== other.package) ||
    (files.length > 0 && otherFiles.length > 0 && !files.some((file) => otherFiles.includes(file)))
  );
}

function read(note: Note): Statement {
  const labels = (): string[] => [
    ...(JSON.parse(note.tags) as string[]).filter((tag) => !isStamp(tag)),
    ...note.uri.split(/[:/-]+/),
  ];
  return (note.statement ??= statementOf(note.text, hasOwnTitle(note) ? note.title : '', labels()));
}
