// Reads whole memories by id. Whoever wants one passage of a long document needs its text, and mostly wants another soon.
// Reading 5 MB again would take longer than all the rest of a hook.
import { sql } from 'kysely';
import { setMostRecent } from '../../system/lru.ts';
import type { Db, Row } from '../db/tables.ts';
import { SUMMARY_COLUMNS } from './rows.ts';

const LONG_BYTES = 200_000;
const KEPT = { texts: 4, ms: 5 * 60_000 };
const COLUMNS = [
  ...SUMMARY_COLUMNS,
  'owner_id',
  'text_hash',
  'use_count',
  'purged_at',
  'unpinned_at',
  'moved_at',
] as const;

const longTexts = new Map<string, string>();
let expiry: NodeJS.Timeout | undefined;

export async function wholeRows(db: Db, ids: string[]): Promise<Row<'memories'>[]> {
  const rows = await db
    .selectFrom('memories')
    .select(COLUMNS)
    .select(sql<string | null>`case when octet_length(text) < ${LONG_BYTES} then text end`.as('text'))
    .where('id', 'in', ['', ...ids])
    .execute();
  const whole: Row<'memories'>[] = [];
  for (const row of rows) {
    const text = row.text ?? (await longTextOf(db, row));
    if (text !== undefined) whole.push({ ...row, text });
  }
  return whole;
}

/** Undefined if the memory has changed since. */
async function longTextOf(
  db: Db,
  { id, version, text_hash }: Pick<Row<'memories'>, 'id' | 'version' | 'text_hash'>,
): Promise<string | undefined> {
  const key = `${id} ${version} ${text_hash}`;
  const stored = db
    .selectFrom('memories')
    .select('text')
    .where((where) => where.and({ id, version }));
  const text = longTexts.get(key) ?? (await stored.executeTakeFirst())?.text;
  if (text) setMostRecent(longTexts, key, text, KEPT.texts);
  (expiry ??= setTimeout(() => longTexts.clear(), KEPT.ms).unref()).refresh();
  return text;
}
