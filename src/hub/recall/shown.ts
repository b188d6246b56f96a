// Which texts an agent's context already holds, so that none is injected twice.
import type { HookEvent } from '../../protocol/hook-events.ts';
import { now } from '../../system/time.ts';
import type { Actor } from '../accounts/actor.ts';

/** Markers among a session's shown texts: it has the boot block, or it started and could not be given one yet. */
export const [BOOTED, BOOT_PENDING] = ['boot', 'boot owed'];

/** A subagent starts with none of what its session was shown. */
export function contextOf({ session_id, subagent }: HookEvent): string | undefined {
  return session_id && subagent ? `${session_id}/${subagent}` : session_id;
}

export async function shownAmong(
  { db, user }: Actor,
  sessionId: string | undefined,
  hashes: string[],
): Promise<Set<string>> {
  if (!sessionId || hashes.length === 0) return new Set();
  const rows = await db
    .selectFrom('shown_texts')
    .select('text_hash')
    .where('owner_id', '=', user.id)
    .where('session_id', '=', sessionId)
    .where('text_hash', 'in', hashes)
    .execute();
  return new Set(rows.map((row) => row.text_hash));
}

/** Returns those that were new. */
export async function markShown(
  { db, user }: Actor,
  sessionId: string | undefined,
  hashes: string[],
): Promise<string[]> {
  if (!sessionId || hashes.length === 0) return hashes;
  const added = await db
    .insertInto('shown_texts')
    .values(hashes.map((text_hash) => ({ owner_id: user.id, session_id: sessionId, text_hash, created_at: now() })))
    .onConflict((conflict) => conflict.doNothing())
    .returning('text_hash')
    .execute();
  return added.map((row) => row.text_hash);
}

export async function forgetShown({ db, user }: Actor, sessionId: string | undefined): Promise<void> {
  if (sessionId)
    await db.deleteFrom('shown_texts').where('owner_id', '=', user.id).where('session_id', '=', sessionId).execute();
}

/** After a reply was lost. Which texts it held is not known, and a repeat costs less than a gap. */
export async function forgetRecalled({ db, user }: Actor, sessionId = ''): Promise<void> {
  await db
    .deleteFrom('shown_texts')
    .where((where) => where.and({ owner_id: user.id, session_id: sessionId }))
    .where('text_hash', 'not in', [BOOTED, BOOT_PENDING])
    .execute();
}
