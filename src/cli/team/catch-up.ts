import type { HubClient } from '../../client/hub-client.ts';
import { readTeam } from '../../client/team/team.ts';
import { runtimeStatus } from '../../runtime/control.ts';
import { poll } from '../../system/time.ts';
import { messages } from '../terminal.ts';

const ARRIVAL_MS = 10_000;

/** Waits until a change that was made on the team's hub is on this machine, so that the next command sees it. */
export async function catchUp(local: HubClient, hasArrived: () => Promise<boolean>): Promise<boolean> {
  if (!(await runtimeStatus()).team?.connected) {
    const { TeamSync } = await import('../../client/team/team-sync.ts');
    await new TeamSync(readTeam()!, local).run().catch(() => {});
  }
  if (await poll(hasArrived, ARRIVAL_MS, 50)) return true;
  messages.warn("The team's hub has the change, and this machine not yet. See `memhub status`.");
  return false;
}
