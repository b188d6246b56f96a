// The console runs on a team's hub, and on each member's own.
import { useListing, useRoute } from './loading.ts';

/** Everyone is the admin of their own local hub, so the role does not tell. */
export function useIsTeamHub(): boolean {
  const [hub, users] = [useRoute('hubAddress', {}).data, useListing('listUsers', { limit: 2 }).data];
  return hub?.is_local === false || users?.length === 2;
}

export function useHasTeamCopies(): boolean {
  return useListing('listKnowledgeBases', { limit: 1000 }).data?.some(({ team_copy }) => team_copy) ?? false;
}
