// The interface that a connector implements, what a sync passes to it, and the report of that sync.
import type { Repository } from '../../client/repository.ts';
import type { Settings } from '../../client/settings.ts';
import type { ErrorDetail } from '../../protocol/errors.ts';
import type { SaveStatus } from '../../protocol/memories.ts';

export interface Connector {
  /** What it would read, for the person who decides whether it may. */
  reads(): string;
  /** Whose source this is. It changes nothing, and throws with a next step if the source cannot be read. */
  account(signal?: AbortSignal): Promise<string>;
  /** A quick look, which spares the schedule a process. */
  isEmpty?(): boolean;
  sync(run: SyncRun): Promise<void>;
}

/** One memory, as its source has it now. */
export interface Item {
  /** The same for as long as the source means the same memory. */
  key: string;
  /** Names it in a report. */
  source: string;
  /** Used when it is first stored. */
  uri: string;
  text: string;
  title?: string;
  tags?: string[];
  isDocument?: boolean;
  /** Without one it is global. */
  repository?: Repository;
  /** What tells one version from the next, where the title and text also hold what is not the source's. */
  edition?: string;
}

export interface Outcome {
  source: string;
  status: SaveStatus | 'pending' | 'skipped' | 'failed';
  reason?: string;
}

export interface SyncRun {
  account: string;
  settings: Settings;
  /** Read again what the cursor has passed. */
  full: boolean;
  /** False when a person asked for it, and waits. */
  isScheduled: boolean;
  signal: AbortSignal;
  /** Empty at first, and removed afterwards. */
  workFolder: string;
  /** What was last given to `checkpoint`, on this hub. */
  position: unknown;
  checkpoint(position: unknown): Promise<void>;
  hasLearned(key: string): boolean;
  /** Stores it if it is new or changed, and reports the outcome. */
  learn(item: Item): Promise<Outcome['status']>;
  /** For all the entries of a list that gives them no names: a reworded one becomes a version of what it was. */
  learnList(list: string, items: Item[]): Promise<void>;
  report(outcome: Outcome): void;
}

const STATUSES = ['created', 'updated', 'unchanged', 'pending', 'skipped', 'failed'] as const;

export type Counts = Record<Outcome['status'], number>;

export interface SyncReport extends Counts {
  ok: boolean;
  connector: string;
  /** The outcomes that have a reason. */
  details: Outcome[];
  error?: ErrorDetail;
}

export function countOutcomes(outcomes: Outcome[]): Counts {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Counts;
  for (const { status } of outcomes) counts[status]++;
  return counts;
}

export function countsText(counts: Counts): string {
  return STATUSES.flatMap((status) => (counts[status] > 0 ? `${counts[status]} ${status}` : [])).join(', ');
}
