// A save by a person or an agent, to the hub or to a file of the repository.
import { MemhubError } from '../protocol/errors.ts';
import type { RouteInput } from '../protocol/routes.ts';
import { GIT_SCHEME } from '../protocol/uris.ts';
import { goesToFile } from './git-kb/choice.ts';
import { readMemoryFiles } from './git-kb/files.ts';
import { findFile } from './git-kb/find.ts';
import { changeFile, saveFile } from './git-kb/save.ts';
import { defaultKbFor, LOST_DEFAULT_NOTE } from './repo-default.ts';
import { saveOrQueue, type SaveResult } from './save.ts';
import type { Workspace } from './workspace.ts';

export async function memorize(
  workspace: Workspace,
  given: RouteInput<'saveMemory'>,
  earlierNotes: string[] = [],
): Promise<SaveResult> {
  const chosen = await defaultKbFor(workspace, given);
  const draft = { ...given, kb: given.kb ?? chosen.kb?.id };
  const notes = chosen.is_lost ? [...earlierNotes, LOST_DEFAULT_NOTE] : earlierNotes;
  const { hub, place, root } = workspace;
  const { kb, uri, scope, supersedes } = draft;
  if (await goesToFile(hub, kb)) return saveFile(workspace, draft, notes);
  // A file can claim any other URI, and must not capture a save that was meant to be private.
  const corrected = !kb && uri?.startsWith(GIT_SCHEME) && (await findFile(workspace, { ref: uri, scope }));
  if (corrected) return changeFile(workspace, corrected, draft, notes);
  const outdated = supersedes && (await findFile(workspace, { ref: supersedes }).catch(() => undefined));
  if (outdated)
    throw new MemhubError(
      'invalid_input',
      `${supersedes} is the file ${outdated.path}, which no memory can supersede. Nothing was saved.`,
      'Edit that file, or forget it.',
    );
  const twin = uri && readMemoryFiles(root).files.find(({ note }) => note.uri === uri);
  const twinNotes = twin
    ? [`${twin.path} has this URI too, unchanged. To change it, save to the knowledge base git.`]
    : [];
  return saveOrQueue(hub, 'saveMemory', { ...draft, ...place }, [...notes, ...twinNotes]);
}
