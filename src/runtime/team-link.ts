// A member's second node link, to the team's hub. It carries tasks as the first does, and says when to sync.
import { setTimeout as sleep } from 'node:timers/promises';
import { HubClient, SLOW } from '../client/hub-client.ts';
import { hubNameOf } from '../client/target.ts';
import type { Changed, Pace, TeamSync } from '../client/team/team-sync.ts';
import { identityOfTeam, type Team } from '../client/team/team.ts';
import { messageOf } from '../protocol/errors.ts';
import type { Log } from '../system/log.ts';
import { nodeLinkUrl, runConnection } from './node-connection.ts';
import { currentTarget, currentTeam, nodeKeyOf, untilHubsChange } from './node-link.ts';
import type { NodeLinkState, RuntimeOptions } from './state.ts';
import { SyncScheduler } from './sync-scheduler.ts';
import type { TaskRunner } from './tasks/runner.ts';

export const RECONNECT_MS = { first: 250, max: 15_000 };

export class TeamLink {
  private sync?: { identity: string; instance: TeamSync };
  private readonly scheduler: SyncScheduler;
  private onLocalConnection = (): void => {};

  constructor(private readonly log: Log) {
    this.scheduler = new SyncScheduler(
      (changed, pace) => this.run(changed, pace),
      (problem) => log(`team: ${problem}`),
    );
  }

  readonly onLocalChange = (kbs?: string[]): void => {
    this.scheduler.notice('local', kbs);
    if (!kbs) this.onLocalConnection();
  };

  async keepConnected(
    options: RuntimeOptions,
    tasks: TaskRunner,
    report: (state?: NodeLinkState) => void,
  ): Promise<never> {
    let [pauseMs, lastError] = [RECONNECT_MS.first, ''];
    for (;;) {
      let error: string;
      try {
        const team = currentTeam();
        if (!team?.target.key) {
          report(team && { connected: false, error: 'not signed in' });
          // The local link starts again whenever the team changes.
          await new Promise<void>((resolve) => (this.onLocalConnection = resolve));
          continue;
        }
        const { target } = team;
        const url = nodeLinkUrl(options.gateway ?? target.url);
        const onAlive = (session_id: string): void => {
          [pauseMs, lastError] = [RECONNECT_MS.first, ''];
          report({ connected: true, url: url.href, session_id });
        };
        const identity = { url, key: target.key!.value, nodeKey: nodeKeyOf(target, options), hub: hubNameOf(target) };
        error = await untilHubsChange((signal) =>
          runConnection({ ...identity, tasks, signal, onAlive, onChanged: (kbs) => this.scheduler.notice('hub', kbs) }),
        );
        // A refused WebSocket does not say why. A run finds out whether access has ended.
        if (error !== lastError || !this.scheduler.isFailing) this.scheduler.notice('hub');
      } catch (failure) {
        error = messageOf(failure);
      }
      if (error !== lastError) this.log(`team: ${error}`);
      lastError = error;
      report({ connected: false, error });
      await sleep(pauseMs * (0.75 + Math.random() / 2));
      pauseMs = Math.min(RECONNECT_MS.max, pauseMs * 2);
    }
  }

  private async run(changed: Changed | undefined, pace: Pace): Promise<void> {
    const team = currentTeam();
    if (!team?.target.key) return;
    const { conflicts, kept, dropped } = await (await this.syncOf(team)).run(changed, pace);
    for (const uri of conflicts) this.log(`team: a conflict's other version is kept as ${uri}`);
    for (const uri of kept) this.log(`team: a change that could not be sent is kept as ${uri}`);
    if (dropped > 0) this.log(`team: access has ended to ${dropped} of its knowledge bases, whose copies are removed`);
  }

  private async syncOf(team: Team): Promise<TeamSync> {
    const target = currentTarget();
    const identity = identityOfTeam(team) + hubNameOf(target);
    if (this.sync?.identity === identity) return this.sync.instance;
    const loaded = await import('../client/team/team-sync.ts');
    const local = new HubClient(target, SLOW.timeoutMs!, { startsLocalHub: false });
    return (this.sync = { identity, instance: new loaded.TeamSync(team, local) }).instance;
  }
}
