import type { Db } from './tables.ts';

type MetaKey =
  | 'format'
  | 'oldest_reader'
  | 'port'
  | 'audit_clock'
  | 'rebuild'
  | 'vector_seq'
  | 'session_number'
  | 'history_passages'
  | 'history_analyser';

export async function readMeta(db: Db, key: MetaKey): Promise<string | undefined> {
  return (await db.selectFrom('meta').select('value').where('key', '=', key).executeTakeFirst())?.value;
}

export async function writeMeta(db: Db, key: MetaKey, value: string): Promise<void> {
  await db
    .insertInto('meta')
    .values({ key, value })
    .onConflict((conflict) => conflict.column('key').doUpdateSet({ value }))
    .execute();
}
