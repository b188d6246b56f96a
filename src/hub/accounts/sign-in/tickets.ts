// A ticket is a secret that works once, and not for long: in a link, or as an OAuth code. Only its hash is stored.
import { sha256 } from '../../../system/hash.ts';
import { now, timeIn } from '../../../system/time.ts';
import type { Db, Row } from '../../db/tables.ts';
import { generateKey } from '../authenticate.ts';

export type Ticket = Row<'tickets'>;
type Draft = Pick<Ticket, 'purpose' | 'user_id'> & { user_code?: string; detail?: object };

export async function issueTicket(
  db: Db,
  { detail = {}, ...draft }: Draft,
  lifeMs: number,
): Promise<{ token: string; expires_at: string }> {
  const [token, expires_at] = [generateKey(), timeIn(lifeMs)];
  await db
    .insertInto('tickets')
    .values({ ...draft, hash: sha256(token), detail: JSON.stringify(detail), created_at: now(), expires_at })
    .execute();
  return { token, expires_at };
}

/** It may have expired. */
export function findTicket(db: Db, token: string, purposes: Ticket['purpose'][]): Promise<Ticket | undefined> {
  return db
    .selectFrom('tickets')
    .selectAll()
    .where('hash', '=', sha256(token))
    .where('purpose', 'in', purposes)
    .executeTakeFirst();
}

export function isLive(ticket: Ticket | undefined): ticket is Ticket {
  return ticket !== undefined && ticket.expires_at > now();
}

/** False if someone else was first. */
export async function spendTicket(db: Db, { hash }: Ticket): Promise<boolean> {
  return (await db.deleteFrom('tickets').where('hash', '=', hash).returning('hash').executeTakeFirst()) !== undefined;
}
