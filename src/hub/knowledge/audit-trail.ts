// Reading the audit trail. It stores only ids: names are looked up for each reader, so a purge or lost access leaves none.
import { type Expression, expressionBuilder, type RawBuilder, sql, type SqlBool } from 'kysely';
import type { Activity } from '../../protocol/accounts.ts';
import type { Page } from '../../protocol/fields.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { readableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import type { Tables } from '../db/tables.ts';

const NAME_CHARS = 200;

export async function listActivities(
  actor: Actor,
  { action: kinds, since, query, ...paging }: RouteRequest<'listActivities'>,
): Promise<Page<Activity>> {
  const name = targetName(await readableKbs(actor));
  let rows = actor.db
    .selectFrom('activities')
    .selectAll()
    .select(name.as('target_name'))
    .where('owner_id', '=', actor.user.id);
  if (kinds) rows = rows.where(({ or }) => or(kinds.map((kind) => isLike(sql`action || '.'`, `${literal(kind)}.%`))));
  if (since) rows = rows.where('created_at', '>=', new Date(since).toISOString());
  if (query)
    rows = rows.where(({ or, ref }) =>
      or([
        isLike(ref('action'), `%${literal(query)}%`),
        isLike(ref('detail'), `%${literal(JSON.stringify(query).slice(1, -1))}%`),
        isLike(name, `%${literal(query)}%`),
      ]),
    );
  return mapPage(await newestFirst(rows, 'created_at', paging), (row) => ({ ...row, detail: JSON.parse(row.detail) }));
}

function targetName(readable: string[]): RawBuilder<string | null> {
  const { selectFrom, ref } = expressionBuilder<Tables, 'activities'>();
  const [target, kbs] = [ref('activities.target_id'), ['', ...readable]];
  const names = [
    selectFrom('memories')
      .select(sql`coalesce(nullif(title, ''), uri)`.as('name'))
      .where('memories.id', '=', target)
      .where('kb_id', 'in', kbs)
      .where('purged_at', 'is', null),
    selectFrom('knowledge_bases')
      .select('name')
      .where('knowledge_bases.id', '=', target)
      .where('knowledge_bases.id', 'in', kbs),
    selectFrom('rules').select('pattern').where('rules.id', '=', target),
    selectFrom('event_rules').select('prompt').where('event_rules.id', '=', target),
    selectFrom('tasks').select('prompt').where('tasks.id', '=', target),
  ];
  return sql<string | null>`substr(coalesce(${sql.join(names)}), 1, ${sql.lit(NAME_CHARS)})`;
}

function literal(text: string): string {
  return text.replace(/[%_!]/g, '!$&');
}

/** Both databases fold only ASCII in a column, but PostgreSQL would fold a parameter by its locale. */
function isLike(text: Expression<unknown>, pattern: string): Expression<SqlBool> {
  return sql`lower(${text}) like ${pattern.replace(/[A-Z]+/g, (letters) => letters.toLowerCase())} escape '!'`;
}
