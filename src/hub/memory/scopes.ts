import { type Expression, expressionBuilder, sql, type SqlBool } from 'kysely';
import { MemhubError } from '../../protocol/errors.ts';
import { isPlaceless, type Place, requireRepo, type Scope } from '../../protocol/fields.ts';
import type { MemoryFilter, RepoOnly } from '../../protocol/memories.ts';
import { kbsInView } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Scoped, Tables } from '../db/tables.ts';
import { inheritedIn, locate, type Location } from './repos.ts';

/** Narrowest first. */
export const SCOPE_ORDER: Record<Scope, number> = { branch: 0, repo: 1, global: 2 };

/** What one read may see. */
export interface View extends Location {
  kbs: string[];
  /** Those of `kbs` that other people can read or write too. */
  sharedKbs: string[];
  everyScope: boolean;
  /** Narrows `everyScope` to these repositories, of which '' is the global scope. */
  onlyRepos?: string[];
}

export async function viewFor(actor: Actor, filter: MemoryFilter & RepoOnly): Promise<View> {
  const kbs = await kbsInView(actor, filter.kb);
  const location = await locate(actor, filter);
  return {
    ...location,
    kbs: kbs.map(({ id }) => id),
    sharedKbs: kbs.filter(({ visibility }) => visibility !== 'private').map(({ id }) => id),
    everyScope: Boolean(filter.all || filter.repo_only),
    ...(filter.repo_only && { onlyRepos: filter.repo ? location.repos : [''] }),
  };
}

/** Among memories with one URI, the lowest wins: the narrowest scope, but a shared one never hides the user's own. */
export function precedenceIn(view: View, row: Pick<Scoped, 'scope' | 'repo'> & { kb_id: string }): number {
  return breadthIn(view, row) + (view.sharedKbs.includes(row.kb_id) ? Object.keys(SCOPE_ORDER).length : 0);
}

/** The order of scopes. Within one, the project's own memories are narrower than those that it inherits. */
export function breadthIn(location: Location, { scope, repo }: Pick<Scoped, 'scope' | 'repo'>): number {
  const inherited = inheritedIn(location);
  return SCOPE_ORDER[scope] + (inherited.indexOf(repo) + 1) / (inherited.length + 1);
}

/** Rows of `memories` or `passages` that are global, or of this project or one around it, or of this branch. */
export function isVisible(view: View, table: 'memories' | 'passages'): Expression<SqlBool> {
  const where = expressionBuilder<Tables, typeof table>();
  const inReadableKb = where(`${table}.kb_id`, 'in', view.kbs.length > 0 ? view.kbs : ['']);
  if (view.everyScope && view.onlyRepos)
    return where.and([inReadableKb, where(`${table}.repo`, 'in', view.onlyRepos), isSavedInTime(view, table)]);
  if (view.everyScope) return inReadableKb;
  const { repos, parents = [], branch = '' } = view;
  const isHere = where(`${table}.repo`, 'in', ['', ...repos, ...parents]);
  const isInPlainFolder = where(`${table}.repo`, 'like', 'folder:%').and(`${table}.repo`, 'not like', '%.git');
  return where.and([
    inReadableKb,
    isPlaceless(view) ? where.or([isHere, isInPlainFolder]) : isHere,
    where.or([
      where(`${table}.branch`, '=', ''),
      where.and([where(`${table}.branch`, '=', branch), where(`${table}.repo`, 'in', ['', ...repos])]),
    ]),
    isSavedInTime(view, table),
  ]);
}

/** Leaves out what a former identity gained after this project had left it. */
export function isSavedInTime(
  { until = {} }: Pick<Location, 'until'>,
  table: 'memories' | 'passages',
): Expression<SqlBool> {
  const where = expressionBuilder<Tables, typeof table>();
  return where.and(
    Object.entries(until).map(([repo, time]) => {
      if (table === 'memories') return sql<SqlBool>`(memories.repo != ${repo} or memories.created_at <= ${time})`;
      const savedAt = sql`(select saved.created_at from memories as saved where saved.id = passages.memory_id)`;
      return sql<SqlBool>`(passages.repo != ${repo} or ${savedAt} <= ${time})`;
    }),
  );
}

/** The scope columns of something new. */
export function scopeAt(place: Place, scope: Scope = place.repo && !place.is_home ? 'repo' : 'global'): Scoped {
  if (scope === 'global') return { scope, repo: '', branch: '' };
  const repo = requireRepo(place, `The scope "${scope}"`);
  if (scope === 'repo') return { scope, repo, branch: '' };
  if (!place.branch) throw new MemhubError('invalid_input', 'The scope "branch" needs a branch of a git repository.');
  return { scope, repo, branch: place.branch };
}
