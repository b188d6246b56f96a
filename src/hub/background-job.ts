import { messageOf } from '../protocol/errors.ts';
import type { Log } from '../system/log.ts';

const SOON_MS = 300;

/** Background work that runs at an interval, and shortly after `runSoon`, but never twice at once. */
export class BackgroundJob {
  private timer: NodeJS.Timeout | undefined;
  private state: 'waiting' | 'due' | 'running' | 'running and due' | 'stopped' = 'waiting';

  constructor(
    /** It may ask to run again sooner than usual. */
    private readonly work: () => Promise<{ againInMs: number } | void>,
    private readonly everyMs: number,
    private readonly log: Log,
  ) {}

  runSoon(): void {
    if (this.state === 'running') this.state = 'running and due';
    if (this.state === 'waiting') this.schedule('due');
  }

  stop(): void {
    this.state = 'stopped';
    clearTimeout(this.timer);
  }

  private schedule(state: 'waiting' | 'due', againInMs = Infinity): void {
    this.state = state;
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.run(),
      state === 'due' ? SOON_MS : Math.min(Math.max(0, againInMs), this.everyMs),
    ).unref();
  }

  private run(): void {
    this.state = 'running';
    void this.work()
      .catch((error) => void (this.state === 'stopped' || this.log(messageOf(error))))
      .then(
        (result) =>
          this.state === 'stopped' || this.schedule(this.state === 'running' ? 'waiting' : 'due', result?.againInMs),
      );
  }
}
