import { describeError, MemhubError } from '../../protocol/errors.ts';
import type { ForgottenMemory, RefFailure, SavedMemory } from '../../protocol/memories.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { now } from '../../system/time.ts';
import { refuseGitCopy, requireKb, requireWritable } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Row } from '../db/tables.ts';
import { seemsToUpdate } from '../text/claims/compare.ts';
import { hasLinks } from './links/standing.ts';
import { addStamp } from './links/stated.ts';
import { erase, type Purge } from './purge/erase.ts';
import { ApprovalNeeded, reasonToAsk } from './approval.ts';
import { earlierVersions, findMemory } from './read.ts';
import { contentOf, toMemory } from './rows.ts';
import { revise } from './save.ts';
import { viewFor } from './scopes.ts';
import { type MemoryTx, writeMemories, type Writer } from './transaction.ts';

type Request = RouteRequest<'forgetMemory'>;

export async function forgetMemory(writer: Writer, request: Request): Promise<ForgottenMemory> {
  const { memory, purges } = await forget(writer, await findForgettable(writer, request), request);
  return { ...memory, ...(await finish(writer, purges, request)) };
}

export async function forgetMemories(
  writer: Writer,
  { refs, ...request }: RouteRequest<'forgetMemories'>,
): Promise<RouteOutput<'forgetMemories'>> {
  const failures: RefFailure[] = [];
  const failed =
    (ref: string) =>
    (error: unknown): undefined => {
      if (!(error instanceof MemhubError)) throw error;
      failures.push({ ref, ...describeError(error) });
    };
  // All are found first. Else a memory that is named twice would take a wider one with its URI along.
  const found = new Map<string, { ref: string; row: Row<'memories'> }>();
  for (const ref of new Set(refs)) {
    const row = await findForgettable(writer, { ...request, ref }).catch(failed(ref));
    if (row) found.set(row.id, { ref, row });
  }
  const done: Forgotten[] = [];
  for (const { ref, row } of found.values()) {
    const forgotten = await forget(writer, row, request).catch(failed(ref));
    if (forgotten) done.push(forgotten);
  }
  const left = await finish(
    writer,
    done.flatMap(({ purges }) => purges),
    request,
  );
  return { items: done.map(({ memory }) => memory), failures, ...left };
}

async function findForgettable(actor: Actor, request: Request): Promise<Row<'memories'>> {
  const row = await findMemory(actor, request, request.purge ? 'any' : 'live');
  refuseGitCopy(row);
  if (request.ref.includes('://') && !request.kb && !actor.key.kb_id) await refuseIfShared(actor, row);
  if (request.by_agent) {
    await requireWritable(actor, row, { erases: request.purge });
    const reason = await reasonToAsk(actor, await viewFor(actor, { ...request, kb: undefined }), row, 'remove');
    if (reason) throw new ApprovalNeeded(reason, row);
  }
  return row;
}

interface Forgotten {
  memory: ForgottenMemory;
  /** Its purge, if any, which has yet to be finished. */
  purges: Purge[];
}

function forget(writer: Writer, row: Row<'memories'>, { purge }: Pick<Request, 'purge'>): Promise<Forgotten> {
  const deleted_at = row.deleted_at ?? now();
  const write = async (tx: MemoryTx): Promise<Forgotten> => {
    if (purge) await requireWritable(tx, row, { erases: true });
    await markForgotten(tx, row.id, deleted_at);
    await audit(tx, purge ? 'memory.purged' : 'memory.forgotten', row.id);
    const memory = { ...toMemory(row), deleted_at };
    if (!purge) return { memory: { ...memory, status: 'forgotten' }, purges: [] };
    const blank = { title: '', text: '', tags: [], cues: [], files: [], pinned: false, package: undefined };
    return { memory: { ...memory, ...blank, status: 'purged' }, purges: [await erase(tx, row.id)] };
  };
  // A purge reaches into logs and history too.
  return writeMemories(writer, write, purge ? undefined : [row.kb_id]);
}

/** Rewrites the database and its backups once, however many memories were erased. */
async function finish(
  writer: Writer,
  purges: Purge[],
  { with_quotes }: Pick<Request, 'with_quotes'>,
): Promise<Pick<ForgottenMemory, 'backups' | 'quotes'>> {
  if (purges.length === 0) return {};
  const backups = await writer.purger.finish(writer, purges);
  return {
    ...(backups.length > 0 && writer.user.role === 'admin' && { backups }),
    ...(with_quotes && { quotes: purges.flatMap(({ phrases = [] }) => phrases) }),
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
  const memory = db.selectFrom('memories').select(['kb_id', 'uri', 'owner_id', 'pinned_at']).where('id', '=', id);
  await requireWritable(tx, await memory.executeTakeFirstOrThrow());
  await db.updateTable('memories').set(mark).where('id', '=', id).execute();
  await index.remove(id);
}

export async function restoreMemory(writer: Writer, request: RouteRequest<'restoreMemory'>): Promise<SavedMemory> {
  const { id, kb_id } = await findMemory(writer, request, request.version ? 'any' : 'forgotten first');
  const write = async (tx: MemoryTx): Promise<SavedMemory> => {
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
  };
  return writeMemories(writer, write, [kb_id]);
}

/** Whether it is taken for a copy or for out of date, or would be once it is back beside its successor. */
async function isDoubted({ db }: Actor, { id, text, superseded_by }: Row<'memories'>): Promise<boolean> {
  if (!superseded_by) return hasLinks(db, id);
  const successor = await db.selectFrom('memories').select('text').where('id', '=', superseded_by).executeTakeFirst();
  return Boolean(successor && seemsToUpdate(successor.text, text));
}
