// How far each transcript has reached one hub. They are too many to send after each turn, so they stay on this machine.
// The hub keeps only the time of the last, and a store that is restored from a backup thus gets the later ones again.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Bookmark } from '../../../agents/transcripts/turns.ts';
import { stateFile } from '../../../client/paths.ts';
import type { Repository } from '../../../client/repository.ts';
import { identityOf } from '../../../client/target.ts';
import { fingerprint } from '../../../system/hash.ts';
import { readState, writePrivate } from '../../../system/files.ts';
import type { SyncRun } from '../connector.ts';

export interface Position {
  /** Empty if it is still to be read. */
  stamp: string;
  bytes: number;
  /** Where the session started. */
  cwd: string;
  remote?: string;
  /** Still names the project after its folder is deleted. */
  project?: Repository;
  /** The last turn, which may still grow, and its number. */
  last?: Bookmark & { turn: number };
  /** Some turns were off limits, and its title may tell of them. */
  hasGaps?: boolean;
  isForgotten?: boolean;
}

const Mark = z.object({ series: z.string(), time: z.number() });

interface Saved {
  series: string;
  positions: Record<string, Position & { time: number }>;
}

export class Positions {
  private readonly file: string;
  private readonly mark: z.infer<typeof Mark>;
  private readonly positions: Map<string, Saved['positions'][string]>;
  private hasChanged = false;

  constructor(private readonly run: SyncRun) {
    this.file = stateFile(`sessions-${fingerprint(identityOf(run.hub.target) + run.account)}`);
    this.mark = Mark.safeParse(run.position).data ?? { series: randomUUID(), time: 0 };
    const saved = readState<Saved>(this.file);
    const entries = saved?.series === this.mark.series ? Object.entries(saved.positions) : [];
    this.positions = new Map(entries.filter(([, { time }]) => time <= this.mark.time));
    this.hasChanged = this.positions.size < entries.length;
  }

  get(key: string): Position | undefined {
    return this.positions.get(key);
  }

  all(): Position[] {
    return [...this.positions.values()];
  }

  /** Once the hub has stored all before it. */
  set(key: string, position: Position): void {
    this.mark.time = Math.max(Date.now(), this.mark.time + 1);
    this.positions.set(key, { ...position, time: this.mark.time });
    this.hasChanged = true;
  }

  async save(): Promise<void> {
    if (!this.hasChanged) return;
    this.hasChanged = false;
    const { series } = this.mark;
    writePrivate(this.file, JSON.stringify({ series, positions: Object.fromEntries(this.positions) } satisfies Saved));
    await this.run.checkpoint({ ...this.mark });
  }
}
