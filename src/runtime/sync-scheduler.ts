// When a team's sync runs: one run at a time, for all that was noticed meanwhile, and again after a failure.
import type { Changed, Pace } from '../client/team/team-sync.ts';
import { messageOf } from '../protocol/errors.ts';

const RETRY_MS = { first: 2000, max: 5 * 60_000 };
/** Some changes wake nobody, such as a link between repositories that widens a rule. */
const LOOK_AT_ALL_MS = 60 * 60_000;

export class SyncScheduler {
  /** What the next run looks at. */
  private due?: Changed | 'all';
  private isRunning = false;
  private retry?: { afterMs: number; problem: string };
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly run: (changed: Changed | undefined, pace: Pace) => Promise<void>,
    private readonly onProblem: (problem: string) => void,
  ) {}

  get isFailing(): boolean {
    return this.retry !== undefined;
  }

  /** Without `kbs`, anything may have changed. */
  notice(side: keyof Changed, kbs?: string[]): void {
    this.due = kbs ? (this.due ?? { local: new Set(), hub: new Set() }) : 'all';
    for (const kb of kbs ?? []) if (this.due !== 'all') this.due[side].add(kb);
    if (!this.isRunning) void this.runWhileDue();
  }

  private async runWhileDue(): Promise<void> {
    this.isRunning = true;
    while (this.due) {
      const changed = this.due === 'all' || this.retry ? undefined : this.due;
      this.due = undefined;
      try {
        await this.run(changed, { isWanted: () => this.due !== undefined });
        this.retry = undefined;
        if (!changed) this.lookAtAllIn(LOOK_AT_ALL_MS);
      } catch (error) {
        this.retryLater(messageOf(error));
      }
    }
    this.isRunning = false;
  }

  private retryLater(problem: string): void {
    if (problem !== this.retry?.problem) this.onProblem(problem);
    this.retry = { afterMs: Math.min(RETRY_MS.max, this.retry ? 2 * this.retry.afterMs : RETRY_MS.first), problem };
    this.lookAtAllIn(this.retry.afterMs);
  }

  /** Give or take a quarter, or a whole team would come at once. */
  private lookAtAllIn(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.notice('hub'), ms * (0.75 + Math.random() / 2)).unref();
  }
}
