// `memhub sync` for a member of a team.
import { HubClient, SLOW } from '../../client/hub-client.ts';
import { drain } from '../../client/outbox.ts';
import { localStore } from '../../client/target.ts';
import { type TeamReport, TeamSync } from '../../client/team/team-sync.ts';
import type { Team } from '../../client/team/team.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { accent, dim, lines, MARKS } from '../style.ts';
import { showProgress } from '../terminal.ts';
import { keptText } from '../text/team.ts';

export interface TeamSynced extends TeamReport {
  ok: true;
  team: { url: string; syncs_private: boolean };
}

function localHub(): HubClient {
  return new HubClient({ kind: 'local', store: localStore({}, {}) }, SLOW.timeoutMs!);
}

/** Whether the user names one that is private on this machine or on the team's hub. */
export async function namesPrivateKb({ target }: Team, kb?: string): Promise<boolean> {
  if (kb === undefined) return false;
  const local = localHub();
  const here = await local.call('getKnowledgeBase', { kb }).catch(() => undefined);
  if (here) return !here.team_copy;
  return (await local.withTarget(target).call('getKnowledgeBase', { kb })).visibility === 'private';
}

export async function syncTeam(team: Team): Promise<TeamSynced> {
  const { url, key } = team.target;
  if (!key) throw new MemhubError('auth_failed', `You are signed out of ${url}.`, 'Run `memhub login`.');
  const local = localHub();
  await drain(local);
  showProgress('Syncing…');
  const onProgress = ({ pulled, pushed }: TeamReport): void => showProgress(`Syncing… ${pulled + pushed} changes`);
  const report = await new TeamSync(team, local, onProgress).run();
  return { ok: true, team: { url, syncs_private: team.syncsPrivate }, ...report };
}

export function teamSyncedText({ team, pulled, pushed, conflicts, kept }: TeamSynced): string {
  const counts = pulled + pushed > 0 ? `${pushed} to the team, ${pulled} from it` : 'nothing had changed';
  return lines(
    `${MARKS.ok} In step with ${team.url}: ${counts}.`,
    ...conflicts.map((uri) => `${MARKS.warn} A conflict's other version is kept as ${accent(uri)}`),
    kept.length > 0 && `${MARKS.warn} ${keptText(kept)}`,
    !team.syncs_private &&
      dim('Your private notes stay here. To have them on your other machines too: memhub setup --sync-private'),
  );
}
