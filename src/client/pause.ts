import type { Place } from '../protocol/fields.ts';
import { readState, writeState } from '../system/files.ts';
import { stateFile } from './paths.ts';

const pauseFile = (): string => stateFile('pause');

export interface PauseState {
  everywhere: boolean;
  /** A pause matches the remote or the checkout, so it also covers a second clone and a changed remote. */
  repos: Pick<Place, 'repo' | 'checkout'>[];
}

export function readPause(): PauseState {
  return readState(pauseFile()) ?? { everywhere: false, repos: [] };
}

export function isPaused(place: Place): boolean {
  const { everywhere, repos } = readPause();
  return everywhere || repos.some((paused) => isSameRepo(paused, place));
}

export function pauseEverywhere(everywhere: boolean): void {
  writeState(pauseFile(), { ...readPause(), everywhere });
}

export function pauseRepo({ repo, checkout }: Place, paused: boolean): void {
  const state = readPause();
  const others = state.repos.filter((other) => !isSameRepo(other, { repo, checkout }));
  writeState(pauseFile(), { ...state, repos: paused ? [...others, { repo, checkout }] : others });
}

function isSameRepo(paused: Place, place: Place): boolean {
  return place.repo !== undefined && (paused.repo === place.repo || paused.checkout === place.checkout);
}
