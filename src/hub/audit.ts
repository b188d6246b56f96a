import type { Activity } from '../protocol/accounts.ts';
import type { Page, Paging } from '../protocol/fields.ts';
import { type Context, newRow } from './context.ts';
import { mapPage, newestFirst } from './db/paging.ts';

/** `detail` must be masked already, and must not quote a memory, or a purge would miss it. */
export async function audit(
  context: Context,
  action: string,
  targetId: string | null,
  detail: object = {},
): Promise<void> {
  await context.db
    .insertInto('activities')
    .values({
      ...newRow(context),
      action,
      target_id: targetId,
      detail: JSON.stringify({ ...detail, key: context.key.name }),
    })
    .execute();
}

export async function listActivities({ db, user }: Context, paging: Paging): Promise<Page<Activity>> {
  const page = await newestFirst(
    db.selectFrom('activities').selectAll().where('owner_id', '=', user.id),
    'created_at',
    paging,
  );
  return mapPage(page, (row) => ({ ...row, detail: JSON.parse(row.detail) }));
}
