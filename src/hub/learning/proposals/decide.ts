// What waits for the user, and their decision.
import { MemhubError } from '../../../protocol/errors.ts';
import type { Page } from '../../../protocol/fields.ts';
import type { DecidedProposal, Proposal } from '../../../protocol/proposals.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import { counted } from '../../../protocol/text.ts';
import { type Actor, transact } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import { countRows, newestFirst } from '../../db/paging.ts';
import type { Row } from '../../db/tables.ts';
import { writeMemories, type Writer } from '../../memory/transaction.ts';
import { acceptLesson } from '../lessons/accept.ts';
import { promote } from '../observations/proposals.ts';
import { offerUndo } from '../undo.ts';
import { applyChange, describeChange } from './agent-changes.ts';
import { close, ownProposals, toProposal } from './rows.ts';

export async function listProposals(
  actor: Actor,
  { by_agent, ...paging }: RouteRequest<'listProposals'>,
): Promise<Page<Proposal> & { total: number }> {
  let open = ownProposals(actor, 'proposed');
  if (by_agent !== undefined) open = open.where('change', by_agent ? 'is not' : 'is', null);
  const { items, next_cursor } = await newestFirst(open.selectAll(), 'created_at', paging);
  const total = await countRows(open);
  return { items: await Promise.all(items.map((row) => describe(actor, row))), next_cursor, total };
}

export async function getProposal(actor: Actor, { id }: RouteRequest<'getProposal'>): Promise<Proposal> {
  return describe(actor, await findOpen(actor, id));
}

export async function decideProposal(
  writer: Writer,
  request: RouteRequest<'decideProposal'>,
): Promise<DecidedProposal> {
  const { id, decision, text } = request;
  const proposal = await findOpen(writer, id);
  const undoIn = async (tx: Actor): Promise<string | undefined> =>
    decision === 'reject' && request.with_undo ? offerUndo(tx, { proposal }) : undefined;
  if (!proposal.change) {
    return writeMemories(writer, async (tx) => {
      const open = await findOpen(tx, id);
      if (decision === 'reject')
        return { ...(await close(tx, open, 'rejected', open.memory_id)), undo: await undoIn(tx) };
      if (open.lesson) return acceptLesson(tx, open, text);
      return promote(tx, text ? { ...open, text, title: '' } : open);
    });
  }
  if (text) throw new MemhubError('invalid_input', "An agent's change is accepted as it is.", 'Edit the memory then.');
  const change = await describeChange(writer, proposal);
  const memory = decision === 'accept' ? await applyChange(writer, proposal, request) : undefined;
  return transact(writer, async (tx) => {
    await audit(tx, memory ? 'proposal.accepted' : 'proposal.rejected', id);
    const closed = await close(tx, proposal, memory ? 'promoted' : 'rejected', null);
    const isErased = memory && change.action === 'purge';
    return {
      ...closed,
      uri: memory?.uri,
      quotes: memory?.quotes,
      undo: await undoIn(tx),
      change: isErased ? { ...change, current: undefined } : change,
    };
  });
}

/** For the user at the start of a session, since a misled agent may not pass its own reply on. */
export async function approvalNotice(actor: Actor): Promise<string | undefined> {
  const waiting = await countRows(ownProposals(actor, 'proposed').where('change', 'is not', null));
  if (waiting === 0) return undefined;
  return `memhub: ${counted(waiting, 'change by an agent waits', 'changes by agents wait')} for your approval. See \`memhub proposal\`.`;
}

async function findOpen(actor: Actor, id: string): Promise<Row<'proposals'>> {
  const proposal = await ownProposals(actor, 'proposed').selectAll().where('id', '=', id).executeTakeFirst();
  if (proposal) return proposal;
  throw new MemhubError('not_found', `No open proposal has the id ${id}.`, 'See `memhub proposal`.');
}

async function describe(actor: Actor, row: Row<'proposals'>): Promise<Proposal> {
  return { ...toProposal(row), ...(row.change && { change: await describeChange(actor, row) }) };
}
