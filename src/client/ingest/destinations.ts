// Where the documents for a path are stored, and which ones are there already.
import { unescape } from 'node:querystring';
import type { IngestedFile } from '../../protocol/documents.ts';
import type { Place, Scope } from '../../protocol/fields.ts';
import { SLOW } from '../hub-client.ts';
import { allItems } from '../pages.ts';
import type { Workspace } from '../workspace.ts';
import { withSlash } from './walk.ts';

export interface Destination {
  where: Place & { scope?: Scope; kb?: string };
  /** The file's URI, or the start of each URI in the folder. */
  prefix: string;
  /** By URI. */
  known: Map<string, IngestedFile>;
}

/**
 * New documents go to the first. A file that is stored in one of the others is updated there, since a second copy would
 * leave that one stale: it was ingested from a folder above, before `git init`, or as global. A folder's `path` ends in
 * a slash.
 */
export async function destinationsFor(
  { hub, place, root }: Workspace,
  path: string,
  { scope, kb, uri }: { scope?: Scope; kb?: string; uri?: string },
): Promise<Destination[]> {
  const isGlobal = scope ? scope === 'global' : place.is_home;
  const [prefix, absolute] = [uri ?? uriOf(path, isGlobal ? undefined : root), uri ?? uriOf(path)];
  const here = { scope, kb, ...place };
  const folders = (place.parents ?? []).filter((parent) => parent.startsWith('folder:'));
  const others: Destination['where'][] = [
    ...(prefix === absolute ? [] : [here]),
    ...folders.map((repo) => ({ ...here, repo, checkout: undefined, aliases: undefined, parents: undefined })),
    ...(place.repo && !root ? [{ ...here, scope: 'global' as const }] : []),
  ];

  async function open(where: Destination['where'], start: string): Promise<Destination> {
    const files = await allItems((page) => hub.call('listIngested', { ...where, prefix: start, ...page }, SLOW));
    return { where, prefix: start, known: new Map(files.map((file) => [file.uri, file])) };
  }
  const destinations = [await open(here, prefix)];
  for (const where of scope || uri || isGlobal ? [] : others) destinations.push(await open(where, absolute));
  return destinations;
}

/** A file inside the repository gets the same URI in every clone and worktree. */
export function uriOf(path: string, repoRoot?: string): string {
  const base = repoRoot && withSlash(repoRoot);
  return base && path.startsWith(base)
    ? `repo://${encoded(path.slice(base.length))}`
    : `file:///${encoded(path.replace(/^\//, ''))}`;
}

/** Encodes only the characters that a URI cannot hold, so that Chinese names stay readable. */
export function encoded(path: string): string {
  return path.replace(/[\s<>|%]/g, encodeURIComponent);
}

export function decoded(path: string): string {
  return unescape(path);
}
