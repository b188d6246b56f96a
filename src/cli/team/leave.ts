import { type Departure, leaveTeam } from '../../client/team/leave.ts';
import { counted } from '../../protocol/text.ts';
import { messages, showProgress } from '../terminal.ts';
import { keptText } from '../text/team.ts';

export async function leaveTeamAndSay(): Promise<Departure | undefined> {
  const left = await leaveTeam().finally(showProgress);
  if (left?.dropped)
    messages.info(`This machine no longer has ${counted(left.dropped, 'knowledge base')} of the team at ${left.url}.`);
  if (left?.kept.length) messages.warn(keptText(left.kept));
  return left;
}
