// One memory can reach a hub twice, as when a store is synced to two accounts. The later copy's row then has the id
// with a suffix for its knowledge base, which only the sync routes take off again.
import { fingerprint } from '../../system/hash.ts';
import { readableKbs } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import type { Db, Row } from '../db/tables.ts';

function aliasOf(id: string, kb: string): string {
  return `${id}-${fingerprint(kb)}`;
}

/** The ids that its row may have there. */
export function rowIdsOf(id: string, kb: string): string[] {
  return [id, aliasOf(id, kb)];
}

export function syncIdOf(rowId: string, kb: string): string {
  const suffix = aliasOf('', kb);
  return rowId.endsWith(suffix) ? rowId.slice(0, -suffix.length) : rowId;
}

/** Never a row of another knowledge base. */
export async function findRow(db: Db, kb: string, id: string): Promise<Row<'memories'> | undefined> {
  const rows = await db.selectFrom('memories').selectAll().where('id', 'in', rowIdsOf(id, kb)).execute();
  const here = rows.filter((row) => row.kb_id === kb);
  return here.find((row) => row.id !== id) ?? here[0];
}

export async function hasLeft(db: Db, kb: string, id: string): Promise<boolean> {
  const departure = db
    .selectFrom('departures')
    .select('left_at')
    .where('memory_id', 'in', rowIdsOf(id, kb))
    .where('kb_id', '=', kb);
  return (await departure.executeTakeFirst()) !== undefined;
}

export async function freeRowId(db: Db, kb: string, id: string): Promise<string | undefined> {
  const choices = rowIdsOf(id, kb);
  const taken = await db.selectFrom('memories').select('id').where('id', 'in', choices).execute();
  return choices.find((choice) => !taken.some((row) => row.id === choice));
}

/** A successor may be in another of the caller's knowledge bases, or arrive later. */
export async function successorRowId(actor: Actor, kb: string, id: string): Promise<string> {
  const here = await findRow(actor.db, kb, id);
  if (here) return here.id;
  const elsewhere = await actor.db.selectFrom('memories').select('kb_id').where('id', '=', id).executeTakeFirst();
  return elsewhere && !(await readableKbs(actor)).includes(elsewhere.kb_id) ? aliasOf(id, kb) : id;
}
