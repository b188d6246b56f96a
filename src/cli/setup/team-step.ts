// Setup's part for a member of a team: the sign-in, and the first sync. The Runtime fetches whatever is left.
import { HubClient } from '../../client/hub-client.ts';
import type { KeyCheck } from '../../client/login.ts';
import { sync } from '../../client/sync/sync.ts';
import { readCredentials, type RemoteTarget } from '../../client/target.ts';
import { readProgress, type TeamProgress } from '../../client/team/progress.ts';
import { readTeam, type Team } from '../../client/team/team.ts';
import { messageOf } from '../../protocol/errors.ts';
import { counted } from '../../protocol/text.ts';
import { poll } from '../../system/time.ts';
import { connectionOf, keyText } from '../connection.ts';
import { type SignIn, signInIfNeeded } from '../sign-in.ts';
import { joinTeam } from '../team/join.ts';
import { type TeamState, teamState } from '../team/state.ts';
import { messages, printable, showProgress } from '../terminal.ts';

const FIRST_SYNC_MS = 20_000;

export interface TeamPlan {
  /** Replaced once there is a new key. */
  hub: HubClient;
  syncsPrivate: boolean;
  /** Until now this machine has used that hub directly, so the user's private notes are there. */
  wasThinClient: boolean;
}

export function planTeam({ target, syncsPrivate }: Team, timeoutMs: number): TeamPlan {
  const wasThinClient = readCredentials().base_url === target.url;
  return { hub: new HubClient(target, timeoutMs), syncsPrivate, wasThinClient };
}

export function teamPlanRows({ hub, syncsPrivate, wasThinClient }: TeamPlan): string[][] {
  const connection = connectionOf(hub.target);
  const stays = syncsPrivate
    ? 'your private notes are kept there too, still private; prompts and history stay here'
    : 'private notes, prompts and history stay here';
  return [
    ['Team', `${connection.base_url}: what it shares is copied here, and kept in step`],
    ['', stays],
    ...(wasThinClient ? [['', 'the private notes that you have there are copied here']] : []),
    ['Key', connection.key.present ? keyText(connection) : 'a new one, once you have signed in'],
  ];
}

export async function signInToTeam(plan: TeamPlan, signIn: SignIn): Promise<KeyCheck> {
  const { hub, isFromSignIn } = await signInIfNeeded(plan.hub, signIn);
  plan.hub = hub;
  showProgress();
  const check = await joinTeam(hub, isFromSignIn, plan.syncsPrivate);
  if (plan.wasThinClient && readTeam()) await leaveThinClient(hub);
  return check;
}

async function leaveThinClient(hub: HubClient): Promise<void> {
  const { url } = hub.target as RemoteTarget;
  try {
    await sync(
      { cwd: process.cwd(), env: {}, flags: { baseUrl: url } },
      {
        dryRun: false,
        onlyPulls: true,
        onProgress: (kb, done, total) => showProgress(`Copying ${printable(kb)}… ${done} of ${total}`),
        onWarning: (text) => messages.warn(text),
      },
    );
    const { items } = await hub.call('listEventRules', {});
    if (items.length > 0)
      messages.warn(
        `Your agents' events now stay here, so ${counted(items.length, 'webhook or follow-up', 'webhooks and follow-ups')} on the team's hub will not run. Add again what \`memhub rule list --base-url ${url}\` shows.`,
      );
  } catch (error) {
    messages.warn(
      `Your private notes are still on the team's hub, and not all here. ${messageOf(error)} To sync them: memhub sync --base-url ${url}`,
    );
  }
}

/** Waits a while for a sync that ends after `since`. */
export async function awaitFirstSync(local: HubClient, since: string): Promise<TeamState> {
  showProgress("Copying the team's memories…");
  const hasEnded = ({ synced_at = '', saved_at = '', error }: TeamProgress): boolean =>
    (error ? saved_at : synced_at) >= since;
  await poll(() => readProgress(local).then(hasEnded, () => true), FIRST_SYNC_MS, 100);
  return teamState(readTeam()!, local);
}
