// Forgetting a past session is a purge: its tombstone reaches the backups, outlasts a restore, and keeps it out.
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import { now } from '../../../system/time.ts';
import { transact } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import { type Purge, repeatPurge } from '../purge/erase.ts';
import type { Writer } from '../transaction.ts';
import { findSession, toPastSession } from './rows.ts';

export async function forgetPastSession(
  writer: Writer,
  request: RouteRequest<'forgetPastSession'>,
): Promise<RouteOutput<'forgetPastSession'>> {
  const session = await findSession(writer, request);
  const { id, owner_id, session_id } = session;
  const time = now();
  const times = { created_at: time, updated_at: time, deleted_at: time, purged_at: time };
  const purge: Purge = {
    // In no knowledge base, so that nothing lists, exports or syncs it.
    tombstone: { id, owner_id, kb_id: '', scope: 'global', repo: '', branch: '', version: 1, ...times },
    owners: [owner_id],
    session_id,
  };
  await transact(writer, async (tx) => {
    await repeatPurge(tx.db, purge);
    await audit(tx, 'session.forgotten', id);
  });
  const backups = await writer.purger.finish(writer, [purge]);
  return { ...toPastSession(session), ...(backups.length > 0 && writer.user.role === 'admin' && { backups }) };
}
