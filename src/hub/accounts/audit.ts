import type { Row } from '../db/tables.ts';
import { type Actor, newRow } from './actor.ts';

/** `detail` must be masked already, and must not quote a memory, or a purge would miss it. */
export async function audit(actor: Actor, action: string, targetId: string | null, detail: object = {}): Promise<void> {
  await actor.db
    .insertInto('activities')
    .values({
      ...newRow(actor),
      action,
      target_id: targetId,
      detail: JSON.stringify({ ...detail, key: actor.key.name }),
    })
    .execute();
}

/** Records an admin's action on another user in both users' audit trails. */
export async function auditForBoth(
  actor: Actor,
  other: Row<'users'>,
  action: string,
  targetId: string,
  detail: object,
): Promise<void> {
  if (other.id === actor.user.id) return audit(actor, action, targetId, detail);
  await audit(actor, action, targetId, { ...detail, user: other.name });
  await audit({ ...actor, user: other, key: { id: '', name: '' } }, action, targetId, {
    ...detail,
    by: actor.user.name,
  });
}
