// Erasing a memory for good, with every row that may quote it, from the live database or from a copy of any format.
import { chunk } from 'es-toolkit';
import { MASK } from '../../../protocol/secrets/shapes.ts';
import { Quotes } from '../../../system/quotes.ts';
import { now } from '../../../system/time.ts';
import type { Actor } from '../../accounts/actor.ts';
import { formatOf } from '../../db/migrate.ts';
import type { Content, Db, Row } from '../../db/tables.ts';
import { textIndexOf } from '../../db/text-index.ts';
import { termSetOf } from '../../text/analyser.ts';
import { blankQuotes, eraseSession } from '../history/erase.ts';
import { IndexWriter } from '../index/index-writer.ts';
import { dropQuotingCorrections } from './corrections.ts';
import { dropQuotingRecords, dropRecordsOfSession } from './records.ts';
import { tellingPhrases } from './telling-phrases.ts';

const PROMPT_TO_SAVE_MS = 10 * 60_000;
const VERSION_COLUMNS = ['title', 'text', 'tags', 'cues', 'files', 'updated_at'] as const;

export const TOMBSTONE_COLUMNS = [
  'id',
  'owner_id',
  'kb_id',
  'scope',
  'repo',
  'branch',
  'version',
  'created_at',
  'updated_at',
  'deleted_at',
  'purged_at',
] as const;

export type Tombstone = Pick<Row<'memories'>, (typeof TOMBSTONE_COLUMNS)[number]>;

export interface Purge {
  tombstone: Tombstone;
  /** Whose records may quote it. A member's purge must not reach into a bystander's. */
  owners: string[];
  /** Known only while the purge is under way, and never stored. Without them, any record may be a quote. */
  phrases?: string[];
  /** Set if a past session is erased, and not a memory. */
  session_id?: string;
}

/** Call it once the memory is marked as forgotten, and has left the index. */
export async function erase({ db, user }: Actor, id: string): Promise<Purge> {
  const row = await db.selectFrom('memories').select(TOMBSTONE_COLUMNS).where('id', '=', id).executeTakeFirstOrThrow();
  const versions = await versionsOf(db, id);
  const texts = versions.flatMap(textsOf);
  // A secret that was masked here may be in the clear in the prompt that led to the save.
  for (const { text, cues, updated_at } of versions)
    if (text.includes(MASK) || cues.includes(MASK))
      texts.push((await promptBefore(db, row.owner_id, updated_at)).replaceAll(MASK, '\n'));
  const purge = {
    tombstone: { ...row, purged_at: now() },
    owners: [...new Set([row.owner_id, user.id])],
    phrases: await tellingPhrases(db, texts),
  };
  await eraseRows(db, await formatOf(db), purge);
  return purge;
}

type Version = Pick<Content, (typeof VERSION_COLUMNS)[number]>;

async function versionsOf(db: Db, id: string): Promise<Version[]> {
  return [
    ...(await db.selectFrom('memories').select(VERSION_COLUMNS).where('id', '=', id).execute()),
    ...(await db.selectFrom('memory_versions').select(VERSION_COLUMNS).where('memory_id', '=', id).execute()),
  ];
}

function textsOf({ text, title, tags, cues, files }: Version): string[] {
  const texts: string[] = [text, title, ...JSON.parse(tags), ...JSON.parse(cues), ...JSON.parse(files)];
  return texts.map((each) => each.replaceAll(MASK, '\n'));
}

async function promptBefore(db: Db, owner: string, savedAt: string): Promise<string> {
  const last = await db
    .selectFrom('recalls')
    .select('prompt')
    .where((where) => where.and({ owner_id: owner, phase: 'prompt' }))
    .where('created_at', '<=', savedAt)
    .where('created_at', '>', new Date(Date.parse(savedAt) - PROMPT_TO_SAVE_MS).toISOString())
    .orderBy('created_at', 'desc')
    .limit(1)
    .executeTakeFirst();
  return last?.prompt ?? '';
}

/** Repeats a purge in a database that is from before it. False if it has had that purge, or is another store's. */
export async function repeatPurge(db: Db, purge: Purge): Promise<boolean> {
  const { id } = purge.tombstone;
  const row = await db.selectFrom('memories').select('purged_at').where('id', '=', id).executeTakeFirst();
  if (row?.purged_at) return false;
  const isThisStore =
    row ?? (await db.selectFrom('users').select('id').where('id', 'in', purge.owners).executeTakeFirst());
  if (!isThisStore) return false;
  const format = await formatOf(db);
  if (row) await removeFromIndex(db, format, id);
  else {
    // Only the first format's columns: the later ones have defaults.
    const blank = { ...purge.tombstone, ...blankOf(id), origin: '', use_count: 0 };
    await db
      .insertInto('memories')
      .values(blank as Row<'memories'>)
      .execute();
  }
  await eraseRows(db, format, purge);
  return true;
}

/** The URI goes too, since it may be made from the text. */
function blankOf(id: string): Pick<Row<'memories'>, 'uri' | 'title' | 'text' | 'tags' | 'text_hash'> {
  return { uri: `purged://${id}`, title: '', text: '', tags: '[]', text_hash: '' };
}

async function eraseRows(db: Db, format: number, { tombstone, owners, phrases, session_id }: Purge): Promise<void> {
  const { id, deleted_at, purged_at } = tombstone;
  if (format > 8) await db.deleteFrom('corrections').where('memory_id', '=', id).execute();
  if (tombstone.kb_id === '') {
    if (format > 7) await eraseSession(db, id);
    return dropRecordsOfSession(db, format, tombstone.owner_id, session_id);
  }
  if (format > 7) {
    // History may be the only record left of a session, so it loses only what is known to be a quote.
    const known = phrases ?? (await tellingPhrases(db, (await versionsOf(db, id)).flatMap(textsOf)));
    await blankQuotes(db, owners, new Quotes(known));
  }
  const blank = {
    ...blankOf(id),
    deleted_at,
    purged_at,
    ...(format > 1 && { source_sha256: null }),
    ...(format > 5 && { cues: '[]' }),
    ...(format > 6 && { files: '[]', package: '', pinned_at: null }),
  };
  await db.updateTable('memories').set(blank).where('id', '=', id).execute();
  await db.deleteFrom('memory_versions').where('memory_id', '=', id).execute();
  await dropRecallsOf(db, id);
  if (format > 5) await dropLearntTerms(db, id, owners, phrases);
  if (format > 8) await dropQuotingCorrections(db, owners, phrases);
  if (format > 1) {
    for (const table of ['feedback', 'reviews'] as const)
      await db.deleteFrom(table).where('memory_id', '=', id).execute();
    await dropObservationsOf(db, id);
  }
  const quotes = phrases && new Quotes(phrases);
  await dropQuotingRecords(db, format, owners, (text) => quotes?.areIn(text) ?? true);
}

async function removeFromIndex(db: Db, format: number, id: string): Promise<void> {
  if (format > 1) {
    const index = new IndexWriter(db);
    await index.remove(id);
    return index.flush();
  }
  // The first format's index has other columns. Whichever hub opens this copy builds a new one.
  await textIndexOf(db).clear(db, 'notes');
  for (const table of ['passages', 'terms', 'index_totals'] as const) await db.deleteFrom(table).execute();
}

/** A search that quoted the memory may have taught its words to another. */
async function dropLearntTerms(db: Db, memoryId: string, owners: string[], phrases?: string[]): Promise<void> {
  await db.deleteFrom('learnt_terms').where('memory_id', '=', memoryId).execute();
  const theirs = db.deleteFrom('learnt_terms').where('owner_id', 'in', owners);
  if (!phrases) await theirs.execute();
  for (const terms of chunk([...termSetOf(phrases?.join('\n') ?? '')], 500))
    await theirs.where('term', 'in', terms).execute();
}

/** An automatic memory quotes the events that it was made of, so a purge deletes those too. */
async function dropObservationsOf(db: Db, memoryId: string): Promise<void> {
  for (const { owner_id, session_id, signature } of await db
    .selectFrom('proposals')
    .selectAll()
    .where('memory_id', '=', memoryId)
    .execute()) {
    await db
      .deleteFrom('observations')
      .where('owner_id', '=', owner_id)
      .where((where) => where.or({ session_id, signature }))
      .execute();
  }
}

/** A prompt that found a memory may well quote it, so a purge deletes those too. */
async function dropRecallsOf(db: Db, memoryId: string): Promise<void> {
  const finders = db.selectFrom('recall_hits').select('recall_id').where('memory_id', '=', memoryId);
  await db.deleteFrom('recalls').where('id', 'in', finders).execute();
  await db.deleteFrom('recall_hits').where('recall_id', 'in', finders).execute();
}
