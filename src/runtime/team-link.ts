// A member's second node link, to the team's hub. It carries tasks as the first does, and says when to sync.
import { setTimeout as sleep } from 'node:timers/promises';
import { HubClient, SLOW } from '../client/hub-client.ts';
import { hubNameOf } from '../client/target.ts';
import type { Changed, TeamSync } from '../client/team/team-sync.ts';
import { identityOfTeam, type Team } from '../client/team/team.ts';
import { messageOf } from '../protocol/errors.ts';
import type { Log } from '../system/log.ts';
import { nodeLinkUrl, runConnection } from './node-connection.ts';
import { currentTarget, currentTeam, nodeKeyOf, untilHubsChange } from './node-link.ts';
import type { NodeLinkState, RuntimeOptions } from './state.ts';
import type { TaskRunner } from './tasks/runner.ts';

const RECONNECT_MS = { first: 250, max: 15_000 };
const RETRY_MS = { first: 2000, max: 5 * 60_000 };

export class TeamLink {
  private sync?: { identity: string; instance: TeamSync };
  /** What the next run looks at. */
  private due?: Changed | 'all';
  private isRunning = false;
  private retry?: { timer: NodeJS.Timeout; afterMs: number; problem: string };
  private onLocalConnection = (): void => {};

  constructor(private readonly log: Log) {}

  readonly onLocalChange = (kbs?: string[]): void => {
    this.notice('local', kbs);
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
          runConnection({ ...identity, tasks, signal, onAlive, onChanged: (kbs) => this.notice('hub', kbs) }),
        );
        // A refused WebSocket does not say why. A run finds out whether access has ended.
        if (error !== lastError || !this.retry) this.notice('hub');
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

  private notice(side: keyof Changed, kbs?: string[]): void {
    this.due = kbs ? (this.due ?? { local: new Set(), hub: new Set() }) : 'all';
    for (const kb of kbs ?? []) if (this.due !== 'all') this.due[side].add(kb);
    if (!this.isRunning) void this.runWhileDue();
  }

  private async runWhileDue(): Promise<void> {
    this.isRunning = true;
    while (this.due) {
      const changed = this.due === 'all' || this.retry ? undefined : this.due;
      this.due = undefined;
      await this.run(changed).then(
        () => (clearTimeout(this.retry?.timer), (this.retry = undefined)),
        (error) => this.retryLater(messageOf(error)),
      );
    }
    this.isRunning = false;
  }

  private async run(changed?: Changed): Promise<void> {
    const team = currentTeam();
    if (!team?.target.key) return;
    const { conflicts, kept, dropped } = await (await this.syncOf(team)).run(changed);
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

  private retryLater(problem: string): void {
    if (problem !== this.retry?.problem) this.log(`team: ${problem}`);
    clearTimeout(this.retry?.timer);
    const afterMs = Math.min(RETRY_MS.max, this.retry ? 2 * this.retry.afterMs : RETRY_MS.first);
    this.retry = { timer: setTimeout(() => this.notice('hub'), afterMs).unref(), afterMs, problem };
  }
}
