// Checks a project's memories against its checkout: marks those whose files or symbols are gone, and updates documents.
import { union } from 'es-toolkit';
import { join } from 'pathe';
import { describeError } from '../../protocol/errors.ts';
import { MAX_STALE_NAMES, type NoteReferences, type StaleReport } from '../../protocol/references.ts';
import { fingerprint } from '../../system/hash.ts';
import { workTreeAt } from '../git/layout.ts';
import { SLOW } from '../hub-client.ts';
import { allItems } from '../pages.ts';
import type { Workspace } from '../workspace.ts';
import { type Checkout, fileOf, followDocument, type Followed } from './documents.ts';
import { Files } from './files.ts';
import { changedAt, type History, readHistory } from './history.ts';
import { findGoneSymbols } from './symbols.ts';

/** Hooks wait while the hub reads a page of notes. */
const NOTES_PER_PAGE = 100;

export interface CheckResult {
  /** How many documents got a new version. */
  followed: number;
  /** Stands for all that the check went by. */
  stamp?: string;
  /** Without git's history, no note can be proved stale. */
  hasHistory?: boolean;
}

/** It does nothing more if all is as it was at the check that gave the stamp `unless`. */
export async function checkCheckout(workspace: Workspace, unless?: string): Promise<CheckResult> {
  const { hub, root } = workspace;
  const { repo } = workspace.place;
  if (!repo) return { followed: 0 };
  const place = { ...workspace.place, repo };
  const tree = root ? workTreeAt(root) : undefined;
  const history = tree && readHistory(tree);
  const { marks, ...summary } = await hub.call('summariseReferences', place);
  const documents = await allItems((page) => hub.call('listSourcedDocuments', { ...place, ...page }, SLOW));
  const paths = [...documents.flatMap(({ uri }) => fileOf(uri, root) ?? []), ...(history ? dirtyFiles(history) : [])];
  const state = JSON.stringify([summary, place.branch, history?.commits[0], paths, paths.map(changedAt)]);
  if (unless === fingerprint(state + marks)) return { followed: 0, stamp: unless };

  const notes = history
    ? await allItems((page) => hub.call('listNoteReferences', { ...place, ...page, limit: NOTES_PER_PAGE }, SLOW))
    : [];
  const times = [
    ...notes.flatMap((note) => (note.files.length + note.paths.length > 0 ? note.written_at : [])),
    ...documents.map((document) => document.created_at),
  ];
  const checkout = history && { history, files: new Files(history, earliestOf(times)) };
  const names = checkout ? lostNames(checkout, notes) : [];
  let followed = 0;
  for (const document of documents) {
    const { version, stale } = await followDocument(workspace, document, checkout).catch(skipIfRefused);
    if (version) followed++;
    if (stale) names.push({ id: document.id, version: version ?? document.version, ...stale });
  }
  const is_default_branch = history?.isOnDefaultBranch() ?? !tree;
  const kept = await hub.call('reportStale', { ...place, is_default_branch, names: names.slice(0, MAX_STALE_NAMES) });
  return { followed, stamp: fingerprint(state + kept.marks), hasHistory: history !== undefined };
}

function dirtyFiles(history: History): string[] {
  const changed = history.uncommittedChanges(['-z', '--name-only', '--']).split('\0').filter(Boolean);
  return [...changed, ...history.untrackedFiles()].map((path) => join(history.tree.root, path));
}

function lostNames({ history, files }: Checkout, notes: NoteReferences[]): StaleReport['names'] {
  const withSymbols = notes.filter(({ symbols }) => symbols.length > 0);
  const gone = findGoneSymbols(
    history,
    new Set(withSymbols.flatMap(({ symbols }) => symbols)),
    earliestOf(withSymbols.map((note) => note.written_at)),
  );
  return notes.flatMap(({ id, version, written_at, files: tied, paths, symbols, package: folder }) => {
    const since = Date.parse(written_at);
    const lost = union(tied, paths).flatMap((name) => {
      const fate = tied.includes(name)
        ? files.fateOfPath(name.replace(/\/$/, ''), since)
        : files.fateOfName(name, folder, since);
      return fate ? { name, moved_to: fate.movedTo } : [];
    });
    const removed = symbols.filter((name) => gone.has(name) && history.isAfter(since, gone.get(name)!));
    return [...lost, ...removed.map((name) => ({ name }))].map((found) => ({ id, version, ...found }));
  });
}

function earliestOf(times: string[]): number {
  return times.reduce((earliest, time) => Math.min(earliest, Date.parse(time)), Infinity);
}

/** One document that the hub refuses, or that someone has just changed, must not hold up the others. */
function skipIfRefused(error: unknown): Followed {
  if (['conflict', 'not_found', 'forbidden', 'invalid_input', 'too_large'].includes(describeError(error).code))
    return {};
  throw error;
}
