import { type SelectQueryBuilder, sql } from 'kysely';
import type { Tables } from '../../db/tables.ts';
import { MAX_PASSAGES, passageId, sessionOf } from '../../memory/history/passages.ts';
import type { Sizes } from './by-words.ts';

export type Sessions = SelectQueryBuilder<Tables, 'past_sessions', object>;

/** As one value, since a row for each of thousands would take longer than the rest of a hook. */
export async function sizesOf(sessions: Sessions): Promise<Sizes> {
  const lastId = sql`cast(number * ${sql.lit(MAX_PASSAGES)} + passages - 1 as text)`;
  const { ids } = await sessions
    .where('passages', '>', 0)
    .select(sql<string | null>`string_agg(${lastId}, ' ')`.as('ids'))
    .executeTakeFirstOrThrow();
  return new Map(
    (ids?.split(' ') ?? []).map(Number).map((id) => [sessionOf(id), id + 1 - passageId(sessionOf(id), 0)]),
  );
}
