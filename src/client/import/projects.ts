// Where the notes of another tool's projects go. Those tools know a project only by a name.
import { existsSync } from 'node:fs';
import { uniqBy } from 'es-toolkit';
import { basename, isAbsolute } from 'pathe';
import { MemhubError } from '../../protocol/errors.ts';
import { requireRepo, type Scope } from '../../protocol/fields.ts';
import { oneLine, revealHidden } from '../../protocol/text.ts';
import { shortNameOf } from '../git/identity.ts';
import { findRepository } from '../repository.ts';
import type { Workspace } from '../workspace.ts';
import type { Note } from './tool.ts';

export type Destination = Pick<Workspace, 'place' | 'root'>;

export interface Choice {
  /** Take only these projects, into the current one. */
  projects: string[];
  scope?: Scope;
}

/** By `projectKey`. A project that is not in the result is left out. */
export function placeProjects(notes: Note[], here: Destination, { projects, scope }: Choice): Map<string, Destination> {
  const named = notes.filter(({ project, isPersonal }) => project && !isPersonal);
  const names = new Map(named.map(({ project = '' }) => [projectKey(project), project]));
  if (projects.length > 0) {
    const missing = projects.find((name) => !names.has(projectKey(name)));
    if (missing !== undefined) throw noSuchProject(missing, [...names.values()]);
    if (scope !== 'global') requireRepo(here.place.is_home ? {} : here.place, '--project without --scope global');
    return new Map(projects.map((name) => [projectKey(name), here]));
  }

  const places = new Map(namesOf(here).map((name) => [projectKey(name), here]));
  for (const { project = '', folder } of scope ? [] : uniqBy(named, (note) => `${note.project}\n${note.folder}`)) {
    const isKnown = places.has(projectKey(project));
    const found = !isKnown && folder && isAbsolute(folder) && existsSync(folder) && findRepository(folder);
    if (found && !found.place.is_home) places.set(projectKey(project), found);
  }
  // Whoever exports one project, and imports it in a repository, means that repository.
  const [only] = names.size === 1 ? names.keys() : [];
  const isMeant = scope === 'global' || (here.root && !here.place.is_home);
  if (only !== undefined && !places.has(only) && isMeant) places.set(only, here);
  return places;
}

/** The tools differ in letter case, and in what they put between words. */
export function projectKey(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_./-]+/g, '-');
}

export function shownName(name: string): string {
  return revealHidden(oneLine(name)).slice(0, 200);
}

/** They take the folder's name, the remote's, or its owner and name. */
function namesOf({ place: { repo, project, checkout, aliases = [], is_home }, root }: Destination): string[] {
  if (!repo || is_home) return [];
  const remotes = [repo, ...aliases].filter((name) => !name.startsWith('folder:'));
  return [
    ...[project, root && basename(root), checkout && shortNameOf(checkout)].filter((name) => name !== undefined),
    ...remotes.flatMap((remote) => [shortNameOf(remote), remote.split('/').slice(-2).join('/')]),
  ];
}

function noSuchProject(name: string, names: string[]): MemhubError {
  return new MemhubError(
    'not_found',
    `The export has no project named "${name}".`,
    names.length > 0 ? `It has: ${names.map(shownName).join(', ')}.` : 'It names no projects; leave out --project.',
  );
}
