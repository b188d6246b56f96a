// A working tree's memory files, read and parsed: for the commands that change one, or name the bad ones.
import { staysInside } from '../../protocol/git-kb.ts';
import type { Memory } from '../../protocol/memories.ts';
import { oneLine, revealHidden } from '../../protocol/text.ts';
import { GIT_KB } from '../../protocol/uris.ts';
import { contentId } from '../../system/hash.ts';
import { isPausedOrDisabled, type Workspace } from '../workspace.ts';
import { causeOf, listMemoryFolder, type Problem, readMemoryFile } from './folder.ts';
import { type Parsed, parseMemoryFile } from './format.ts';

export interface MemoryFile extends Parsed {
  /** The top of its working tree. */
  root: string;
  path: string;
  changedAt: Date;
}

export function readMemoryFiles(root: string | undefined): { files: MemoryFile[]; problems: Problem[] } {
  const { entries = [], problems = [] } = (root && listMemoryFolder(root)) || {};
  const files: MemoryFile[] = [];
  for (const { path, stats } of entries) {
    try {
      files.push({ root: root!, path, changedAt: stats.mtime, ...parseMemoryFile(path, readMemoryFile(root!, path)) });
    } catch (error) {
      problems.push({ path, cause: causeOf(error) });
    }
  }
  return { files, problems };
}

/** One sentence for each file that is skipped, or not taken as it stands. */
export function warningsAbout({ files, problems }: ReturnType<typeof readMemoryFiles>): string[] {
  const holders = new Map(files.toReversed().map(({ note, path }) => [note.uri, path]));
  return [
    ...problems.map(({ path, cause }) => `${path} is skipped: ${cause}.`),
    ...files
      .filter(({ fields }) => !fields.files.every(staysInside))
      .map(({ path }) => `${path} is tied to a path outside the repository, which is ignored.`),
    ...files
      .filter(({ note, path }) => holders.get(note.uri) !== path)
      .map(({ note, path }) => `${path} has the same URI as ${holders.get(note.uri)}.`),
  ].map((warning) => revealHidden(oneLine(warning)));
}

/** Why a list may lack some of them. */
export function memoryFileWarnings(workspace: Workspace): string[] {
  const read = readMemoryFiles(workspace.root);
  const isLeftOut = read.files.length > 0 && isPausedOrDisabled(workspace);
  return isLeftOut ? ["memhub is paused or off here, so the repository's memories are left out."] : warningsAbout(read);
}

/** As the hub shows its copy. */
export function toMemory({ note, changedAt }: Pick<MemoryFile, 'note' | 'changedAt'>, repo: string): Memory {
  const { path, ...content } = note;
  const time = changedAt.toISOString();
  return {
    id: contentId([repo, note]),
    ...content,
    pinned: false,
    origin: path,
    scope: 'repo',
    repo,
    branch: null,
    kb_id: GIT_KB,
    kb_name: GIT_KB,
    git_file: path,
    version: 1,
    created_at: time,
    updated_at: time,
    deleted_at: null,
  };
}
