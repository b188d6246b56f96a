// Compares the newest notes that wait for it with their neighbours, and stores the links.
import { sortBy } from 'es-toolkit';
import { sql } from 'kysely';
import { isStamp } from '../../../protocol/stamps.ts';
import { CONFLICT_SCHEME, GIT_KB } from '../../../protocol/uris.ts';
import { overlapOf } from '../../../system/collections.ts';
import { giveWay } from '../../db/give-way.ts';
import { holdPassages, takeQueued } from '../../db/locks.ts';
import type { Db, Row } from '../../db/tables.ts';
import { compare, MAX_COMPARED_CHARS, type Statement, statementOf } from '../../text/claims/compare.ts';
import { CHANGE } from '../../text/claims/markers.ts';
import { addMissingAnchors } from '../index/anchors.ts';
import { hasOwnTitle, isNote } from '../naming.ts';
import { type Effort, inChunks, neighboursOf } from './neighbours.ts';
import { stampOf, statedTimes } from './stated.ts';

const EFFORTS = {
  thorough: { terms: 24, postings: 3000, seen: 200, compared: 16, minShare: 0, withSynonyms: true },
  /** For a long backlog. A note that announces a change shares few words with the one that it replaces. */
  announcing: { terms: 4, postings: 150, seen: 4, compared: 2, minShare: 0.2, withSynonyms: false },
  quick: { terms: 3, postings: 100, seen: 3, compared: 2, minShare: 0.6, withSynonyms: false },
} satisfies Record<string, Effort>;
const MIN_QUICK_OVERLAP = 0.5;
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
  announces?: boolean;
  statement?: Statement;
};

/** Returns how many passages it took from the queue. Call it in a transaction. */
export async function compareBatch(db: Db, size: number, isThorough: boolean): Promise<number> {
  const newest = db.selectFrom('uncompared_passages').select('passage_id').orderBy('passage_id', 'desc').limit(size);
  const ids = await takeQueued(db, 'uncompared_passages', newest);
  if (ids.length === 0) return 0;
  await addMissingAnchors(db, ids);
  const seekers = await readNotes(db, ids);
  const effortFor = (note: Note): Effort => EFFORTS[isThorough ? 'thorough' : announces(note) ? 'announcing' : 'quick'];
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

  const found: Row<'note_links'>[] = [];
  for (const [index, note] of seekers.entries()) {
    for (const other of neighbours[index]!.map((id) => byPassage.get(id))) {
      const link = other && linkOf(note, other, times, isThorough);
      if (link) found.push(link);
    }
    await giveWay(db);
  }
  const endsOf = (link: Row<'note_links'>): number[] => [link.older_passage, link.newer_passage];
  const held = new Set(await holdPassages(db, found.flatMap(endsOf)));
  const links = found.filter((link) => endsOf(link).every((id) => held.has(id)));
  if (links.length > 0)
    await db
      .insertInto('note_links')
      // In one order, since another batch may have found some of them too.
      .values(sortBy(links, ['older_passage', 'newer_passage']))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  return ids.length;
}

async function readNotes(db: Db, passageIds: number[]): Promise<Note[]> {
  const notes = db
    .selectFrom('passages')
    .innerJoin('memories', 'memories.id', 'passages.memory_id')
    .select([...COLUMNS, 'passages.id as passage_id', 'terms'])
    // A link would let a repository's file take another note's place.
    .where('memories.kb_id', '!=', GIT_KB)
    // Which side of a conflict holds is the user's call.
    .where('uri', 'not like', `${CONFLICT_SCHEME}%`)
    .where(sql`length(memories.text)`, '<=', MAX_COMPARED_CHARS);
  return (await inChunks(passageIds, (ids) => notes.where('passages.id', 'in', ids).execute())).filter(isNote);
}

function linkOf(
  one: Note,
  other: Note,
  times: Map<string, string>,
  isThorough: boolean,
): Row<'note_links'> | undefined {
  if (areTiedApart(one, other) || !areAlikeEnough(one, other, isThorough)) return undefined;
  // Of two notes with one date, one that announces a change is the later.
  const orderOf = (note: Note): string => `${times.get(note.id)} ${Number(announces(note))} ${note.id}`;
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

/** By their index terms, since to read a note's claims costs ten times as much. Notes in two languages share few. */
function areAlikeEnough(one: Note, other: Note, isThorough: boolean): boolean {
  if (isThorough || announces(one)) return true;
  return overlapOf(new Set(one.terms.split(/\s/)), new Set(other.terms.split(/\s/))) >= MIN_QUICK_OVERLAP;
}

function announces(note: Note): boolean {
  return (note.announces ??= note.text.search(CHANGE) >= 0);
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
