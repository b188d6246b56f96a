import { sql } from 'kysely';
import type { Page } from '../../protocol/fields.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import type { SyncEntry } from '../../protocol/sync.ts';
import { requireKb } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { latestIdentities } from '../memory/repo-links.ts';
import { isInRepos, locateRepo } from '../memory/repos.ts';
import { SUMMARY_COLUMNS } from '../memory/rows.ts';
import { usageOf } from '../memory/usage.ts';
import { syncIdOf } from './ids.ts';
import { contentDigestOf, hashOf, recordedTallies } from './state.ts';

export async function listSyncEntries(
  actor: Actor,
  { kb: wanted, repo, limit, cursor = '' }: RouteRequest<'listSyncEntries'>,
): Promise<Page<SyncEntry>> {
  const kb = (await requireKb(actor, wanted)).id;
  const found = await actor.db
    .selectFrom('memories')
    .select([
      ...SUMMARY_COLUMNS,
      'text_hash',
      'purged_at',
      'unpinned_at',
      'moved_at',
      'use_count',
      sql<number>`length(text)`.as('length'),
    ])
    .where('kb_id', '=', kb)
    .where('id', '>', cursor)
    .orderBy('id')
    .limit(limit + 1)
    .execute();
  const rows = found.slice(0, limit);
  const tallies = await recordedTallies(actor.db, rows);
  const usages = await usageOf(actor, rows);
  const latestOf = await latestIdentities(actor);
  const location = repo ? await locateRepo(actor, repo) : { repos: [] };
  const items = rows.map((row, index): SyncEntry => ({
    id: syncIdOf(row.id, kb),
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
  }));
  return { items, next_cursor: found.length > limit ? rows.at(-1)!.id : null };
}
