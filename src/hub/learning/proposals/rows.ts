import type { SelectQueryBuilder } from 'kysely';
import type { Lesson, Proposal } from '../../../protocol/proposals.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Row, Tables } from '../../db/tables.ts';

/** The column `lesson`. */
export interface StoredLesson extends Omit<Lesson, 'session_id'> {
  /** Of its text, packed, if the local model was there. */
  vector?: string;
}

export function ownProposals(
  { db, user }: Actor,
  status: Proposal['status'],
): SelectQueryBuilder<Tables, 'proposals', object> {
  return db.selectFrom('proposals').where('owner_id', '=', user.id).where('status', '=', status);
}

/** Only these may be promoted without the user. */
export function ownFindings(actor: Actor, status: Proposal['status']): SelectQueryBuilder<Tables, 'proposals', object> {
  return ownProposals(actor, status).where('change', 'is', null).where('reason', '!=', 'lesson');
}

/**
 * A finding keeps its signature, so that it is not proposed again. A rejected lesson keeps its text too, since a model
 * would word it otherwise next time. An agent's change leaves no row.
 */
export async function close(
  { db }: Actor,
  proposal: Row<'proposals'>,
  status: Proposal['status'],
  memory_id: string | null,
): Promise<Proposal> {
  const { id, change, lesson, text } = proposal;
  const kept =
    lesson && status === 'rejected'
      ? { text, lesson: JSON.stringify({ vector: (JSON.parse(lesson) as StoredLesson).vector }) }
      : { text: '', lesson: null };
  if (change) await db.deleteFrom('proposals').where('id', '=', id).execute();
  else
    await db
      .updateTable('proposals')
      .set({ status, memory_id, title: '', ...kept })
      .where('id', '=', id)
      .execute();
  return toProposal({ ...proposal, status });
}

export function toProposal(row: Row<'proposals'>): Proposal {
  const { id, reason, status, text, repo, session_id, created_at } = row;
  const proposal = { id, reason, status, text, repo: repo || null, created_at };
  if (!row.lesson) return proposal;
  const { vector: _, ...lesson }: StoredLesson = JSON.parse(row.lesson);
  return { ...proposal, lesson: { ...lesson, session_id } };
}
