// The hub's copies of memory files. A copy is one version of one file, however many working trees hold it, so clones
// neither repeat it in the index nor wait for its vectors. It is in no knowledge base that anyone can reach, which keeps
// it out of sync and export: a reader sees it only through a folder of their own that lists it.
import { keyBy } from 'es-toolkit';
import { MemhubError } from '../../../protocol/errors.ts';
import type { Place } from '../../../protocol/fields.ts';
import type { GitFolder, GitNote } from '../../../protocol/git-kb.ts';
import type { RouteOutput } from '../../../protocol/routes.ts';
import { GIT_KB } from '../../../protocol/uris.ts';
import { contentId } from '../../../system/hash.ts';
import { daysAgo, inUtc, now } from '../../../system/time.ts';
import type { Actor } from '../../accounts/actor.ts';
import { insertAll } from '../../db/bulk.ts';
import type { DeferredWrites } from '../../db/deferred-writes.ts';
import type { Row } from '../../db/tables.ts';
import { cleanFiles, cleanLabel, cleanTags, hashText, withoutSecrets } from '../../text/clean.ts';
import { canonicalUri } from '../naming.ts';
import { locate } from '../repos.ts';
import { toCuesColumn } from '../rows.ts';
import { type MemoryTx, writeMemories, type Writer } from '../transaction.ts';
import { dropSomeReleased, release } from './release.ts';

/** One indexed query, and none for a request that names no folder. */
export async function requireCurrentCopies(actor: Actor, place: Place, deferred: DeferredWrites): Promise<void> {
  const { git_folder: id, git_state } = place;
  if (!id || !git_state || actor.key.kb_id) return;
  const own = { owner_id: actor.user.id, id };
  const folder = await actor.db
    .selectFrom('git_folders')
    .select(['state', 'seen_at'])
    .where((where) => where.and(own))
    .executeTakeFirst();
  if (folder?.state !== git_state)
    throw new MemhubError('git_outdated', 'The memory files have changed.', 'Send them to POST /api/git-folders.');
  if (folder.seen_at > daysAgo(1)) return;
  deferred.add(actor, ({ db }) =>
    db
      .updateTable('git_folders')
      .set({ seen_at: now() })
      .where((where) => where.and(own))
      .execute(),
  );
}

/** Each request lists the whole folder, so whichever of two comes last leaves a true state. */
export async function setGitFolder(writer: Writer, folder: GitFolder): Promise<RouteOutput<'setGitFolder'>> {
  // First, or a checkout with a new remote would take its own copies for another project's memories.
  await locate(writer, folder);
  const { git_folder: id, root } = folder;
  const owner_id = writer.user.id;
  const write = async (tx: MemoryTx): Promise<RouteOutput<'setGitFolder'>> => {
    const { db } = tx;
    await release(db, { owner_id, id }, folder.hashes);
    const missing = await holdFiles(tx, folder);
    await dropSomeReleased(tx);
    const progress = { root, state: missing.length > 0 ? '' : folder.git_state, seen_at: now() };
    await db
      .insertInto('git_folders')
      .values({ owner_id, id, ...progress })
      .onConflict((conflict) => conflict.columns(['owner_id', 'id']).doUpdateSet(progress))
      .execute();
    const own = db.selectFrom('git_folders').select(['id', 'root']).where('owner_id', '=', owner_id);
    return { missing, others: await own.where('id', '!=', id).execute() };
  };
  return writeMemories(writer, write, [GIT_KB]);
}

/** Returns the hashes that the hub has no copy for. Only the user's own folders count, so it tells nothing of others'. */
async function holdFiles(tx: MemoryTx, { git_folder: folder_id, repo, hashes, files }: GitFolder): Promise<string[]> {
  const { db, user } = tx;
  const known = await db
    .selectFrom('git_files')
    .select(['folder_id', 'hash', 'memory_id'])
    .where('owner_id', '=', user.id)
    .where('hash', 'in', ['', ...hashes])
    .where('folder_id', '!=', '')
    .execute();
  const held = new Set(known.filter((file) => file.folder_id === folder_id).map(({ hash }) => hash));
  const ids = new Map(known.map(({ hash, memory_id }) => [hash, memory_id]));
  const wanted = new Set(hashes.filter((hash) => !held.has(hash)));
  const copies: Row<'memories'>[] = [];
  for (const { hash, note, changed_at } of files.filter((file) => wanted.has(file.hash) && !ids.has(file.hash))) {
    const copy = note && copyOf(repo, note, inUtc(changed_at));
    ids.set(hash, copy?.id ?? '');
    if (copy) copies.push(copy);
  }
  await addCopies(tx, copies);
  const added = [...wanted].filter((hash) => ids.has(hash));
  await insertAll(
    db,
    'git_files',
    added.map((hash) => ({ owner_id: user.id, folder_id, hash, memory_id: ids.get(hash)! })),
  );
  return [...wanted].filter((hash) => !ids.has(hash));
}

async function addCopies({ db, index }: MemoryTx, copies: Row<'memories'>[]): Promise<void> {
  const byId = keyBy(copies, ({ id }) => id);
  const stored = db.selectFrom('memories').select('id');
  for (const { id } of await stored.where('id', 'in', ['', ...Object.keys(byId)]).execute()) delete byId[id];
  await insertAll(db, 'memories', Object.values(byId));
  for (const copy of Object.values(byId)) await index.add(copy);
}

/** The id comes from the content, so nobody can put other words under it. */
function copyOf(repo: string, note: GitNote, changedAt: string): Row<'memories'> {
  const id = contentId([repo, note]);
  const text = withoutSecrets(note.text);
  const time = changedAt < now() ? changedAt : now();
  return {
    id,
    owner_id: '',
    kb_id: GIT_KB,
    scope: 'repo',
    repo,
    // The versions of one file share a URI, and the unique index needs this to differ.
    branch: id,
    uri: canonicalUri(cleanLabel(note.uri)),
    title: cleanLabel(note.title),
    text,
    text_hash: hashText(text),
    tags: cleanTags(note.tags),
    cues: toCuesColumn(note.cues),
    files: cleanFiles(note.files),
    origin: cleanLabel(note.path),
    version: 1,
    created_at: time,
    updated_at: time,
    package: '',
    use_count: 0,
    document_format: null,
    source_sha256: null,
    superseded_by: null,
    pinned_at: null,
    unpinned_at: null,
    moved_at: null,
    deleted_at: null,
    purged_at: null,
  };
}
