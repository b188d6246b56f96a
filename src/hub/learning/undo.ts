// Takes back a rejection or a rating. The caller holds what was there before, and the hub only its hash, so a rejected
// text is gone from the store at once.
import { expressionBuilder } from 'kysely';
import { MemhubError } from '../../protocol/errors.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { sha256 } from '../../system/hash.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import { findTicket, isLive, issueTicket, spendTicket } from '../accounts/sign-in/tickets.ts';
import type { Row, Tables } from '../db/tables.ts';

const LIFE_MS = 60 * 60_000;

type Before = { proposal: Row<'proposals'> } | { reviewed: string; schedule?: Pick<Row<'reviews'>, 'due' | 'card'> };

export async function offerUndo({ db, user }: Actor, before: Before): Promise<string> {
  const state = JSON.stringify(before);
  const draft = { purpose: 'undo', user_id: user.id, detail: { hash: sha256(state) } } as const;
  return `${(await issueTicket(db, draft, LIFE_MS)).token} ${state}`;
}

/** Call it in a transaction. */
export async function undo(tx: Actor, request: RouteRequest<'undo'>): Promise<RouteOutput<'undo'>> {
  const { db, user } = tx;
  const [token = ''] = request.undo.split(' ', 1);
  const state = request.undo.slice(token.length + 1);
  const ticket = await findTicket(db, token, ['undo']);
  const isValid = isLive(ticket) && ticket.user_id === user.id && JSON.parse(ticket.detail).hash === sha256(state);
  if (!isValid || !(await spendTicket(db, ticket))) throw tooLate();

  const before: Before = JSON.parse(state);
  if ('proposal' in before) await reopen(tx, before.proposal);
  else {
    const isRated = expressionBuilder<Tables, 'reviews'>().and({ memory_id: before.reviewed, owner_id: user.id });
    if (before.schedule) await db.updateTable('reviews').set(before.schedule).where(isRated).execute();
    else await db.deleteFrom('reviews').where(isRated).execute();
  }
  return { ok: true };
}

async function reopen(tx: Actor, proposal: Row<'proposals'>): Promise<void> {
  const rejected = tx.db.deleteFrom('proposals').where('id', '=', proposal.id).returning('id');
  // Only an agent's change leaves no row. Any other has been erased since.
  if (!(await rejected.executeTakeFirst()) && !proposal.change) throw tooLate();
  await tx.db
    .insertInto('proposals')
    .values(proposal)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  if (proposal.change) await audit(tx, 'proposal.reopened', proposal.id);
}

function tooLate(): MemhubError {
  return new MemhubError('not_found', 'That can no longer be undone.');
}
