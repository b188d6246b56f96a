// One knowledge base on one hub, through the sync routes.
import { chunk } from 'es-toolkit';
import { messageOf } from '../../protocol/errors.ts';
import type { RouteOutput } from '../../protocol/routes.ts';
import {
  SYNC_BATCH,
  SyncChange,
  type SyncEntry,
  type SyncOutcome,
  type SyncState,
  type SyncUsage,
} from '../../protocol/sync.ts';
import { describeIssues } from '../../protocol/validate.ts';
import { type HubClient, isPermanentFailure } from '../hub-client.ts';
import { allItems } from '../pages.ts';
import { chunksBySize, jsonBytes, type Step } from './steps.ts';

type Reply = RouteOutput<'readSyncStates'>;
export type StoredState = SyncState & { hash: string };

/** Steps that are taken in order, each only if the one before it was applied. */
export interface Job {
  id: string;
  expected: string | null;
  steps: Step[];
}

export class Side {
  hasSentCues = false;

  constructor(
    private readonly hub: HubClient,
    /** Undefined until the knowledge base is made, which the first write does. */
    private kb: string | undefined,
    private readonly name: string,
    private readonly description: string,
    /** For a copy of a team's knowledge base: the user's id on that hub. */
    private readonly teamUser?: string,
  ) {}

  async manifest(repo: string | undefined): Promise<Map<string, SyncEntry>> {
    const { kb } = this;
    const entries = kb ? await allItems((page) => this.hub.call('listSyncEntries', { kb, repo, ...page })) : [];
    return new Map(entries.map((entry) => [entry.id, entry]));
  }

  async find(ids: string[], uris: string[]): Promise<SyncEntry[]> {
    const [found, { entries: size }] = [[] as SyncEntry[], SYNC_BATCH];
    for (let at = 0; at < Math.max(ids.length, uris.length); at += size) {
      const some = { ids: ids.slice(at, at + size), uris: uris.slice(at, at + size) };
      found.push(...(await this.hub.call('findSyncEntries', { kb: this.kb!, ...some })).entries);
    }
    return found;
  }

  /** A memory that changed between two parts of its history maps to `'changed'`. */
  async read(wanted: string[], dry_run: boolean): Promise<Map<string, StoredState | 'changed'>> {
    const held = new Map<string, StoredState | 'changed'>();
    if (!this.kb) return held;
    for (const ids of chunk(wanted, SYNC_BATCH.memories)) {
      let next: Reply['next'] = { ids, after_version: 0 };
      while (next) {
        const reply: Reply = await this.hub.call('readSyncStates', { kb: this.kb, dry_run, ...next });
        for (const state of reply.states) {
          const start = held.get(state.id);
          if (!start) held.set(state.id, state);
          else if (start !== 'changed' && start.hash === state.hash) start.revisions.push(...state.revisions);
          else held.set(state.id, 'changed');
        }
        next = reply.next;
      }
    }
    return held;
  }

  /** The outcome of each job's last step that was tried, by id. */
  async write(jobs: Job[]): Promise<Map<string, SyncOutcome>> {
    const outcomes = new Map<string, SyncOutcome>();
    for (let open = jobs.filter(({ steps }) => steps.length > 0); open.length > 0;) {
      const changes = open.flatMap(({ id, expected, steps }) => {
        const { data, error } = SyncChange.safeParse({ ...steps[0], expected });
        if (error) outcomes.set(id, { status: 'refused', message: describeIssues(error) });
        return data ?? [];
      });
      for (const batch of chunksBySize(changes, jsonBytes, SYNC_BATCH.bytes, SYNC_BATCH.memories)) {
        const results = await this.apply(batch);
        for (const [index, { state }] of batch.entries()) outcomes.set(state.id, results[index] ?? { status: 'stale' });
      }
      open = open.flatMap(({ id, steps }) => {
        const outcome = outcomes.get(id);
        const goesOn = outcome?.status === 'applied' && steps.length > 1;
        return goesOn ? [{ id, expected: outcome.hash, steps: steps.slice(1) }] : [];
      });
    }
    return outcomes;
  }

  async addUsage(all: SyncUsage[]): Promise<void> {
    for (const usage of chunk(all, SYNC_BATCH.memories))
      await this.hub.call('applySyncChanges', { kb: this.kb!, changes: [], usage });
  }

  private async apply(changes: SyncChange[]): Promise<SyncOutcome[]> {
    const { hub, name, description, teamUser } = this;
    this.hasSentCues ||= changes.some(({ state }) => state.revisions.some(({ cues }) => cues));
    try {
      this.kb ??= (await hub.call('createKnowledgeBase', { name, description, visibility: 'private' })).id;
      const request = { kb: this.kb, changes };
      const applying = teamUser
        ? hub.call('applyTeamChanges', { ...request, user_id: teamUser })
        : hub.call('applySyncChanges', request);
      return (await applying).outcomes;
    } catch (error) {
      // A proxy in front of the hub may take less than the hub does.
      const isTooLarge = messageOf(error).startsWith('HTTP 413: ');
      if (!isTooLarge && !isPermanentFailure(error)) throw error;
      if (!isTooLarge || changes.length === 1) {
        const message = isTooLarge ? 'It is larger than the hub, or a proxy before it, accepts.' : messageOf(error);
        return changes.map(() => ({ status: 'refused', message }));
      }
      const half = Math.ceil(changes.length / 2);
      return [...(await this.apply(changes.slice(0, half))), ...(await this.apply(changes.slice(half)))];
    }
  }
}
