import type { VNode } from 'preact';
import { t } from '../language.ts';
import { Prose } from '../ui/messages.tsx';
import { useFollowsTeam, useTeamSync } from '../which-hub.ts';

/** On a team member's own hub, where a user, a key or a knowledge base could be taken for the team's. */
export function OwnHubNotice(): VNode | null {
  if (!useFollowsTeam()) return null;
  return (
    <p class="notice">
      <Prose
        text={t(
          'This is the hub on your own machine. What you add here does not reach your team: do that in its console, which `memhub console --team` opens.',
        )}
      />
    </p>
  );
}

export function OutOfStepNotice(): VNode | null {
  if (!useTeamSync()?.error) return null;
  return (
    <p class="notice">
      <Prose text={t('This machine is not in step with your team’s hub. `memhub status` says why.')} />
    </p>
  );
}
