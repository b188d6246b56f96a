// Which project a session's folder belongs to, and when memhub was not to listen there.
import { existsSync } from 'node:fs';
import { memoize } from 'es-toolkit';
import { realFolder } from '../../../client/git/layout.ts';
import { normaliseRemote } from '../../../client/git/remote-url.ts';
import { type PausePeriod, pausesOf } from '../../../client/pause.ts';
import { findRepository, placeOfFolder } from '../../../client/repository.ts';
import { loadSettings } from '../../../client/settings.ts';
import type { Place } from '../../../protocol/fields.ts';

export interface Project {
  place: Place;
  /** The top of its working tree, or else the folder itself. */
  root: string;
  isRepository: boolean;
  /** The folder is gone, and nothing tells which repository it was. */
  isLost: boolean;
  isEnabled: boolean;
  pauses: PausePeriod[];
}

export class Projects {
  private readonly find = memoize(async (key: string): Promise<Project> => {
    const [cwd, remote] = JSON.parse(key) as [string, string | null];
    const isGone = !existsSync(cwd);
    const repo = isGone && remote ? normaliseRemote(remote) : undefined;
    const repository = findRepository(cwd) ?? (repo ? { root: cwd, place: { repo } } : undefined);
    const { root, place } = repository ?? { root: realFolder(cwd), place: placeOfFolder(cwd) };
    const { settings } = await loadSettings(process.env, repository?.root, cwd);
    const isRepository = repository !== undefined;
    return {
      place,
      root,
      isRepository,
      isLost: isGone && !isRepository,
      isEnabled: settings.enabled,
      pauses: pausesOf(place),
    };
  });

  at(cwd: string, remote?: string): Promise<Project> {
    return this.find(JSON.stringify([cwd, remote]));
  }
}
