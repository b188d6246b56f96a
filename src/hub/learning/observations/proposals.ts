// Findings become proposals, and proposals memories.
import type { Proposal } from '../../../protocol/proposals.ts';
import { type Actor, newRow } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import type { Row } from '../../db/tables.ts';
import { AUTOMATIC_ORIGIN } from '../../memory/naming.ts';
import { locateRepo } from '../../memory/repos.ts';
import { saveMemory } from '../../memory/save.ts';
import type { MemoryTx } from '../../memory/transaction.ts';
import { close, toProposal } from '../proposals/rows.ts';
import type { Finding } from './findings.ts';

/** Undefined if the same was proposed before, whatever became of it, unless it is the fix for a known failure. */
export async function propose(tx: Actor, finding: Finding): Promise<Proposal | undefined> {
  const { db, user } = tx;
  const same = { owner_id: user.id, signature: finding.signature };
  const earlier = await db
    .selectFrom('proposals')
    .selectAll()
    .where((where) => where.and(same))
    .executeTakeFirst();
  const isNewFix =
    earlier?.reason === 'recurring_failure' && earlier.status !== 'rejected' && finding.reason === 'resolved_failure';
  if (earlier && !isNewFix) return undefined;
  const row = {
    ...newRow(tx),
    ...finding,
    status: 'proposed' as const,
    memory_id: earlier?.memory_id ?? null,
    change: null,
    lesson: null,
  };
  if (earlier) await db.deleteFrom('proposals').where('id', '=', earlier.id).execute();
  await db.insertInto('proposals').values(row).execute();
  return toProposal(row);
}

export async function promote(tx: MemoryTx, proposal: Row<'proposals'>): Promise<Proposal> {
  const { repo, project, title, text, reason } = proposal;
  const location = repo ? { ...(await locateRepo(tx, repo)), project: project ?? undefined } : { repos: [] };
  const outdated = await tx.db
    .selectFrom('memories')
    .select('uri')
    .where((where) => where.and({ id: proposal.memory_id ?? '', origin: AUTOMATIC_ORIGIN }))
    .where('deleted_at', 'is', null)
    .executeTakeFirst();
  const tags = [reason.replace('_', '-')];
  const { row, status } = await saveMemory(
    tx,
    { title, text, tags, uri: outdated?.uri, origin: AUTOMATIC_ORIGIN },
    location,
  );
  await audit(tx, `memory.${status}`, row.id, { version: row.version, origin: AUTOMATIC_ORIGIN });
  return { ...(await close(tx, proposal, 'promoted', row.id)), uri: row.uri };
}
