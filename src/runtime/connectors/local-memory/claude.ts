import { dirname, join, resolve } from 'pathe';
import { claude } from '../../../agents/hosts/claude.ts';
import { thisMachine } from '../../../agents/machine.ts';
import { listFolder, readState } from '../../../system/files.ts';
import { foldersOfProject } from './claude-project.ts';
import type { AgentMemory } from './memory-file.ts';
import { projectOf } from './project.ts';
import { topicFiles } from './topic-folder.ts';

let knownProjects: string[] | undefined;

export const claudeMemory: AgentMemory = {
  host: claude,
  patterns: ['projects/*/memory'],
  foldersIn: (home) => listFolder(join(home, 'projects')).map((slug) => join(home, 'projects', slug, 'memory')),
  filesIn: (folder) =>
    topicFiles(folder, () => projectOf(foldersOfProject(dirname(folder), (knownProjects ??= readKnownProjects())))),
};

function readKnownProjects(): string[] {
  const file = resolve(thisMachine().env.CLAUDE_CONFIG_DIR || thisMachine().home, '.claude.json');
  return Object.keys(readState<{ projects?: object }>(file)?.projects ?? {});
}
