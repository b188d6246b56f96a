import { dirname, join } from 'pathe';
import { listFolder, readText } from '../../../system/files.ts';
import { entriesOf, sectionsOf } from '../../memory-files/markdown.ts';
import { type Entry, type HostMemory, type Project, projectOf } from '../../memory-files/memory-file.ts';
import { topicFolder } from '../../memory-files/topic-folder.ts';

/** Where the `save_memory` tool of earlier versions wrote. The rest of GEMINI.md is instructions. */
const SAVED_HEADING = 'Gemini Added Memories';

export const memory: HostMemory = {
  patterns: ['tmp/*/memory', 'GEMINI.md (saved memories only)'],
  foldersIn: (hostFolder) => [
    { path: hostFolder, listFiles: () => [{ path: join(hostFolder, 'GEMINI.md'), entriesIn: savedEntries }] },
    ...listFolder(join(hostFolder, 'tmp')).map((id) => {
      const path = join(hostFolder, 'tmp', id, 'memory');
      return topicFolder(path, () => readProjectMarker(path));
    }),
  ],
};

function savedEntries(text: string): Entry[] {
  return sectionsOf(text)
    .filter(({ heading }) => heading === SAVED_HEADING)
    .flatMap(({ body }) => entriesOf(body))
    .map((entry) => ({ text: entry, project: {} }));
}

function readProjectMarker(memoryFolder: string): Project {
  const root = readText(join(dirname(memoryFolder), '.project_root'))?.trim();
  return projectOf(root ? [root] : []);
}
