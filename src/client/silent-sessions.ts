// Sessions whose agent ran with MEMHUB_ENABLED=false. Only hooks see that, and the transcript must stay out of the history.
import { attempt } from 'es-toolkit';
import { readState, writeState } from '../system/files.ts';
import { type Env, stateFile } from './paths.ts';
import { Settings, variableOf } from './settings.ts';

const file = (): string => stateFile('silent-sessions');

export function readSilentSessions(): string[] {
  return readState<string[]>(file()) ?? [];
}

/** Never throws, since a hook calls it. */
export function noteIfSilent(session_id: string | undefined, env: Env): void {
  const value = env[variableOf('enabled')];
  if (!session_id || !value || Settings.shape.enabled.safeParse(value).data !== false) return;
  attempt(() => {
    const known = readSilentSessions();
    if (!known.includes(session_id)) writeState(file(), [...known, session_id]);
  });
}
