import { MemhubError } from '../../protocol/errors.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { type SyncChange, type SyncOutcome, tally } from '../../protocol/sync.ts';
import { inUtc, now } from '../../system/time.ts';
import { type CachingActor, reachableKbs, requireKb, requireWritable } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import { insertAll } from '../db/bulk.ts';
import type { Content, Row } from '../db/tables.ts';
import { markForgotten } from '../memory/forget.ts';
import { erase, type Purge } from '../memory/purge/erase.ts';
import { keepVersion } from '../memory/save.ts';
import { type MemoryTx, writeMemories, type Writer } from '../memory/transaction.ts';
import { addUsage } from '../memory/usage.ts';
import { hashText } from '../text/clean.ts';
import { findRow, freeRowId, hasLeft, rowIdsOf, successorRowId } from './ids.ts';
import { cleanRevision, cleanUri, hashOf, marksOf, placementColumns, recordedTallies, recordTallies } from './state.ts';

type Memory = Row<'memories'>;

const STALE: SyncOutcome = { status: 'stale' };
const PURGED: SyncOutcome = { status: 'applied', hash: 'purged' };

/** Who a change is stored under. Default: the caller. */
export type Attribution = (tx: Actor, state: SyncChange['state']) => Promise<{ author: string; editor: string }>;

/** What the changes of one request share. */
interface Batch {
  kb: string;
  /** The ids and URIs that this hub has, or has had. A change with neither is new, which spares it four queries. */
  taken: Set<string>;
  /** New rows that are not yet inserted. */
  rows: Memory[];
  purges: Purge[];
}

/** Writes to a knowledge base run one at a time on every database, so this compare-and-set is atomic. */
export async function applySyncChanges(
  writer: Writer,
  { kb: wanted, changes, usage }: RouteRequest<'applySyncChanges'>,
  attribute?: Attribution,
): Promise<RouteOutput<'applySyncChanges'>> {
  const purges: Purge[] = [];
  const write = async (uncached: MemoryTx): Promise<SyncOutcome[]> => {
    const tx: MemoryTx & CachingActor = { ...uncached, cachedKbs: await reachableKbs(uncached) };
    const { id: kb, role } = await requireKb(tx, wanted, changes.length > 0 ? 'writer' : 'reader');
    const batch: Batch = { kb, taken: await takenBy(tx, kb, changes), rows: [], purges };
    const insertRows = (): Promise<void> => insertAll(tx.db, 'memories', batch.rows.splice(0));
    const results: SyncOutcome[] = [];
    let created = 0;
    for (const change of changes) {
      const { id, uri, purged, superseded_by } = change.state;
      const names = [...rowIdsOf(id, kb), cleanUri(uri)];
      const isNew = !purged && !superseded_by && !names.some((name) => batch.taken.has(name));
      if (!isNew) await insertRows();
      const existing = isNew ? undefined : await findRow(tx.db, kb, id);
      const { author = tx.user.id, editor = tx.user.id } = (await attribute?.(tx, change.state)) ?? {};
      const applying = purged
        ? purge(tx, batch, change, existing)
        : update(tx, batch, change, { existing, isNew, author, editor });
      const outcome = await applying.catch(asRefusal);
      results.push(outcome);
      for (const name of names) batch.taken.add(name);
      if (outcome.status === 'applied' && !existing) created++;
    }
    await insertRows();
    for (const { id, use_count, ...own } of usage) {
      const row = await findRow(tx.db, kb, id);
      if (row && !row.purged_at) await addUsage(tx, row, role === 'reader' ? own : { ...own, use_count });
    }
    if (created > 0) await audit(tx, 'memory.synced', null, { created });
    return results;
  };
  const erases = changes.some(({ state }) => state.purged);
  const outcomes = await writeMemories(writer, write, erases ? undefined : [(await requireKb(writer, wanted)).id]);
  if (purges.length > 0) await writer.purger.finish(writer, purges);
  return { outcomes };
}

async function takenBy({ db }: Actor, kb: string, changes: SyncChange[]): Promise<Set<string>> {
  const ids = ['', ...changes.flatMap(({ state }) => rowIdsOf(state.id, kb))];
  const uris = ['', ...changes.map(({ state }) => cleanUri(state.uri))];
  const found = await db
    .selectFrom('memories')
    .select('id as name')
    .where('id', 'in', ids)
    .union(db.selectFrom('departures').select('memory_id as name').where('memory_id', 'in', ids))
    .union(db.selectFrom('memories').select('uri as name').where('uri', 'in', uris).where('kb_id', '=', kb))
    .execute();
  return new Set(found.map(({ name }) => name));
}

/** A change is refused before it writes anything, so the others are still applied. */
export function asRefusal(error: unknown): Extract<SyncOutcome, { status: 'refused' }> {
  if (error instanceof MemhubError) return { status: 'refused', message: error.message };
  throw error;
}

/** A purge applies whatever the current version is, so it does not compare hashes. */
async function purge(
  tx: MemoryTx,
  { kb, purges }: Batch,
  change: SyncChange,
  existing: Memory | undefined,
): Promise<SyncOutcome> {
  if (existing?.purged_at) return PURGED;
  const deleted_at = inUtc(change.state.deleted_at ?? now());
  if (existing) {
    await requireWritable(tx, existing, { erases: true });
    await markForgotten(tx, existing.id, deleted_at);
    purges.push(await erase(tx, existing.id));
    await recordTallies(tx.db, existing, {});
    await audit(tx, 'memory.purged', existing.id);
  } else {
    const blank = blankRow(await requireFreeId(tx, kb, change), tx.user.id, kb, change);
    const tombstone = { ...blank, uri: `purged://${blank.id}`, deleted_at, purged_at: now() };
    await tx.db.insertInto('memories').values(tombstone).execute();
  }
  return PURGED;
}

async function update(
  tx: MemoryTx,
  { kb, rows }: Batch,
  change: SyncChange,
  { existing, isNew, author, editor }: { existing?: Memory; isNew: boolean; author: string; editor: string },
): Promise<SyncOutcome> {
  const { db, index } = tx;
  const asEditor = { ...tx, user: { ...tx.user, id: editor } };
  const { state, discard_from } = change;
  const hash = existing ? hashOf(existing, (await recordedTallies(db, [existing]))[0]!) : null;
  if (hash !== change.expected || existing?.purged_at) return STALE;
  if (!existing && !isNew && (await hasLeft(db, kb, state.id)))
    throw new MemhubError('conflict', 'It was moved out of this knowledge base.');

  const added = state.revisions.map(cleanRevision);
  requireInOrder(added, existing, discard_from);
  const current = added.at(-1);
  const isMoved = existing && (state.moved_at ?? '') > (existing.moved_at ?? '');
  const columns = {
    ...(isMoved && placementColumns(state)),
    ...(current && { ...current, text_hash: hashText(current.text) }),
    uri: cleanUri(state.uri),
    deleted_at: state.deleted_at && inUtc(state.deleted_at),
    superseded_by: state.superseded_by && (await successorRowId(tx, kb, state.superseded_by)),
    document_format: state.document_format,
    source_sha256: state.source_sha256,
    ...(state.pinned_at && { pinned_at: inUtc(state.pinned_at), unpinned_at: null }),
    ...(state.unpinned_at && { pinned_at: null, unpinned_at: inUtc(state.unpinned_at) }),
  };
  const row: Memory = {
    ...(existing ?? blankRow(isNew ? state.id : await requireFreeId(tx, kb, change), author, kb, change)),
    ...columns,
  };
  if (existing) await requireWritable(tx, existing, { erases: discard_from !== undefined });
  await requireWritable(tx, row);
  if (!isNew && (isMoved || row.uri !== existing?.uri) && (await isUriTaken(tx, row))) return STALE;

  if (existing) {
    if (discard_from)
      await db
        .deleteFrom('memory_versions')
        .where('memory_id', '=', row.id)
        .where('version', '>=', discard_from)
        .execute();
    if (current && existing.version < (discard_from ?? Infinity)) await keepVersion(asEditor, row.id, existing);
    await db.updateTable('memories').set(columns).where('id', '=', row.id).execute();
    await index.remove(row.id);
    await audit(tx, 'memory.synced', row.id, { version: row.version, forgotten: row.deleted_at !== null });
  } else rows.push(row);
  for (const earlier of added.slice(0, -1)) await keepVersion(asEditor, row.id, earlier);
  if (!row.deleted_at) await index.add(row);
  const tallies = tally(marksOf(row), state.tallies);
  if (existing || Object.keys(tallies).length > 0) await recordTallies(db, row, tallies);
  return { status: 'applied', hash: hashOf(row, tallies) };
}

function requireInOrder(added: Content[], existing: Memory | undefined, discardFrom = Infinity): void {
  if (added.length === 0 && (!existing || discardFrom !== Infinity))
    throw new MemhubError('invalid_input', 'A memory needs at least one version.');
  const lastKept = Math.min(existing?.version ?? 0, discardFrom - 1);
  if (added.some(({ version }, index) => version <= (added[index - 1]?.version ?? lastKept)))
    throw new MemhubError('invalid_input', 'Each version must be higher than the one before it.');
}

async function isUriTaken({ db }: Actor, { id, uri, kb_id, repo, branch }: Memory): Promise<boolean> {
  const holder = db
    .selectFrom('memories')
    .select('id')
    .where('id', '!=', id)
    .where((where) => where.and({ uri, kb_id, repo, branch }));
  return (await holder.executeTakeFirst()) !== undefined;
}

async function requireFreeId({ db }: Actor, kb: string, { state }: SyncChange): Promise<string> {
  const id = await freeRowId(db, kb, state.id);
  if (id) return id;
  throw new MemhubError('invalid_input', 'Its id is taken on this hub.');
}

function blankRow(id: string, owner_id: string, kb: string, { state }: SyncChange): Memory {
  const created_at = inUtc(state.created_at);
  return {
    id,
    owner_id,
    kb_id: kb,
    ...placementColumns(state),
    created_at,
    updated_at: created_at,
    uri: '',
    title: '',
    text: '',
    text_hash: '',
    tags: '[]',
    cues: '[]',
    origin: 'sync',
    version: 1,
    files: '[]',
    pinned_at: null,
    unpinned_at: null,
    use_count: 0,
    deleted_at: null,
    purged_at: null,
    document_format: null,
    source_sha256: null,
    superseded_by: null,
  };
}
