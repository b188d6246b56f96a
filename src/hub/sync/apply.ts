import { MemhubError } from '../../protocol/errors.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { type SyncChange, type SyncOutcome, tally } from '../../protocol/sync.ts';
import { inUtc, now } from '../../system/time.ts';
import { requireKb, requireWritable } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Content, Row } from '../db/tables.ts';
import { markForgotten } from '../memory/forget.ts';
import { erase, type Purge } from '../memory/purge/erase.ts';
import { keepVersion } from '../memory/save.ts';
import { type MemoryTx, writeMemories, type Writer } from '../memory/transaction.ts';
import { addUsage } from '../memory/usage.ts';
import { hashText } from '../text/clean.ts';
import { findRow, freeRowId, hasLeft, successorRowId } from './ids.ts';
import { cleanRevision, cleanUri, hashOf, marksOf, placementColumns, recordedTallies, recordTallies } from './state.ts';

type Memory = Row<'memories'>;

const STALE: SyncOutcome = { status: 'stale' };
const PURGED: SyncOutcome = { status: 'applied', hash: 'purged' };

/** Writing transactions run one at a time on every database, so this compare-and-set is atomic. */
export async function applySyncChanges(
  writer: Writer,
  { kb: wanted, changes, usage }: RouteRequest<'applySyncChanges'>,
): Promise<RouteOutput<'applySyncChanges'>> {
  const purges: Purge[] = [];
  const outcomes = await writeMemories(writer, async (tx) => {
    const { id: kb, role } = await requireKb(tx, wanted, changes.length > 0 ? 'writer' : 'reader');
    const results: SyncOutcome[] = [];
    let created = 0;
    for (const change of changes) {
      const existing = await findRow(tx.db, kb, change.state.id);
      const applying = change.state.purged ? purge(tx, kb, change, existing, purges) : update(tx, kb, change, existing);
      const outcome = await applying.catch(asRefusal);
      results.push(outcome);
      if (outcome.status !== 'applied') continue;
      if (!existing) created++;
    }
    for (const { id, use_count, ...own } of usage) {
      const row = await findRow(tx.db, kb, id);
      if (row && !row.purged_at) await addUsage(tx, row, role === 'reader' ? own : { ...own, use_count });
    }
    if (created > 0) await audit(tx, 'memory.synced', null, { created });
    return results;
  });
  if (purges.length > 0) await writer.purger.finish(writer, purges);
  return { outcomes };
}

/** A change is refused before it writes anything, so the others are still applied. */
export function asRefusal(error: unknown): Extract<SyncOutcome, { status: 'refused' }> {
  if (error instanceof MemhubError) return { status: 'refused', message: error.message };
  throw error;
}

/** A purge applies whatever the current version is, so it does not compare hashes. */
async function purge(
  tx: MemoryTx,
  kb: string,
  change: SyncChange,
  existing: Memory | undefined,
  done: Purge[],
): Promise<SyncOutcome> {
  if (existing?.purged_at) return PURGED;
  const deleted_at = inUtc(change.state.deleted_at ?? now());
  if (existing) {
    await requireWritable(tx, existing, { erases: true });
    await markForgotten(tx, existing.id, deleted_at);
    done.push(await erase(tx, existing.id));
    await recordTallies(tx.db, existing, {});
    await audit(tx, 'memory.purged', existing.id);
  } else {
    const blank = await blankRow(tx, kb, change);
    const tombstone = { ...blank, uri: `purged://${blank.id}`, deleted_at, purged_at: now() };
    await tx.db.insertInto('memories').values(tombstone).execute();
  }
  return PURGED;
}

async function update(tx: MemoryTx, kb: string, change: SyncChange, existing?: Memory): Promise<SyncOutcome> {
  const { db, index } = tx;
  const { state, discard_from } = change;
  const hash = existing ? hashOf(existing, (await recordedTallies(db, [existing]))[0]!) : null;
  if (hash !== change.expected || existing?.purged_at) return STALE;
  if (!existing && (await hasLeft(db, kb, state.id)))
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
  const row: Memory = { ...(existing ?? (await blankRow(tx, kb, change))), ...columns };
  if (existing) await requireWritable(tx, existing, { erases: discard_from !== undefined });
  await requireWritable(tx, row);
  if ((isMoved || row.uri !== existing?.uri) && (await isUriTaken(tx, row))) return STALE;

  if (existing) {
    if (discard_from)
      await db
        .deleteFrom('memory_versions')
        .where('memory_id', '=', row.id)
        .where('version', '>=', discard_from)
        .execute();
    if (current && existing.version < (discard_from ?? Infinity)) await keepVersion(tx, row.id, existing);
    await db.updateTable('memories').set(columns).where('id', '=', row.id).execute();
    await index.remove(row.id);
    await audit(tx, 'memory.synced', row.id, { version: row.version, forgotten: row.deleted_at !== null });
  } else {
    await db.insertInto('memories').values(row).execute();
  }
  for (const earlier of added.slice(0, -1)) await keepVersion(tx, row.id, earlier);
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

async function blankRow({ db, user }: Actor, kb: string, { state }: SyncChange): Promise<Memory> {
  const id = await freeRowId(db, kb, state.id);
  if (!id) throw new MemhubError('invalid_input', 'Its id is taken on this hub.');
  const created_at = inUtc(state.created_at);
  return {
    id,
    owner_id: user.id,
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
