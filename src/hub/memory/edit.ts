// A change to one known memory, wherever it lies. A save, by contrast, finds its memory by URI and place.
import { CUES_CUT_NOTE, fitCues } from '../../protocol/cues.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { SavedMemory } from '../../protocol/memories.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { now, nowAfter } from '../../system/time.ts';
import { findKb, requireKb } from '../accounts/access.ts';
import { audit } from '../accounts/audit.ts';
import type { Row } from '../db/tables.ts';
import { cleanFiles, cleaningNotes, cleanLabel, cleanTags, cleanText, hashText } from '../text/clean.ts';
import { moveMemory } from './move.ts';
import { hasOwnTitle, titleFrom } from './naming.ts';
import { pinColumns } from './pins.ts';
import { findMemory } from './read.ts';
import { isInRepos, locate, type Location } from './repos.ts';
import { toCuesColumn, toMemory } from './rows.ts';
import { namespaceFor, revise, type Saved } from './save.ts';
import { type MemoryTx, writeMemories, type Writer } from './transaction.ts';

type Edit = RouteRequest<'editMemory'>;

const HISTORY_SHARED_NOTE = 'Everyone who reads that knowledge base can read its earlier versions too.';

export async function editMemory(writer: Writer, edit: Edit): Promise<SavedMemory> {
  const { id, kb_id } = await findMemory(writer, edit, 'live');
  const here = await locate(writer, edit);
  const target = edit.new_kb ? await findKb(writer, edit.new_kb) : undefined;
  const write = async (tx: MemoryTx): Promise<SavedMemory> => {
    const current = await findMemory(tx, { ref: id }, 'live');
    requireVersion(current, edit.version);
    const revised = await reword(tx, current, edit);
    const moved = await move(tx, revised.row, edit, here);
    const row = moved ?? revised.row;
    const isPublished = row.kb_id !== current.kb_id && (await requireKb(tx, row.kb_id)).visibility !== 'private';
    const notes = [
      ...(current.document_format === 'code' ? [] : cleaningNotes(edit)),
      fitCues(edit.cues ?? []).isCut && CUES_CUT_NOTE,
      isPublished && row.version > 1 && HISTORY_SHARED_NOTE,
    ].filter((note) => typeof note === 'string');
    return { ...toMemory(row), status: moved ? 'updated' : revised.status, ...(notes.length > 0 && { notes }) };
  };
  return writeMemories(writer, write, [kb_id, target?.id ?? kb_id]);
}

export function requireVersion(current: Row<'memories'>, seen = current.version): void {
  if (seen === current.version) return;
  const message = `This is an edit of version ${seen}, and the memory is at version ${current.version}.`;
  throw new MemhubError('conflict', message, 'Nothing was saved. Look at what changed, and save again.');
}

async function reword(tx: MemoryTx, current: Row<'memories'>, edit: Edit): Promise<Saved> {
  const text = edit.text === undefined ? current.text : cleanText(edit.text, current.document_format);
  const content = {
    text,
    title: cleanLabel(edit.title ?? (hasOwnTitle(current) ? current.title : '')) || titleFrom(text),
    tags: edit.tags ? cleanTags(edit.tags) : current.tags,
    cues: edit.cues ? toCuesColumn(edit.cues) : current.cues,
    files: edit.files ? cleanFiles(edit.files) : current.files,
    origin: cleanLabel(edit.origin ?? 'api'),
    version: current.version + 1,
    updated_at: now(),
  };
  // To move, label or unpin a superseded memory is not to say that it holds again.
  const isRenewed = edit.pinned || hashText(text) !== current.text_hash;
  const superseded_by = isRenewed ? null : current.superseded_by;
  const saved = await revise(tx, current, content, { ...pinColumns(edit.pinned, current), superseded_by });
  const { id, version, origin } = saved.row;
  if (saved.status !== 'unchanged') await audit(tx, 'memory.updated', id, { version, origin });
  return saved;
}

/** Undefined if it is where the edit wants it. */
export async function move(
  tx: MemoryTx,
  row: Row<'memories'>,
  { new_scope, new_kb = row.kb_id, new_package = '' }: Pick<Edit, 'new_scope' | 'new_kb'> & { new_package?: string },
  here: Location,
): Promise<Row<'memories'> | undefined> {
  const own = { repo: row.repo, branch: row.branch, repos: [row.repo] };
  const wanted = await namespaceFor(tx, new_scope ? here : own, new_scope ?? row.scope, new_kb);
  const { scope, branch, kb_id, repos, until } = wanted;
  const staysInProject = isInRepos(wanted, row);
  if (staysInProject && branch === row.branch && kb_id === row.kb_id) return undefined;
  const moved_at = nowAfter(row.moved_at);
  const project = !staysInProject && { repo: wanted.repo, package: new_package };
  return moveMemory(tx, row, { scope, branch, kb_id, moved_at, ...project }, { left_at: moved_at, repos, until });
}
