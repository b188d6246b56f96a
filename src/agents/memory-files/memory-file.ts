// How a host describes the memory files that it writes itself. The `local-memory` connector imports them.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'pathe';
import { displayPath } from '../../client/paths.ts';
import { findRepository, type Repository } from '../../client/repository.ts';
import { realPath } from '../../system/files.ts';

/** Global, if it has neither field. */
export interface Project {
  repository?: Repository;
  /** Why no scope can be chosen. */
  unknown?: string;
}

export interface Entry {
  text: string;
  title?: string;
  /** Tells it from the others in its file, and outlasts an edit. An entry of a list has none. */
  name?: string;
  project: Project;
}

export interface MemoryFile {
  path: string;
  entriesIn(text: string): Entry[];
}

export interface MemoryFolder {
  path: string;
  /** The folder and the files need not exist. */
  listFiles(): MemoryFile[];
}

export interface HostMemory {
  /** Where the files are, relative to the host's folder. Only for display. */
  patterns: string[];
  foldersIn(hostFolder: string): MemoryFolder[];
}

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
  if (realPath(folder) === realPath(resolve(homedir()))) return {};
  const repository = findRepository(folder);
  return repository ? { repository } : { unknown: `${displayPath(folder)} is in no git repository.` };
}
