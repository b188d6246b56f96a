import type { SaveResult } from '../../client/save.ts';
import { runtimeStatus } from '../../runtime/control.ts';
import type { CliWorkspace } from '../session.ts';

/** A save to a copy succeeds whether or not it can reach the team now. */
export async function withUnsentNote({ hub, teamHub }: CliWorkspace, saved: SaveResult): Promise<SaveResult> {
  if (!teamHub || !('kb_id' in saved) || (await runtimeStatus()).team?.connected) return saved;
  const kb = await hub.call('getKnowledgeBase', { kb: saved.kb_id }).catch(() => undefined);
  const note = 'The team gets it at the next contact with its hub. `memhub status` says why there is none now.';
  return kb?.team_copy ? { ...saved, notes: [...(saved.notes ?? []), note] } : saved;
}
