import { dirname, join } from 'pathe';
import { gemini } from '../../../agents/hosts/gemini.ts';
import { thisMachine } from '../../../agents/machine.ts';
import { listFolder, readText } from '../../../system/files.ts';
import { entriesOf, sectionsOf } from './markdown.ts';
import type { AgentMemory, Entry, Project } from './memory-file.ts';
import { projectOf } from './project.ts';
import { topicFiles } from './topic-folder.ts';

/** Where the `save_memory` tool of earlier versions wrote. The rest of GEMINI.md is instructions. */
const SAVED_HEADING = 'Gemini Added Memories';

export const geminiMemory: AgentMemory = {
  host: gemini,
  patterns: ['tmp/*/memory', 'GEMINI.md (saved memories only)'],
  foldersIn: (home) => [home, ...listFolder(join(home, 'tmp')).map((id) => join(home, 'tmp', id, 'memory'))],
  filesIn: (folder) =>
    folder === gemini.folder(thisMachine())
      ? [{ path: join(folder, 'GEMINI.md'), entriesIn: savedEntries }]
      : topicFiles(folder, () => markedProject(folder)),
};

function savedEntries(text: string): Entry[] {
  return sectionsOf(text)
    .filter(({ heading }) => heading === SAVED_HEADING)
    .flatMap(({ body }) => entriesOf(body))
    .map((entry) => ({ text: entry, project: {} }));
}

function markedProject(memoryFolder: string): Project {
  const root = readText(join(dirname(memoryFolder), '.project_root'))?.trim();
  return projectOf(root ? [root] : []);
}
