// The console runs on a team's hub, and on each member's own.
import type { Connection } from '../src/protocol/connections.ts';
import { useListing, useRoute } from './loading.ts';

/** Everyone is the admin of their own local hub, so the role does not tell. */
export function useIsTeamHub(): boolean {
  const [hub, users] = [useRoute('hubAddress', {}).data, useListing('listUsers', { limit: 2 }).data];
  return hub?.is_local === false || users?.length === 2;
}

/** How the last sync with a team's hub ended, if this hub follows one. */
export function useTeamSync(): Connection | undefined {
  return useRoute('listConnections', { connector: 'team' }).data?.items.find(({ cursor }) => cursor.user);
}

export function useFollowsTeam(): boolean {
  return useTeamSync() !== undefined;
}
