// Another scope or knowledge base for a memory. Its row stays, and so its id, versions, votes and links do.
import { MemhubError } from '../../protocol/errors.ts';
import { requireKb, requireWritable } from '../accounts/access.ts';
import { audit } from '../accounts/audit.ts';
import type { Db, Row } from '../db/tables.ts';
import { isInRepos, type Location } from './repos.ts';
import type { MemoryTx } from './transaction.ts';

type Memory = Row<'memories'>;

interface MoveOptions extends Partial<Pick<Location, 'repos' | 'until'>> {
  /** When it left its knowledge base, if it does. */
  left_at: string;
}

/** `repos` are the identities of the project that it moves to. A refused move writes nothing. */
export async function moveMemory(
  tx: MemoryTx,
  row: Memory,
  columns: Partial<Memory>,
  { left_at, repos, until }: MoveOptions,
): Promise<Memory> {
  const moved = { ...row, ...columns };
  const leavesKb = moved.kb_id !== row.kb_id;
  // Those who stay behind cannot bring it back.
  await requireWritable(tx, row, { erases: leavesKb });
  await requireWritable(tx, moved);
  await freeUri(tx, moved, { repos: repos ?? [moved.repo], until });
  await tx.db.updateTable('memories').set(columns).where('id', '=', row.id).execute();
  if (leavesKb) await recordDeparture(tx.db, row, left_at);
  await tx.index.remove(row.id);
  if (!moved.deleted_at) await tx.index.add(moved);
  await audit(tx, 'memory.moved', row.id, { scope: moved.scope, kb_id: moved.kb_id });
  return moved;
}

export async function recordDeparture(db: Db, { id, kb_id }: Memory, left_at: string): Promise<void> {
  await db
    .insertInto('departures')
    .values({ memory_id: id, kb_id, left_at })
    .onConflict((conflict) => conflict.columns(['memory_id', 'kb_id']).doUpdateSet({ left_at }))
    .execute();
}

/** A forgotten memory gives way, and can still be restored under its longer URI. */
async function freeUri(tx: MemoryTx, moved: Memory, project: Pick<Location, 'repos' | 'until'>): Promise<void> {
  const { id, uri, kb_id, branch } = moved;
  const namesakes = await tx.db
    .selectFrom('memories')
    .select(['id', 'repo', 'created_at', 'deleted_at'])
    .where((where) => where.and({ uri, kb_id, branch }))
    .where('id', '!=', id)
    .execute();
  const holders = namesakes.filter((other) => isInRepos(project, other));
  const live = holders.find(({ deleted_at }) => !deleted_at);
  if (live) {
    const { name } = await requireKb(tx, kb_id);
    throw new MemhubError(
      'conflict',
      `Another memory has the URI ${uri} in the scope ${moved.scope} of "${name}". Nothing was changed.`,
      `Its id is ${live.id}. Edit that one, or forget it and move this one again.`,
    );
  }
  for (const holder of holders)
    await tx.db
      .updateTable('memories')
      .set({ uri: `${uri}-${holder.id.slice(-6)}` })
      .where('id', '=', holder.id)
      .execute();
}
