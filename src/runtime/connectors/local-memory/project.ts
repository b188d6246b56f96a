import { existsSync } from 'node:fs';
import { thisMachine } from '../../../agents/machine.ts';
import { displayPath } from '../../../client/paths.ts';
import { findRepository } from '../../../client/repository.ts';
import { realPath } from '../../../system/files.ts';
import type { Project } from './memory-file.ts';

/** The one project that all these folders belong to. A wrong guess would show its memories in another. */
export function projectOf(folders: string[]): Project {
  const projects = folders.map(projectIn);
  const scopes = new Set(projects.map(({ repository, unknown }) => unknown ?? repository?.place.repo));
  if (scopes.size > 1) return { unknown: `It may belong to ${folders.map(displayPath).join(' or ')}.` };
  return projects[0] ?? { unknown: 'The folder of its project cannot be found.' };
}

function projectIn(folder: string): Project {
  // The search for a repository would go on in the folders above.
  if (!existsSync(folder)) return { unknown: `Its project's folder, ${displayPath(folder)}, is gone.` };
  // What an agent learns in the home folder is about no one project.
  if (realPath(folder) === realPath(thisMachine().home)) return {};
  const repository = findRepository(folder);
  return repository ? { repository } : { unknown: `${displayPath(folder)} is in no git repository.` };
}
