import type { Activity } from '../../protocol/accounts.ts';
import type { Page, Paging } from '../../protocol/fields.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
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

export async function listActivities({ db, user }: Actor, paging: Paging): Promise<Page<Activity>> {
  const page = await newestFirst(
    db.selectFrom('activities').selectAll().where('owner_id', '=', user.id),
    'created_at',
    paging,
  );
  return mapPage(page, (row) => ({ ...row, detail: JSON.parse(row.detail) }));
}
