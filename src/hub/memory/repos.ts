// The identities whose memories are seen from one place.
import type { Place } from '../../protocol/fields.ts';
import type { Actor } from '../accounts/actor.ts';
import { followCheckout } from './checkouts.ts';
import { currentVisit, FOREVER, inUse, loadRepoLinks, type RepoLinks, sourcesOf } from './repo-links.ts';

export interface Location extends Place {
  /** Every identity that the project has or had, the nearest first. None in the home folder. */
  repos: string[];
  /** Those of `repos` that another project has too. A save here leaves their memories alone. */
  shared?: string[];
  /** For a former identity, the time after which its memories are no longer this project's. */
  until?: Record<string, string>;
}

/** Call it outside a transaction: it may start one, to follow a checkout whose remote has changed. */
export async function locate(actor: Actor, place: Place): Promise<Location> {
  if (!place.repo) return { repos: [], is_home: place.is_home };
  const checkoutId = await followCheckout(actor, place.repo, place);
  return locateIn(actor, await loadRepoLinks(actor), place.repo, place, checkoutId);
}

/** What any clone of this repository sees. */
export async function locateRepo(actor: Actor, repo: string): Promise<Location> {
  return locateIn(actor, await loadRepoLinks(actor), repo, {});
}

export async function locateIn(
  actor: Actor,
  { links, visits }: RepoLinks,
  repo: string,
  { branch, project, package: inHand, is_home, aliases = [], parents = [] }: Place,
  checkoutId?: string,
): Promise<Location> {
  const own = sourcesOf(links, [repo, ...aliases], checkoutId);
  const around = [...sourcesOf(links, parents)].filter(([parent]) => !own.has(parent));
  const former = [...own.keys()].filter((each) => own.get(each) !== FOREVER);
  const used = await inUse(actor, former);
  const ledElsewhere = (each: string): boolean =>
    visits.some(
      (visit) => visit.repo === each && visit.detour !== 'dropped' && !own.has(currentVisit(visits, visit)?.repo ?? ''),
    );
  return {
    repo,
    branch,
    project,
    package: inHand,
    is_home,
    repos: [...own.keys()],
    parents: around.map(([parent]) => parent),
    shared: former.filter((each) => used.has(each) || ledElsewhere(each)),
    until: Object.fromEntries([...own, ...around].filter(([, until]) => until !== FOREVER)),
  };
}

export function isInRepos(
  { repos, until }: Pick<Location, 'repos' | 'until'>,
  { repo, created_at }: { repo: string; created_at: string },
): boolean {
  return repos.includes(repo) && created_at <= (until?.[repo] ?? FOREVER);
}

/** The identities that are read here and not saved to, the nearest first. */
export function inheritedIn({ shared = [], parents = [] }: Location): string[] {
  return [...shared, ...parents];
}
