import { setTimeout as sleep } from 'node:timers/promises';
import type { HookEvent } from '../../protocol/hook-events.ts';

/** An agent may write its last message just after its hook. */
const SETTLE_MS = 1000;

/** Tells the connectors' schedules when an agent's turn has ended. */
export class TurnEnds {
  count = 0;
  private isSettling = false;
  private readonly sleepers = new Set<AbortController>();

  readonly notice = ({ type }: HookEvent): void => {
    if (this.isSettling || (type !== 'stop' && type !== 'session_end')) return;
    this.isSettling = true;
    setTimeout(() => {
      this.isSettling = false;
      this.count++;
      for (const sleeper of this.sleepers) sleeper.abort();
    }, SETTLE_MS).unref();
  };

  /** Ends early when a turn does. */
  async sleep(ms: number): Promise<void> {
    const sleeper = new AbortController();
    this.sleepers.add(sleeper);
    await sleep(ms, undefined, { signal: sleeper.signal, ref: false }).catch(() => {});
    this.sleepers.delete(sleeper);
  }
}
