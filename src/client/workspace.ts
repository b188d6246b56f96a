import type { Place } from '../protocol/fields.ts';
import type { HookEvent } from '../protocol/hook-events.ts';
import { MirroringClient } from './git-kb/mirror.ts';
import { HubClient } from './hub-client.ts';
import type { Env } from './paths.ts';
import { isPaused } from './pause.ts';
import { findRepository, placeOfFolder } from './repository.ts';
import type { SessionStates } from './session-states.ts';
import { type LoadedSettings, loadSettings } from './settings.ts';
import { resolveTarget, type TargetFlags } from './target.ts';

/** Where a command, a tool call or a hook comes from. */
export interface Caller {
  cwd: string;
  env: Env;
  flags?: TargetFlags;
  /** The hook can handle the event itself if this process is denied access; see denied-access.ts. */
  hasFallback?: boolean;
  /** Told of each event that the hub has answered. */
  onEvent?(event: HookEvent, workspace: Workspace): void;
  /** Only a process that outlives the hook has these. */
  sessions?: SessionStates;
}

export interface Workspace extends LoadedSettings {
  hub: HubClient;
  place: Place;
  cwd: string;
  /** The top of the repository's working tree. */
  root?: string;
}

/** Cheap, and meant to be called for each request, so that a new branch, setting or key counts at once. */
export async function openWorkspace({ cwd, env, flags = {} }: Caller): Promise<Workspace> {
  const repository = findRepository(cwd);
  const place = repository?.place ?? placeOfFolder(cwd);
  const loaded = await loadSettings(env, repository?.root, cwd);
  const { project = place.project, request_timeout_ms } = loaded.settings;
  const target = resolveTarget(flags, env);
  const isOff = (): boolean => isPausedOrDisabled({ ...loaded, place });
  const hub = repository
    ? new MirroringClient(target, request_timeout_ms, { ...repository, isOff })
    : new HubClient(target, request_timeout_ms);
  return { ...loaded, hub, cwd, root: repository?.root, place: place.repo ? { ...place, project } : place };
}

/** Paused or switched off: no prompt or command may leave a hook. */
export function isPausedOrDisabled({ settings, place }: Pick<Workspace, 'settings' | 'place'>): boolean {
  return !settings.enabled || isPaused(place);
}
