// Edits that involve a memory file: in place, or as a move between the repository and the hub.
import { rmSync } from 'node:fs';
import { MemhubError } from '../../protocol/errors.ts';
import type { Memory, MemoryRef, SavedMemory } from '../../protocol/memories.ts';
import type { RouteInput } from '../../protocol/routes.ts';
import { titleFrom } from '../../protocol/titles.ts';
import { outgoing } from '../outgoing.ts';
import { saveEdit } from '../save.ts';
import type { Workspace } from '../workspace.ts';
import { goesToFile } from './choice.ts';
import { type MemoryFile, readMemoryFiles, toMemory } from './files.ts';
import { findFile } from './find.ts';
import { readMemoryFile } from './folder.ts';
import { parseMemoryFile } from './format.ts';
import { removeFile } from './forget.ts';
import { changeFile, type FileDraft, requireRoot, saveFile } from './save.ts';

type Edit = Omit<RouteInput<'editMemory'>, 'ref'>;

export interface Editable {
  memory: Memory;
  save(edit: Edit, notes?: string[]): Promise<SavedMemory>;
}

/** The memory that `ref` names. `drain` sends the queued writes, which only one on the hub has to wait for. */
export async function openToEdit(
  workspace: Workspace,
  { ref, all }: Pick<MemoryRef, 'ref' | 'all'>,
  drain: () => Promise<unknown>,
): Promise<Editable> {
  const { hub, place } = workspace;
  const file = await findFile(workspace, { ref });
  if (file)
    return {
      // As it is written: the hub's copy lacks what is masked or private.
      memory: { ...toMemory(file, place.repo!), text: file.fields.text },
      save: (edit, notes = []) => editFile(workspace, file, edit, notes),
    };
  await drain();
  const memory = await hub.call('getMemory', { ref, all, ...place });
  return {
    memory,
    save: async (edit, notes = []) =>
      (await goesToFile(hub, edit.new_kb))
        ? moveToFile(workspace, memory, edit, notes)
        : saveEdit(hub, memory, edit, notes),
  };
}

async function editFile(workspace: Workspace, file: MemoryFile, edit: Edit, notes: string[]): Promise<SavedMemory> {
  if (parseMemoryFile(file.path, readMemoryFile(file.root, file.path)).source !== file.source)
    throw new MemhubError('conflict', `${file.path} has changed meanwhile. Nothing was saved.`);
  if (edit.new_kb === undefined || (await goesToFile(workspace.hub, edit.new_kb)))
    return changeFile(workspace, file, draftOf(edit), notes);

  const { hub, place } = workspace;
  const { uri, tags, cues, files } = file.note;
  const target = { kb: edit.new_kb, scope: edit.new_scope ?? 'repo', ...place };
  // A save to its URI would overwrite that one.
  const holder = await hub.call('getMemory', { ref: uri, ...target }).catch((error) => {
    if (!(error instanceof MemhubError && error.code === 'not_found')) throw error;
  });
  if (holder) throw uriTaken(uri, `"${edit.new_kb}"`, `Its id is ${holder.id}.`);
  const { text, title } = file.fields;
  const draft = { uri, text, title, tags, cues, files, origin: edit.origin, ...draftOf(edit), ...target };
  // Never queued: the file goes only once the hub has the memory.
  const { input, notes: omissions } = outgoing(draft);
  const saved = await hub.call('saveMemory', input);
  await removeFile(workspace, file);
  const deleted = `${file.path} is deleted. Once you commit that, other clones lose it too.`;
  return { ...saved, status: 'updated', notes: [...notes, ...omissions, ...(saved.notes ?? []), deleted] };
}

async function moveToFile(workspace: Workspace, memory: Memory, edit: Edit, notes: string[]): Promise<SavedMemory> {
  const { hub, place } = workspace;
  const root = requireRoot(workspace);
  const { id, uri, text, tags, cues, files, pinned, scope } = memory;
  if (memory.document_format)
    throw new MemhubError('invalid_input', `${uri} is a document, and only a note can be a memory file.`);
  if (scope === 'repo' && !edit.new_scope && !(await isSeenHere(workspace, memory)))
    throw new MemhubError(
      'invalid_input',
      `${uri} belongs to another repository.`,
      'To move it here, add --scope repo.',
    );
  const holder = readMemoryFiles(root).files.find(({ note }) => note.uri === uri);
  if (holder) throw uriTaken(uri, 'the repository', `It is ${holder.path}.`);
  const title = memory.title === titleFrom(text) ? undefined : memory.title;
  const saved = saveFile(workspace, { uri, text, title, tags, cues, files, pinned, scope, ...draftOf(edit) }, notes);
  try {
    await hub.call('forgetMemory', { ref: id, ...place });
  } catch (error) {
    // After any other failure the hub may have forgotten it, and two copies are better than none.
    if (error instanceof MemhubError && error.code === 'forbidden') rmSync(`${root}/${saved.git_file}`);
    throw error;
  }
  return { ...saved, status: 'updated' };
}

async function isSeenHere({ hub, place }: Workspace, { uri, repo, kb_id }: Memory): Promise<boolean> {
  if (repo === place.repo) return true;
  const seen = await hub.call('getMemory', { ref: uri, kb: kb_id, scope: 'repo', ...place }).catch(() => undefined);
  return seen?.repo === repo;
}

/** Only what the edit changes. */
function draftOf({ text, title, tags, cues, files, pinned, new_scope: scope }: Edit): Partial<FileDraft> {
  const changes = Object.entries({ text, title, tags, cues, files, pinned, scope });
  return Object.fromEntries(changes.filter(([, value]) => value !== undefined));
}

function uriTaken(uri: string, where: string, which: string): MemhubError {
  const message = `Another memory has the URI ${uri} in ${where}. Nothing was changed.`;
  return new MemhubError('conflict', message, `${which} Edit that one, or forget it and move this one again.`);
}
