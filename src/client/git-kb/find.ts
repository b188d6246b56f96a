// Which memory file a URI, an id or a path means.
import { relative, resolve } from 'pathe';
import { MemhubError } from '../../protocol/errors.ts';
import type { MemoryRef } from '../../protocol/memories.ts';
import { GIT_KB, GIT_SCHEME } from '../../protocol/uris.ts';
import { realPath } from '../../system/files.ts';
import type { Workspace } from '../workspace.ts';
import { goesToFile } from './choice.ts';
import { type MemoryFile, readMemoryFiles, toMemory, warningsAbout } from './files.ts';
import { uriOfPath } from './format.ts';

export type Ref = Pick<MemoryRef, 'ref' | 'kb' | 'scope'>;

/** Undefined if the request is the hub's. A file never takes a URI from a memory there. */
export async function findFile(workspace: Workspace, request: Ref): Promise<MemoryFile | undefined> {
  const { hub, root } = workspace;
  const { ref, kb, scope = 'repo' } = request;
  if (scope !== 'repo' || (kb !== undefined && !(await goesToFile(hub, kb)))) return undefined;
  const { files, problems } = readMemoryFiles(root);
  const file = files.find((each) => isNamed(workspace, each, ref));
  if (!file) {
    const bad = problems.filter(({ path }) => uriOfPath(path) === ref);
    const [warning] = warningsAbout({ files: [], problems: bad });
    if (warning && !(await isOnHub(workspace, ref)))
      throw new MemhubError('invalid_file', warning, 'Mend that file, or delete it.');
    if (kb) throw new MemhubError('not_found', `No file here is the memory ${ref}.`, 'See `memhub list --kb git`.');
  }
  return file && (kb || !ref.includes('://') || !(await isOnHub(workspace, ref))) ? file : undefined;
}

export function isNamed({ cwd, root = cwd, place }: Workspace, file: MemoryFile, ref: string): boolean {
  if (ref.includes('://')) return file.note.uri === ref;
  return toMemory(file, place.repo!).id === ref || relative(root, resolve(realPath(cwd), ref)) === file.path;
}

/** With the hub away, only a URI that came from a file's name is taken for the file's. */
export async function isOnHub({ hub, place }: Workspace, ref: string): Promise<boolean> {
  try {
    // Without an agent's session, for which it would count as a use.
    return (await hub.call('getMemory', { ref, ...place, session: undefined })).kb_id !== GIT_KB;
  } catch (error) {
    if (
      ref.startsWith(GIT_SCHEME) ||
      !ref.includes('://') ||
      (error instanceof MemhubError && error.code === 'not_found')
    )
      return false;
    throw error;
  }
}
