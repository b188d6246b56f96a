// The console runs on a team's hub, and on each member's own.
import { useListing, useRoute } from './loading.ts';

/** Everyone is the admin of their own local hub, so the role does not tell. */
export function useIsTeamHub(): boolean {
  const [hub, users] = [useRoute('hubAddress', {}).data, useListing('listUsers', { limit: 2 }).data];
  return hub?.is_local === false || users?.length === 2;
}

/** Whether this hub follows a team's, also one that shares nothing with the user yet. */
export function useFollowsTeam(): boolean {
  return useRoute('listConnections', { connector: 'team' }).data?.items[0]?.cursor.user !== undefined;
}
