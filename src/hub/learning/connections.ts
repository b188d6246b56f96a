import type { Connection, ConnectionDraft } from '../../protocol/connections.ts';
import type { Page } from '../../protocol/fields.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { now } from '../../system/time.ts';
import { type Actor, newRow } from '../accounts/actor.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import type { Row } from '../db/tables.ts';

function toConnection({ owner_id: _, cursor, error, synced_at, ...row }: Row<'connections'>): Connection {
  return { ...row, cursor: JSON.parse(cursor), error: error ?? undefined, synced_at: synced_at ?? undefined };
}

export async function saveConnection(tx: Actor, draft: ConnectionDraft): Promise<Connection> {
  const { connector, account, status, cursor, error, synced_at = null } = draft;
  const latest = {
    status,
    cursor: JSON.stringify(cursor),
    error: error ? maskSecrets(error) : null,
    synced_at,
    updated_at: now(),
  };
  const row = await tx.db
    .insertInto('connections')
    .values({ ...newRow(tx), connector, account, ...latest })
    .onConflict((conflict) => conflict.columns(['owner_id', 'connector', 'account']).doUpdateSet(latest))
    .returningAll()
    .executeTakeFirstOrThrow();
  return toConnection(row);
}

export async function listConnections(
  { db, user }: Actor,
  { connector, account, ...paging }: RouteRequest<'listConnections'>,
): Promise<Page<Connection>> {
  const connections = db
    .selectFrom('connections')
    .selectAll()
    .where((where) => where.and({ owner_id: user.id, connector, account }));
  return mapPage(await newestFirst(connections, 'updated_at', paging), toConnection);
}
