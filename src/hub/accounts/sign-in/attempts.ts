// Rate-limits sign-in attempts. The count is in the database, so it holds across replicas and restarts.
import { v7 as newId } from 'uuid';
import { RateLimited } from '../../../protocol/errors.ts';
import { sha256 } from '../../../system/hash.ts';
import { now, timeIn } from '../../../system/time.ts';
import type { Db } from '../../db/tables.ts';

const WINDOW_MS = 15 * 60_000;
/** An office shares one address, so it gets more than a name does. */
const LIMITS = { name: 10, address: 50, user_code: 10, device: 50 };

type Subjects = Partial<Record<keyof typeof LIMITS, string>>;

/**
 * Counts an attempt against each subject, before it is judged: attempts that come at once must count too.
 * Returns a function that removes the attempt again, to call if it succeeds.
 */
export async function countAttempt(db: Db, subjects: Subjects): Promise<() => Promise<unknown>> {
  const id = newId();
  const counted = Object.entries(subjects).map(([kind, value]) => ({
    subject: subjectOf(kind, value),
    limit: LIMITS[kind as keyof Subjects],
  }));
  await db.transaction().execute(async (tx) => {
    for (const { subject, limit } of counted) {
      const recent = await tx
        .selectFrom('attempts')
        .select('expires_at')
        .where('subject', '=', subject)
        .where('expires_at', '>', now())
        // Any later one is from before the clock was set back.
        .where('expires_at', '<=', timeIn(2 * WINDOW_MS))
        .orderBy('expires_at')
        .execute();
      if (recent.length >= limit) throw new RateLimited(Date.parse(recent[0]!.expires_at) - Date.now());
    }
    const rows = counted.map(({ subject }) => ({ id, subject, expires_at: timeIn(WINDOW_MS) }));
    await tx.insertInto('attempts').values(rows).execute();
  });
  return () => db.deleteFrom('attempts').where('id', '=', id).execute();
}

export async function clearAttempts(db: Db, name: string): Promise<void> {
  await db.deleteFrom('attempts').where('subject', '=', subjectOf('name', name)).execute();
}

/** A hash, since what is typed as a name may be a password. */
function subjectOf(kind: string, value: string): string {
  return sha256(`${kind} ${value}`);
}
