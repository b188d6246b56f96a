// How this machine stands with its team, from what is on this machine.
import type { HubClient } from '../../client/hub-client.ts';
import { allItems } from '../../client/pages.ts';
import { readProgress } from '../../client/team/progress.ts';
import type { Team } from '../../client/team/team.ts';
import type { KnowledgeBase } from '../../protocol/documents.ts';
import { runtimeStatus } from '../../runtime/control.ts';

export interface TeamState {
  url: string;
  signed_in: boolean;
  syncs_private: boolean;
  /** Changes travel at once only while the Runtime is connected. */
  connected: boolean;
  /** Why changes do not travel now. */
  problem?: { message: string; fix: string };
  /** When it was last in step. */
  synced_at: string | null;
  knowledge_bases: Pick<KnowledgeBase, 'id' | 'name' | 'role' | 'memories'>[];
  /** The URIs of changes that the team's hub could not take, and that are now private. */
  kept: string[];
}

/** A local hub that does not answer leaves the counts empty. */
export async function teamState({ target, syncsPrivate }: Team, local: HubClient): Promise<TeamState> {
  const [runtime, progress, kbs] = await Promise.all([
    runtimeStatus(),
    readProgress(local).catch(() => undefined),
    allItems((page) => local.call('listKnowledgeBases', page)).catch(() => []),
  ]);
  const stillKept = await Promise.all((progress?.kept ?? []).map((uri) => uriIfLive(local, uri)));
  const error = progress?.error ?? runtime.team?.error;
  return {
    url: target.url,
    signed_in: target.key !== undefined,
    syncs_private: syncsPrivate,
    connected: runtime.team?.connected ?? false,
    problem: problemOf(target.key !== undefined, runtime.running || runtime.elsewhere !== undefined, error),
    synced_at: progress?.synced_at ?? null,
    knowledge_bases: kbs
      .filter(({ team_copy }) => team_copy)
      .map(({ id, name, role, memories }) => ({ id, name, role, memories }))
      .toReversed(),
    kept: stillKept.flat(),
  };
}

function uriIfLive(local: HubClient, uri: string): Promise<string[]> {
  return local.call('getMemory', { ref: uri, all: true }).then(
    ({ deleted_at }) => (deleted_at ? [] : [uri]),
    () => [],
  );
}

function problemOf(isSignedIn: boolean, hasRuntime: boolean, error?: string): TeamState['problem'] {
  if (!isSignedIn) return { message: 'You are signed out.', fix: 'Run `memhub login`.' };
  if (error?.includes('HTTP 401'))
    return { message: "The team's hub refuses this machine's key.", fix: 'Run `memhub login` to sign in again.' };
  if (!hasRuntime)
    return { message: 'The Runtime is stopped, so no change travels.', fix: 'Run `memhub runtime start`.' };
  const fix = 'Recall and saving work meanwhile. `memhub sync` tries now.';
  return error === undefined ? undefined : { message: error.replace(/\.?$/, '.'), fix };
}
