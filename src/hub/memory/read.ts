import { keyBy } from 'es-toolkit';
import { type Expression, type SelectQueryBuilder, sql, type SqlBool } from 'kysely';
import { MemhubError } from '../../protocol/errors.ts';
import type { Page } from '../../protocol/fields.ts';
import { SESSION_SCHEME } from '../../protocol/history.ts';
import type { Memory, MemoryRef } from '../../protocol/memories.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { BOOT_SCHEMES } from '../../protocol/uris.ts';
import type { Actor } from '../accounts/actor.ts';
import { newestFirst } from '../db/paging.ts';
import { countInSlices, tallyInSlices } from '../db/slices.ts';
import type { Content, Db, Row, Tables } from '../db/tables.ts';
import { canonicalUri } from './naming.ts';
import { toMemory, toRevision } from './rows.ts';
import { liveAndNewestFirst } from './save.ts';
import { isVisible, precedenceIn, type View, viewFor } from './scopes.ts';
import { isStale } from './stale/stale-names.ts';

/** Every memory in view with this id or URI, forgotten ones too, in the order of their precedence. */
export async function memoriesNamed({ db, user }: Actor, view: View, ref: string): Promise<Row<'memories'>[]> {
  const isUri = ref.includes('://');
  const rows = await db
    .selectFrom('memories')
    .selectAll()
    .where(isUri ? 'uri' : 'id', '=', isUri ? canonicalUri(ref) : ref.toLowerCase())
    .where(isVisible(isUri ? view : { ...view, everyScope: true }, 'memories'))
    .where('purged_at', 'is', null)
    .execute();
  const distance = (row: Row<'memories'>): number =>
    Number(row.owner_id !== user.id) + Number(row.kb_id !== user.default_kb_id);
  return rows.toSorted(
    (a, b) => precedenceIn(view, a) - precedenceIn(view, b) || distance(a) - distance(b) || liveAndNewestFirst(a, b),
  );
}

/** The memory that a caller means. `accept` says whether it may be a forgotten one, and which kind comes first. */
export async function findMemory(
  actor: Actor,
  request: MemoryRef,
  accept: 'live' | 'any' | 'forgotten first',
): Promise<Row<'memories'>> {
  const { ref, scope } = request;
  const view = await viewFor(actor, request);
  const inScope = async (within: View): Promise<Row<'memories'>[]> =>
    (await memoriesNamed(actor, within, ref)).filter((row) => !scope || row.scope === scope);
  const here = await inScope({ ...view, everyScope: false });
  const rows = here.length > 0 ? here : await inScope({ ...view, everyScope: true });
  const ids = rows.map((row) => row.id).join(', ');
  if (rows.length === 0) {
    const hint = ref.startsWith(SESSION_SCHEME)
      ? 'A past session is opened by the tool `history`, with its `session_id`, or by `memhub history show`.'
      : 'Find it with `memhub search` or `memhub list`.';
    throw new MemhubError('not_found', `No memory is called ${ref}.`, hint);
  }
  if (here.length === 0 && (!request.all || rows.length > 1)) {
    throw new MemhubError('not_found', `${ref} belongs to another repository or branch.`, `Name it by its id: ${ids}.`);
  }
  const [live, forgotten] = [rows.find((row) => !row.deleted_at), rows.find((row) => row.deleted_at)];
  const found = { live, any: rows[0], 'forgotten first': forgotten ?? live }[accept];
  if (found) return found;
  throw new MemhubError('not_found', `${ref} was forgotten.`, `Bring it back with \`memhub restore ${ids}\`.`);
}

export async function getMemory(actor: Actor, request: RouteRequest<'getMemory'>): Promise<Memory> {
  const row = await findMemory(actor, request, request.history ? 'any' : 'live');
  if (!request.history) return toMemory(row);
  return { ...toMemory(row), history: [row, ...(await earlierVersions(actor.db, row.id))].map(toRevision) };
}

/** Newest first. */
export function earlierVersions(db: Db, memoryId: string): Promise<Content[]> {
  return db
    .selectFrom('memory_versions')
    .selectAll()
    .where('memory_id', '=', memoryId)
    .orderBy('version', 'desc')
    .execute();
}

export function hasTag(tag: string): Expression<SqlBool> {
  return contains('tags', JSON.stringify(tag));
}

function contains(column: keyof Row<'memories'>, part: string): Expression<SqlBool> {
  const pattern = `%${part.replace(/[%_!]/g, '!$&')}%`;
  // Both databases fold only ASCII in the column, but PostgreSQL would fold a parameter by its locale.
  const folded = pattern.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  return sql`lower(${sql.ref(`memories.${column}`)}) like ${folded} escape '!'`;
}

export async function listMemories(actor: Actor, request: RouteRequest<'listMemories'>): Promise<Page<Memory>> {
  let query = actor.db
    .selectFrom('memories')
    .select(['id', 'updated_at'])
    .where(isVisible(await viewFor(actor, request), 'memories'))
    .where('deleted_at', request.deleted ? 'is not' : 'is', null)
    .where('purged_at', 'is', null);
  if (request.scope) query = query.where('scope', '=', request.scope);
  if (request.stale) query = query.where(isStale(actor));
  if (request.pinned) query = query.where('pinned_at', 'is not', null);
  for (const tag of request.tags ?? []) query = query.where(hasTag(tag));
  // Forgotten memories are in no index, so this is how they are searched.
  for (const word of request.containing?.match(/[^\s\0]+/g) ?? [])
    query = query.where(({ or }) =>
      or((['title', 'text', 'tags', 'uri'] as const).map((each) => contains(each, word))),
    );
  // Sorting whole rows would take five times as long.
  const { items, next_cursor } = await newestFirst(query, 'updated_at', request);
  const rows = actor.db
    .selectFrom('memories')
    .selectAll()
    .where('id', 'in', ['', ...items.map(({ id }) => id)]);
  const byId = keyBy(await rows.where('purged_at', 'is', null).execute(), ({ id }) => id);
  return { items: items.flatMap(({ id }) => byId[id] ?? []).map(toMemory), next_cursor };
}

export async function listRepos(actor: Actor, { kb }: RouteRequest<'listRepos'>): Promise<RouteOutput<'listRepos'>> {
  const current = currentMemories(actor.db, await viewFor(actor, { kb, all: true }));
  const rows = await tallyInSlices(
    actor.db,
    'memories',
    current.select('repo').where('repo', '!=', '').groupBy('repo'),
  );
  const items = rows.sort((a, b) => b.count - a.count).map(({ repo, count }) => ({ repo, memories: count }));
  return { items, next_cursor: null };
}

/** Neither forgotten nor superseded, and in view. */
export function currentMemories(db: Db, view: View): SelectQueryBuilder<Tables, 'memories', object> {
  return db
    .selectFrom('memories')
    .where(isVisible(view, 'memories'))
    .where('memories.deleted_at', 'is', null)
    .where('superseded_by', 'is', null);
}

/** The current memories that are notes: see `isNote`. */
export function currentNotes(db: Db, view: View): SelectQueryBuilder<Tables, 'memories', object> {
  return currentMemories(db, view)
    .where('document_format', 'is', null)
    .where((where) => where.and(BOOT_SCHEMES.map((scheme) => where('uri', 'not like', `${scheme}%`))));
}

/** As a range, which the index on `uri` serves. */
export function isUnder(prefix: string): Expression<SqlBool> {
  return sql`(uri >= ${prefix} and uri < ${`${prefix}\u{10FFFF}`})`;
}

export async function countMemories({ db }: Actor, view: View): Promise<number> {
  const live = db.selectFrom('memories').where(isVisible(view, 'memories')).where('deleted_at', 'is', null);
  return countInSlices(db, 'memories', live);
}
