// Hermes keeps two lists for all projects: its own notes, and what it knows of the user.
import { join } from 'pathe';
import { hasWords } from '../../memory-files/markdown.ts';
import type { Entry, HostMemory } from '../../memory-files/memory-file.ts';

export const memory: HostMemory = {
  patterns: ['memories'],
  foldersIn(hostFolder) {
    const path = join(hostFolder, 'memories');
    return [{ path, listFiles: () => ['MEMORY.md', 'USER.md'].map((name) => ({ path: join(path, name), entriesIn })) }];
  },
};

function entriesIn(text: string): Entry[] {
  return text
    .split(/^§$/m)
    .filter(hasWords)
    .map((entry) => ({ text: entry.trim(), project: {} }));
}
