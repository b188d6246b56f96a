import { type SelectQueryBuilder, sql } from 'kysely';
import { cursorAfter } from '../../protocol/cursor.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Page, Paging } from '../../protocol/fields.ts';
import type { Tables } from './tables.ts';

/** One page of a query, newest first. The cursor is the last row's position, so rows added meanwhile shift nothing. */
export async function newestFirst<
  Table extends keyof Tables,
  Time extends string,
  Item extends Record<'id' | Time, string>,
>(query: SelectQueryBuilder<Tables, Table, Item>, time: Time, { limit, cursor }: Paging): Promise<Page<Item>> {
  let page = query.orderBy(sql.ref(time), 'desc').orderBy(sql.ref('id'), 'desc');
  if (cursor) {
    const [at, id] = Buffer.from(cursor, 'base64url').toString().split(' ');
    if (!id) throw new MemhubError('invalid_input', 'cursor: is not one that this hub gave out');
    page = page.where(sql<boolean>`(${sql.ref(time)}, id) < (${at}, ${id})`);
  }
  const rows = (await page.limit(limit + 1).execute()) as Item[];
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit),
    next_cursor: last ? cursorAfter(last[time], last.id) : null,
  };
}

export function mapPage<From, To>(page: Page<From>, convert: (item: From) => To): Page<To> {
  return { ...page, items: page.items.map(convert) };
}

/** `query` must select nothing yet. */
export async function countRows<Schema, Table extends keyof Schema>(
  query: SelectQueryBuilder<Schema, Table, object>,
): Promise<number> {
  const { count } = await query
    .select(sql<number>`count(*)`.as('count'))
    .$castTo<{ count: number }>()
    .executeTakeFirstOrThrow();
  return Number(count);
}
