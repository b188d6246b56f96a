// What one store exports, an empty store imports whole: ids, scopes, times, earlier versions and usage.
import { sql } from 'kysely';
import type { Page } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { TransferRow } from '../../protocol/memories.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { defaultKbOf, readableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { earlierVersions } from './read.ts';
import { latestIdentities } from './repo-links.ts';
import { listsIfAny, toMemory, toRevision } from './rows.ts';
import { usageOf } from './usage.ts';

export async function exportMemories(
  actor: Actor,
  { limit, cursor = '', kb }: RouteRequest<'exportMemories'>,
): Promise<Page<TransferRow>> {
  const { db } = actor;
  const live = db
    .selectFrom('memories')
    .where('kb_id', 'in', ['', ...(await readableKbs(actor, kb))])
    .where('deleted_at', 'is', null)
    .where('memories.id', '>', cursor)
    .orderBy('memories.id');
  const sizes = await live
    .select(sql<number>`length(text)`.as('size'))
    .limit(limit + 1)
    .execute();
  let total = 0;
  const fitting = sizes
    .slice(0, limit)
    .filter(({ size }, index) => (total += size) <= LIMITS.requestBytes || index === 0).length;
  const rows = await live
    .innerJoin('knowledge_bases', 'knowledge_bases.id', 'memories.kb_id')
    .selectAll('memories')
    .select(['knowledge_bases.name as kb', 'knowledge_bases.description'])
    .limit(fitting)
    .execute();

  const latestOf = await latestIdentities(actor);
  const items: TransferRow[] = [];
  const usages = await usageOf(actor, rows);
  for (const [index, row] of rows.entries()) {
    const usage = usages[index];
    const { kb_id, deleted_at: _, cues: _cues, files: _files, pinned, repo, branch, ...memory } = toMemory(row);
    items.push({
      ...memory,
      ...listsIfAny(row),
      ...(pinned && { pinned }),
      ...(repo && { repo: latestOf(repo) }),
      ...(branch && { branch }),
      ...(kb_id !== defaultKbOf(actor) && { kb: row.kb, ...(row.description && { kb_description: row.description }) }),
      ...(row.version > 1 && { history: (await earlierVersions(db, row.id)).map(toRevision) }),
      ...(usage && { usage }),
    });
  }
  return { items, next_cursor: sizes.length > rows.length ? (rows.at(-1)?.id ?? null) : null };
}
