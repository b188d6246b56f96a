import { MemhubError } from '../../protocol/errors.ts';
import type { ForgottenMemory, SavedMemory } from '../../protocol/memories.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { now } from '../../system/time.ts';
import { requireKb, requireWritable } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Row } from '../db/tables.ts';
import { seemsToUpdate } from '../text/claims/compare.ts';
import { hasLinks } from './links/standing.ts';
import { addStamp } from './links/stated.ts';
import { erase } from './purge/erase.ts';
import { ApprovalNeeded, reasonToAsk } from './approval.ts';
import { earlierVersions, findMemory } from './read.ts';
import { contentOf, toMemory } from './rows.ts';
import { revise } from './save.ts';
import { viewFor } from './scopes.ts';
import { type MemoryTx, writeMemories, type Writer } from './transaction.ts';

export async function forgetMemory(writer: Writer, request: RouteRequest<'forgetMemory'>): Promise<ForgottenMemory> {
  const row = await findMemory(writer, request, request.purge ? 'any' : 'live');
  if (request.ref.includes('://') && !request.kb && !writer.key.kb_id) await refuseIfShared(writer, row);
  if (request.by_agent) {
    await requireWritable(writer, row, { erases: request.purge });
    const reason = await reasonToAsk(writer, await viewFor(writer, { ...request, kb: undefined }), row, 'remove');
    if (reason) throw new ApprovalNeeded(reason, row);
  }
  const deleted_at = row.deleted_at ?? now();
  const purge = await writeMemories(writer, async (tx) => {
    if (request.purge) await requireWritable(tx, row, { erases: true });
    await markForgotten(tx, row.id, deleted_at);
    await audit(tx, request.purge ? 'memory.purged' : 'memory.forgotten', row.id);
    return request.purge && erase(tx, row.id);
  });
  if (!purge) return { ...toMemory(row), deleted_at, status: 'forgotten' };
  const backups = await writer.purger.finish(writer, [purge]);
  return {
    ...toMemory(row),
    title: '',
    text: '',
    tags: [],
    cues: [],
    deleted_at,
    status: 'purged',
    ...(backups.length > 0 && writer.user.role === 'admin' && { backups }),
    ...(request.with_quotes && { quotes: purge.phrases }),
  };
}

/** A private and a shared memory may have the same URI. Running `forget` twice must not remove the shared one too. */
async function refuseIfShared(actor: Actor, { id, uri, kb_id }: Row<'memories'>): Promise<void> {
  const { name, visibility } = await requireKb(actor, kb_id);
  if (visibility === 'private') return;
  const hint = `To forget it for everyone, give that knowledge base, or its id: ${id}`;
  throw new MemhubError('invalid_input', `${uri} is in "${name}", which is shared.`, hint);
}

export async function markForgotten(tx: MemoryTx, id: string, deleted_at = now()): Promise<void> {
  await removeFromIndex(tx, id, { deleted_at });
}

/** Takes a memory out of search and recall, and leaves it to be read, exported and restored. */
export async function supersede(tx: MemoryTx, id: string, successorId: string): Promise<void> {
  await removeFromIndex(tx, id, { superseded_by: successorId });
  await audit(tx, 'memory.superseded', id, { by: successorId });
}

async function removeFromIndex(tx: MemoryTx, id: string, mark: Partial<Row<'memories'>>): Promise<void> {
  const { db, index } = tx;
  const memory = db.selectFrom('memories').select(['kb_id', 'uri', 'owner_id']).where('id', '=', id);
  await requireWritable(tx, await memory.executeTakeFirstOrThrow());
  await db.updateTable('memories').set(mark).where('id', '=', id).execute();
  await index.remove(id);
}

export async function restoreMemory(writer: Writer, request: RouteRequest<'restoreMemory'>): Promise<SavedMemory> {
  const { id } = await findMemory(writer, request, request.version ? 'any' : 'forgotten first');
  return writeMemories(writer, async (tx) => {
    const current = await tx.db.selectFrom('memories').selectAll().where('id', '=', id).executeTakeFirstOrThrow();
    const versions = [current, ...(await earlierVersions(tx.db, id))];
    const wanted = versions.find(({ version }) => version === (request.version ?? current.version));
    if (!wanted)
      throw new MemhubError(
        'not_found',
        `${request.ref} has no version ${request.version}.`,
        'See `memhub get URI --history`.',
      );
    const restored = await revise(tx, current, {
      ...contentOf(wanted),
      version: current.version + 1,
      updated_at: now(),
    });
    const isConfirmed = !request.version && (await isDoubted(tx, current));
    const { row, status } = isConfirmed ? await addStamp(tx, restored.row, 'confirmed') : restored;
    if (status !== 'unchanged') await audit(tx, 'memory.restored', id, { version: wanted.version });
    return {
      ...toMemory(row),
      status,
      ...(isConfirmed && { notes: ['No note saved so far replaces or repeats it now.'] }),
    };
  });
}

/** Whether it is taken for a copy or for out of date, or would be once it is back beside its successor. */
async function isDoubted({ db }: Actor, { id, text, superseded_by }: Row<'memories'>): Promise<boolean> {
  if (!superseded_by) return hasLinks(db, id);
  const successor = await db.selectFrom('memories').select('text').where('id', '=', superseded_by).executeTakeFirst();
  return Boolean(successor && seemsToUpdate(successor.text, text));
}
