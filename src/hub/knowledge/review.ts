// Spaced repetition. A note that was never reviewed is due; a document only once it has been marked.
import type { SelectQueryBuilder } from 'kysely';
import { type CardInput, createEmptyCard, fsrs, type Grade, Rating as Grades } from 'ts-fsrs';
import type { Rating } from '../../protocol/insights.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { clipBytes } from '../../protocol/text.ts';
import { now } from '../../system/time.ts';
import { type Actor, newRow, transact } from '../accounts/actor.ts';
import { countRows } from '../db/paging.ts';
import { countInSlices } from '../db/slices.ts';
import type { Tables } from '../db/tables.ts';
import { offerUndo } from '../learning/undo.ts';
import { currentMemories, currentNotes, findMemory } from '../memory/read.ts';
import { labelOf } from '../memory/rows.ts';
import { type View, viewFor, withoutGit } from '../memory/scopes.ts';

const TEXT_BYTES = 1000;
const GRADES: Record<Rating, Grade> = { again: Grades.Again, hard: Grades.Hard, good: Grades.Good, easy: Grades.Easy };

function scheduled({ db, user }: Actor, view: View): SelectQueryBuilder<Tables, 'memories' | 'reviews', object> {
  return currentMemories(db, view)
    .innerJoin('reviews', 'reviews.memory_id', 'memories.id')
    .where('reviews.owner_id', '=', user.id);
}

function unreviewed({ db, user }: Actor, view: View): SelectQueryBuilder<Tables, 'memories', object> {
  return currentNotes(db, withoutGit(view)).where(
    'id',
    'not in',
    db.selectFrom('reviews').select('memory_id').where('owner_id', '=', user.id),
  );
}

export async function countDue(actor: Actor, view: View): Promise<number> {
  return (
    (await countRows(scheduled(actor, view).where('due', '<=', now()))) +
    (await countInSlices(actor.db, 'memories', unreviewed(actor, view)))
  );
}

/** The longest overdue first, then the new ones that agents opened most. */
export async function listReviews(
  actor: Actor,
  request: RouteRequest<'listReviews'>,
): Promise<RouteOutput<'listReviews'>> {
  const view = await viewFor(actor, request);
  const byDate = scheduled(actor, view)
    .select(['memories.id', 'uri', 'title', 'text', 'repo', 'branch', 'due', 'card'])
    .orderBy('due');
  const overdue = await byDate.where('due', '<=', now()).limit(request.limit).execute();
  const fresh = await unreviewed(actor, view)
    .select(['id', 'uri', 'title', 'text', 'repo', 'branch', 'created_at as due'])
    .orderBy('use_count', 'desc')
    .orderBy('created_at')
    .orderBy('id')
    .limit(request.limit - overdue.length)
    .execute();
  const rows = [
    ...overdue.map((row) => ({ ...row, reviews: JSON.parse(row.card).reps })),
    ...fresh.map((row) => ({ ...row, reviews: 0 })),
  ];
  return {
    total: await countDue(actor, view),
    items: rows.map(({ text, due, reviews, ...row }) => ({
      ...labelOf(row),
      text: clipBytes(text, TEXT_BYTES),
      repo: row.repo || null,
      branch: row.branch || null,
      due,
      reviews,
    })),
    next_due: (await byDate.where('due', '>', now()).limit(1).executeTakeFirst())?.due ?? null,
  };
}

export async function markReview(
  actor: Actor,
  request: RouteRequest<'markReview'>,
): Promise<RouteOutput<'markReview'>> {
  const { rating } = request;
  const memory = await findMemory(actor, request, 'live');
  const own = { memory_id: memory.id, owner_id: actor.user.id };
  return transact(actor, async (tx) => {
    const before = await tx.db
      .selectFrom('reviews')
      .select(['due', 'card'])
      .where((where) => where.and(own))
      .executeTakeFirst();
    const earlier: CardInput = before ? JSON.parse(before.card) : createEmptyCard();
    // FSRS refuses a review that comes before the last one, as after the clock was set back.
    const time = Math.max(Date.now(), new Date(earlier.last_review ?? 0).getTime());
    // In days from the first review on: nobody drills a note again after ten minutes.
    const { card } = fsrs({ enable_short_term: false }).next(earlier, time, GRADES[rating]);
    const schedule = { due: card.due.toISOString(), card: JSON.stringify(card) };
    await tx.db
      .insertInto('reviews')
      .values({ ...newRow(tx), ...own, ...schedule })
      .onConflict((conflict) => conflict.columns(['memory_id', 'owner_id']).doUpdateSet(schedule))
      .execute();
    const undo = request.with_undo ? await offerUndo(tx, { reviewed: memory.id, schedule: before }) : undefined;
    return {
      ...labelOf(memory),
      rating,
      due: schedule.due,
      interval_days: card.scheduled_days,
      reviews: card.reps,
      undo,
    };
  });
}
