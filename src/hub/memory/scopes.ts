import { type Expression, expressionBuilder, sql, type SqlBool } from 'kysely';
import { MemhubError } from '../../protocol/errors.ts';
import { isPlaceless, type Place, requireRepo, type Scope } from '../../protocol/fields.ts';
import type { MemoryFilter, RepoOnly } from '../../protocol/search.ts';
import { GIT_KB, isGitKb } from '../../protocol/uris.ts';
import { findKb, kbsInView } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Scoped } from '../db/columns.ts';
import type { Tables } from '../db/tables.ts';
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
  /** With `GIT_KB` among `kbs`: whose memory files, and of which working tree. The console has those of all. */
  gitFiles?: { owner_id: string; folder_id?: string };
}

export async function viewFor(actor: Actor, filter: MemoryFilter & RepoOnly): Promise<View> {
  const isOnlyGit = isGitKb(filter.kb) && !(await findKb(actor, filter.kb));
  const kbs = isOnlyGit ? [] : await kbsInView(actor, filter.kb);
  const hasGit = (filter.git_folder || actor.inConsole) && !actor.key.kb_id && (isOnlyGit || filter.kb === undefined);
  const git = hasGit ? [GIT_KB] : [];
  const location = await locate(actor, filter);
  return {
    ...location,
    kbs: [...kbs.map(({ id }) => id), ...git],
    sharedKbs: [...kbs.filter(({ visibility }) => visibility !== 'private').map(({ id }) => id), ...git],
    ...(hasGit && { gitFiles: { owner_id: actor.user.id, folder_id: filter.git_folder } }),
    everyScope: Boolean(filter.all || filter.repo_only),
    ...(filter.repo_only && { onlyRepos: filter.repo ? location.repos : [''] }),
  };
}

export function withoutGit(view: View): View {
  return { ...view, kbs: view.kbs.filter((kb) => kb !== GIT_KB) };
}

/** Among memories with one URI, the lowest wins: the narrowest scope, but a shared one never hides the user's own, nor a file any. */
export function precedenceIn(view: View, row: Pick<Scoped, 'scope' | 'repo'> & { kb_id: string }): number {
  const distance = Number(view.sharedKbs.includes(row.kb_id)) + Number(row.kb_id === GIT_KB);
  return breadthIn(view, row) + distance * Object.keys(SCOPE_ORDER).length;
}

/** The order of scopes. Within one, the project's own memories are narrower than those that it inherits. */
export function breadthIn(location: Location, { scope, repo }: Pick<Scoped, 'scope' | 'repo'>): number {
  const inherited = inheritedIn(location);
  return SCOPE_ORDER[scope] + (inherited.indexOf(repo) + 1) / (inherited.length + 1);
}

/** Rows of `memories` or `passages` that are global, or of this project or one around it, or of this branch. */
export function isVisible(view: View, table: 'memories' | 'passages'): Expression<SqlBool> {
  const where = expressionBuilder<Tables, typeof table>();
  const inKbs = where(`${table}.kb_id`, 'in', view.kbs.length > 0 ? view.kbs : ['']);
  const hasGit = view.kbs.includes(GIT_KB);
  const inReadableKb = hasGit ? inKbs.and(isHeldIfGit(view, table)) : inKbs;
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
      ...(hasGit ? [where(`${table}.kb_id`, '=', GIT_KB)] : []),
      where.and([where(`${table}.branch`, '=', branch), where(`${table}.repo`, 'in', ['', ...repos])]),
    ]),
    isSavedInTime(view, table),
  ]);
}

function isHeldIfGit({ gitFiles }: View, table: 'memories' | 'passages'): Expression<SqlBool> {
  const { owner_id = '', folder_id } = gitFiles ?? {};
  const id = sql.ref(table === 'memories' ? 'memories.id' : 'passages.memory_id');
  // As an expression, or the planner might read the whole folder for each row.
  const inFolder = folder_id ? sql`held.folder_id || '' = ${folder_id}` : sql`held.folder_id != ''`;
  return sql`(${sql.ref(`${table}.kb_id`)} != ${GIT_KB} or exists (select 1 from git_files as held
    where held.memory_id = ${id} and held.owner_id = ${owner_id} and ${inFolder}))`;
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
