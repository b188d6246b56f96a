// The interface that a connector implements, what a sync passes to it, and the report of that sync.
import type { HubClient } from '../../client/hub-client.ts';
import type { Repository } from '../../client/repository.ts';
import type { Settings } from '../../client/settings.ts';
import type { ErrorDetail } from '../../protocol/errors.ts';
import type { SaveStatus } from '../../protocol/memories.ts';

export interface Connector {
  /** Describes what it reads, for the user who decides whether to enable it. */
  reads(): string;
  /** Identifies the source's account. Changes nothing, and throws with a next step if the source cannot be read. */
  account(signal?: AbortSignal): Promise<string>;
  /** A cheap check that lets the scheduler skip starting a sync process. */
  isEmpty?(): boolean;
  /** How many items the hub has, for a connector that stores no memories. */
  count?(hub: HubClient): Promise<number>;
  /** Even a manual sync sends nothing to a remote hub for which it is not enabled. */
  needsConsent?: boolean;
  /** It is also synced whenever an agent's turn ends. */
  followsTurns?: boolean;
  sync(run: SyncRun): Promise<void>;
}

/** One memory, as its source has it now. */
export interface Item {
  /** Identifies the item in its source, across edits. */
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
  /** Compared in place of the title and text to detect a change, if those can vary while the source does not. */
  changeKey?: string;
}

export interface Outcome {
  source: string;
  status: SaveStatus | 'pending' | 'skipped' | 'failed';
  reason?: string;
  /** How many parts of it could not be read. */
  skipped_records?: number;
}

export interface SyncRun {
  hub: HubClient;
  account: string;
  settings: Settings;
  /** Also read the items before the saved position. */
  full: boolean;
  /** False for a sync that the user started. */
  isScheduled: boolean;
  signal: AbortSignal;
  /** What belongs to this folder is wanted first. */
  firstFolder?: string;
  /** Empty at first, and removed afterwards. */
  workFolder: string;
  /** What was last given to `checkpoint`, on this hub. */
  position: unknown;
  checkpoint(position: unknown): Promise<void>;
  /** Throws once the sync is interrupted, or a scheduled one is paused or turned off. */
  throwIfCancelled(): void;
  hasLearned(key: string): boolean;
  /** Stores it if it is new or changed, and reports the outcome. */
  learn(item: Item): Promise<Outcome['status']>;
  /** Stores all the entries of a list that has no ids. A reworded entry becomes a new version of its old memory. */
  learnList(list: string, items: Item[]): Promise<void>;
  report(outcome: Outcome): void;
}

const STATUSES = ['created', 'updated', 'unchanged', 'pending', 'skipped', 'failed'] as const;

export type Counts = Record<Outcome['status'], number>;

export interface SyncReport extends Counts {
  ok: boolean;
  connector: string;
  /** Within the items, such as damaged lines of transcripts. Absent if none. */
  skipped_records?: number;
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
