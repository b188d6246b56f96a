import { rmSync, statSync } from 'node:fs';
import { partition } from 'es-toolkit';
import type { Place } from '../protocol/fields.ts';
import { readSwitch, writeSwitch } from '../system/switch-file.ts';
import { stateFile } from './paths.ts';

const pauseFile = (): string => stateFile('pause');

type PausedRepo = Pick<Place, 'repo' | 'checkout'>;

/** In ms since 1970. One with no `repo` was everywhere. */
export interface PausePeriod extends PausedRepo {
  since: number;
  until: number;
}

export interface PauseState {
  everywhere: boolean;
  since?: number;
  /** A pause matches the remote or the checkout, so it also covers a second clone and a changed remote. */
  repos: (PausedRepo & { since?: number })[];
  /** Agents' transcripts still hold what was said then, and it must stay out of the history. */
  ended?: PausePeriod[];
}

export function readPause(): PauseState {
  return readSwitch<PauseState>(pauseFile(), { everywhere: true, repos: [] }) ?? { everywhere: false, repos: [] };
}

export function isPaused(place: Place): boolean {
  const { everywhere, repos } = readPause();
  return everywhere || repos.some((paused) => covers(paused, place));
}

/** Every pause that has applied to this place. One that still does has no end. */
export function pausesOf(place: Place): PausePeriod[] {
  const state = readPause();
  const current = [...(state.everywhere ? [{ since: startOf(state) }] : []), ...state.repos];
  return [...(state.ended ?? []), ...current.map((paused) => ({ since: 0, ...paused, until: Infinity }))].filter(
    (period: PausePeriod) => !period.repo || covers(period, place),
  );
}

export function pauseEverywhere(everywhere: boolean): void {
  const state = readPause();
  const since = state.everywhere ? startOf(state) : undefined;
  if (everywhere) writePause({ ...state, everywhere, since: since ?? Date.now() });
  else writePause(withEnded({ ...state, everywhere, since: undefined }, since === undefined ? [] : [{ since }]));
}

export function pauseRepo(place: Place, paused: boolean): void {
  const { repo, checkout } = place;
  const state = readPause();
  const [own, others] = partition(state.repos, (other) => isSameRepo(other, place));
  const repos = paused ? [...others, { repo, checkout, since: Date.now() }] : others;
  writePause(withEnded({ ...state, repos }, own));
}

function withEnded(state: PauseState, pauses: PauseState['repos']): PauseState {
  const periods = pauses.map((paused) => ({ since: 0, ...paused, until: Date.now() }));
  return periods.length > 0 ? { ...state, ended: [...(state.ended ?? []), ...periods] } : state;
}

/** A pause on a full disk, or by an older memhub, has only its file's time. */
function startOf({ since }: PauseState): number {
  return since ?? Math.floor(statSync(pauseFile(), { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

function covers(paused: PausedRepo, place: Place): boolean {
  return isSameRepo(paused, place) || Boolean(place.parents?.includes(paused.repo!));
}

/** Gives the file its room on the disk while there is some. */
export function reservePauseFile(): void {
  writePause(readPause());
}

function writePause(state: PauseState): void {
  writeSwitch(pauseFile(), state);
  // On a full disk it may have stayed empty, which means paused.
  if (!state.everywhere && state.repos.length === 0 && readPause().everywhere) rmSync(pauseFile());
}

function isSameRepo(paused: Place, { repo, checkout, aliases = [] }: Place): boolean {
  // The last is the same folder before `git init`.
  const names = [repo, ...aliases, checkout?.replace(/\/\.git$/, '')];
  return (
    repo !== undefined && (names.includes(paused.repo) || (checkout !== undefined && paused.checkout === checkout))
  );
}
