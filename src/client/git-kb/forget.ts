// Forgetting a memory deletes its file. git cannot bring back one that was never committed, so a copy is kept.
import { rmSync } from 'node:fs';
import { join } from 'pathe';
import { MemhubError } from '../../protocol/errors.ts';
import type { ForgottenMemory, SavedMemory } from '../../protocol/memories.ts';
import { GIT_SCHEME } from '../../protocol/uris.ts';
import { writePrivate } from '../../system/files.ts';
import { fingerprint } from '../../system/hash.ts';
import { now } from '../../system/time.ts';
import { homePath } from '../paths.ts';
import type { Workspace } from '../workspace.ts';
import { goesToFile } from './choice.ts';
import { type MemoryFile, readMemoryFiles, toMemory } from './files.ts';
import { findFile, isNamed, isOnHub, type Ref } from './find.ts';
import { readMemoryFile } from './folder.ts';
import { replyFor } from './save.ts';
import { writeNew } from './write.ts';

/** Laid out as the working tree is. */
function binOf(root: string): string {
  return join(homePath('backups'), 'forgotten', fingerprint(root));
}

/** Undefined if the request is the hub's. */
export async function forgetFile(
  workspace: Workspace,
  { purge, ...request }: Ref & { purge?: boolean },
): Promise<ForgottenMemory | undefined> {
  const file = (purge && (await findForgotten(workspace, request))) || (await findFile(workspace, request));
  if (!file) return undefined;
  const { root, path } = file;
  const kept = join(binOf(workspace.root!), path);
  if (purge) rmSync(kept, { force: true });
  else writePrivate(kept, readMemoryFile(root, path));
  await removeFile(workspace, file);
  const memory = { ...toMemory(file, workspace.place.repo!), deleted_at: now() };
  const notes = [`${path} is deleted. Commit that to share it.`];
  if (!purge) return { ...memory, status: 'forgotten', notes };
  const blank = { title: '', text: '', tags: [], cues: [], files: [] };
  return {
    ...memory,
    ...blank,
    status: 'purged',
    notes: [...notes, "If it was ever committed, git's history still has it."],
  };
}

/** Any read has the hub drop its copy. Without one, the console would still show it. */
export async function removeFile({ hub, place }: Workspace, { root, path }: MemoryFile): Promise<void> {
  rmSync(join(root, path), { force: true });
  await hub.call('overview', place, { timeoutMs: 2000 }).catch(() => {});
}

/** Undefined if the request is the hub's. */
export async function restoreFile(
  workspace: Workspace,
  request: Ref & { version?: number },
): Promise<SavedMemory | undefined> {
  const forgotten = request.version ? undefined : await findForgotten(workspace, request);
  if (!forgotten) {
    const file = request.ref.startsWith(GIT_SCHEME) && (await findFile(workspace, request));
    if (file && request.version)
      throw new MemhubError('invalid_input', `${file.path} has its versions in git.`, 'See them with `git log -p`.');
    return file ? replyFor(workspace, file, 'unchanged', []) : undefined;
  }
  const [root, { path }] = [workspace.root!, forgotten];
  if (!writeNew(root, path, readMemoryFile(forgotten.root, path)))
    throw new MemhubError(
      'conflict',
      `${path} is another memory now.`,
      `The forgotten one is ${forgotten.root}/${path}`,
    );
  rmSync(join(forgotten.root, path));
  return replyFor(workspace, { ...forgotten, root }, 'created', []);
}

/** Not one that is back in the working tree, or whose URI a memory on the hub has taken. */
async function findForgotten(workspace: Workspace, { ref, kb, scope = 'repo' }: Ref): Promise<MemoryFile | undefined> {
  const { hub, root } = workspace;
  const findIn = (top?: string): MemoryFile | undefined =>
    readMemoryFiles(top).files.find((file) => isNamed(workspace, file, ref));
  const file = root && scope === 'repo' ? findIn(binOf(root)) : undefined;
  if (!file || findIn(root)) return undefined;
  return (kb === undefined ? !(await isOnHub(workspace, ref)) : await goesToFile(hub, kb)) ? file : undefined;
}
