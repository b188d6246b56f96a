// Codex distils its sessions into MEMORY.md, in task groups that each name their folder, and sums up the user in
// memory_summary.md. The other files there are the raw material for these two.
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'pathe';
import { resolveUserPath } from '../../../client/paths.ts';
import { entriesOf, sectionsOf } from '../../memory-files/markdown.ts';
import { type Entry, type HostMemory, type Project, projectOf } from '../../memory-files/memory-file.ts';

/** The rest of the summary is an index of MEMORY.md. */
const ABOUT_THE_USER = /^(user profile|user preferences|general tips)$/i;
/** These hold only pointers to sessions, and search words. */
const BOOKKEEPING = /^(task \d|(rollout_summary_files|keywords)$)/i;
const NO_FOLDER: Project = { unknown: 'Codex names no folder for it.' };

export const memory: HostMemory = {
  patterns: ['memories'],
  foldersIn(hostFolder) {
    const path = join(hostFolder, 'memories');
    const files = [
      { path: join(path, 'MEMORY.md'), entriesIn: taskGroupEntries },
      { path: join(path, 'memory_summary.md'), entriesIn: summaryEntries },
    ];
    return [{ path, listFiles: () => files }];
  },
};

function taskGroupEntries(text: string): Entry[] {
  let project = NO_FOLDER;
  return sectionsOf(text).flatMap(({ heading, level, body }) => {
    if (level === 1) project = projectOfGroup(body);
    const facts = level > 1 ? body : body.replace(/^(scope|applies_to):.*$/gm, '');
    return BOOKKEEPING.test(heading) ? [] : factsIn(facts, project);
  });
}

function summaryEntries(text: string): Entry[] {
  return sectionsOf(text).flatMap(({ heading, body }) => (ABOUT_THE_USER.test(heading) ? factsIn(body, {}) : []));
}

function factsIn(body: string, project: Project): Entry[] {
  // Drop `[Task 3]` references: Codex renumbers its tasks whenever it rewrites the file.
  return entriesOf(body)
    .filter((entry) => !/^related skills?:/i.test(entry))
    .map((entry) => ({ text: entry.replace(/ ?\[Task \d+\]/g, ''), project }));
}

/** A model writes this line: `applies_to: cwd=/a, /b and cwd=/c; reuse_rule=…`. */
function projectOfGroup(header: string): Project {
  const named = /^applies_to:\s*cwd=([^;\n]+)/m.exec(header)?.[1] ?? '';
  const folders = [named, ...named.split(/, | and | or | plus /)]
    .map((part) => part.trim().replace(/^(cwd=)?[`"']?(\\\\\?\\)?|[`"']$/g, ''))
    .filter((path) => isAbsolute(path) || path.startsWith('~'))
    .map(resolveUserPath);
  // Most folders in a long list are temporary worktrees, so ignore those that are gone.
  const present = folders.filter((folder) => existsSync(folder));
  return folders.length === 0 ? NO_FOLDER : projectOf(present.length > 0 ? present : folders.slice(-1));
}
