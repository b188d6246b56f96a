import { uniqBy } from 'es-toolkit';
import { type SelectQueryBuilder, sql } from 'kysely';
import type { Page } from '../../protocol/fields.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import type { SyncEntry } from '../../protocol/sync.ts';
import { requireKb } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Tables } from '../db/tables.ts';
import { latestIdentities } from '../memory/repo-links.ts';
import { isInRepos, locateRepo } from '../memory/repos.ts';
import { SUMMARY_COLUMNS } from '../memory/rows.ts';
import { usageOf } from '../memory/usage.ts';
import { rowIdsOf, syncIdOf } from './ids.ts';
import { contentDigestOf, hashOf, recordedTallies } from './state.ts';

type Memories = SelectQueryBuilder<Tables, 'memories', object>;

export async function listSyncEntries(
  actor: Actor,
  { kb: wanted, repo, limit, cursor = '' }: RouteRequest<'listSyncEntries'>,
): Promise<Page<SyncEntry>> {
  const kb = (await requireKb(actor, wanted)).id;
  const next = actor.db.selectFrom('memories').where('kb_id', '=', kb).where('id', '>', cursor);
  const found = await entriesOf(actor, next.orderBy('id').limit(limit + 1), { repo, withUsage: true });
  return {
    items: [...found.values()].slice(0, limit),
    next_cursor: found.size > limit ? [...found.keys()][limit - 1]! : null,
  };
}

export async function findSyncEntries(
  actor: Actor,
  { kb: wanted, ids, uris }: RouteRequest<'findSyncEntries'>,
): Promise<RouteOutput<'findSyncEntries'>> {
  const { id: kb, visibility } = await requireKb(actor, wanted);
  const options = { withUsage: visibility === 'private' };
  const inKb = actor.db.selectFrom('memories').where('kb_id', '=', kb);
  const byId = await entriesOf(actor, inKb.where('id', 'in', ['', ...ids.flatMap((id) => rowIdsOf(id, kb))]), options);
  const byUri = uris.length > 0 ? (await entriesOf(actor, inKb.where('uri', 'in', uris), options)).values() : [];
  return { entries: uniqBy([...byId.values(), ...byUri], ({ id }) => id) };
}

/** By the id of each row, in the query's order. A team's copy takes no usage. */
export async function entriesOf(
  actor: Actor,
  memories: Memories,
  { repo, withUsage }: { repo?: string; withUsage: boolean },
): Promise<Map<string, SyncEntry>> {
  const rows = await memories
    .select([
      ...SUMMARY_COLUMNS,
      'text_hash',
      'purged_at',
      'unpinned_at',
      'moved_at',
      'use_count',
      sql<number>`length(text)`.as('length'),
    ])
    .execute();
  if (rows.length === 0) return new Map();
  const tallies = await recordedTallies(actor.db, rows);
  const usages = withUsage ? await usageOf(actor, rows) : [];
  const latestOf = await latestIdentities(actor);
  const location = repo ? await locateRepo(actor, repo) : { repos: [] };
  return new Map(
    rows.map((row, index): [string, SyncEntry] => [
      row.id,
      {
        id: syncIdOf(row.id, row.kb_id),
        hash: hashOf(row, tallies[index]!),
        status: row.purged_at ? 'purged' : row.deleted_at ? 'forgotten' : row.superseded_by ? 'superseded' : 'live',
        uri: row.uri,
        repo: row.repo,
        latest_repo: latestOf(row.repo),
        branch: row.branch,
        in_repo: isInRepos(location, row),
        wording: contentDigestOf(row),
        moved_at: row.moved_at ?? undefined,
        size: Number(row.length) * Math.min(row.version, 1000),
        usage: row.purged_at ? undefined : usages[index],
      },
    ]),
  );
}
