// Records the heartbeats of all links together, so that a whole idle team costs one commit now and then.
import { messageOf } from '../../../protocol/errors.ts';
import type { Log } from '../../../system/log.ts';
import type { Db } from '../../db/tables.ts';
import { recordHeartbeats } from '../nodes.ts';

const EVERY_MS = 3000;

export class Heartbeats {
  private readonly sessions = new Set<string>();
  private timer?: NodeJS.Timeout;
  private recorded = Promise.resolve();

  constructor(
    private readonly db: Db,
    private readonly onRecorded: () => void,
    private readonly log: Log,
  ) {}

  /** The first after a pause is recorded at once. */
  add(sessionId: string): void {
    this.sessions.add(sessionId);
    if (!this.timer) this.record();
  }

  close(): Promise<void> {
    clearTimeout(this.timer);
    return this.recorded;
  }

  private record(): void {
    const ids = [...this.sessions];
    this.sessions.clear();
    this.timer = ids.length > 0 ? setTimeout(() => this.record(), EVERY_MS).unref() : undefined;
    if (ids.length === 0) return;
    this.recorded = recordHeartbeats(this.db, ids).then(this.onRecorded, (error) =>
      this.log(`heartbeats: ${messageOf(error)}`),
    );
  }
}
