// Keeps the local hub's copy of a team in step: which knowledge bases and rules there are, and then their changes.
import { isEqual } from 'es-toolkit';
import { join } from 'pathe';
import { messageOf, SHUT_OUT } from '../../protocol/errors.ts';
import { ACCESS_CLOCK } from '../../protocol/node-link.ts';
import type { TeamCopy } from '../../protocol/team-copy.ts';
import { now } from '../../system/time.ts';
import { HubClient, SLOW } from '../hub-client.ts';
import { requireChanges } from '../hub-version.ts';
import { accountAt, isPair, type Pair, privatePairs } from '../sync/pairs.ts';
import type { Outcome, SideName } from '../sync/reconcile.ts';
import { takeLock } from '../sync/sync.ts';
import { hubNameOf } from '../target.ts';
import { type Following, PairFollower } from './follow-pair.ts';
import { readProgress, saveProgress, type TeamProgress } from './progress.ts';
import type { Team } from './team.ts';

const LOCK_WAIT_MS = 10 * 60_000;
const FIRST_REPLY_MS = 15_000;
const SIDES: SideName[] = ['local', 'hub'];
const NO_COPY: TeamCopy = { is_admin: false, knowledge_bases: [], rules: [] };

/** The ids of the knowledge bases that have changed on each side. */
export type Changed = Record<SideName, Set<string>>;

export interface Pace {
  /** Whether another run waits. This one then ends early, and leaves the rest of a long list of changes to it. */
  isWanted(): boolean;
}

export interface TeamReport {
  pulled: number;
  pushed: number;
  /** The URIs under which conflicts' other versions are kept. */
  conflicts: string[];
  /** The URIs of the user's changes that the team's hub could not take, and that are now private. */
  kept: string[];
  /** How many copies were removed. */
  dropped: number;
}

export class TeamSync {
  private readonly clients: Record<SideName, HubClient>;
  private known?: { copy: TeamCopy; user: string; pairs: Pair[] };
  /** The ids, on the team's hub, of those with more pages to pull. */
  private readonly behind = new Set<string>();

  constructor(
    private readonly team: Team,
    local: HubClient,
    private readonly onProgress?: (report: TeamReport) => void,
  ) {
    this.clients = { local, hub: new HubClient(team.target, SLOW.timeoutMs!) };
  }

  /** Without `changed`, it looks at everything. An interrupted run loses nothing. */
  run(changed?: Changed, pace?: Pace): Promise<TeamReport> {
    return withProgress(this.clients.local, async (progress, report) => {
      // Another process may have removed the copy meanwhile.
      if (!changed) this.known = undefined;
      const before = this.known?.pairs;
      if (!before || this.mayHaveOtherPairs(changed!, before)) await this.followAccess(progress, report);
      const { pairs, user } = this.known!;
      const following: Following = {
        clients: this.clients,
        pairs,
        user,
        cursors: progress.cursors,
        checkpoint: () => saveProgress(this.clients.local, progress),
        onCompared: (outcome) => this.count(report, outcome),
        onKept: (uris) => [report, progress].forEach(({ kept }) => kept.push(...uris)),
      };
      const pull = async (pair: Pair): Promise<void> => {
        const hasMore = await new PairFollower(pair, following).pull();
        this.behind[hasMore ? 'add' : 'delete'](pair.hub!.id);
      };
      const unchanged = changed ? [] : await this.renewCursors(pairs, progress);
      // A page of each first, so that a large one does not hold up the rest.
      for (const pair of pairs) {
        const [localId, hubId] = [pair.local!.id, pair.hub!.id];
        const isNew = !before?.some(({ hub }) => hub!.id === hubId);
        if (isNew ? !unchanged.includes(pair) : changed!.hub.has(hubId)) await pull(pair);
        else if (isNew || changed!.local.has(localId)) await new PairFollower(pair, following).push();
      }
      const nextBehind = (): Pair | undefined => pairs.find(({ hub }) => this.behind.has(hub!.id));
      for (let pair; (pair = nextBehind());) {
        await pull(pair);
        if (pace?.isWanted() && nextBehind()) return 'unfinished';
      }
      return undefined;
    });
  }

  /** Returns the pairs that have not changed on the team's hub. */
  private async renewCursors(pairs: Pair[], progress: TeamProgress): Promise<Pair[]> {
    const held = pairs.map(({ local, hub }) => [hub!.id, progress.cursors[local!.id]?.hub ?? '']);
    const { cursors } = await this.clients.hub.call('renewSyncCursors', { cursors: Object.fromEntries(held) });
    const unchanged = pairs.filter(({ hub }) => cursors[hub!.id]);
    for (const { local, hub } of unchanged) progress.cursors[local!.id]!.hub = cursors[hub!.id];
    return unchanged;
  }

  /** A private knowledge base is paired once it has a memory. */
  private mayHaveOtherPairs(changed: Changed, pairs: Pair[]): boolean {
    if (!this.team.syncsPrivate) return changed.hub.has(ACCESS_CLOCK);
    return SIDES.some((side) => [...changed[side]].some((kb) => !pairs.some((pair) => pair[side]!.id === kb)));
  }

  private async followAccess(progress: TeamProgress, report: TeamReport): Promise<void> {
    const { hub } = this.clients;
    const health = await hub.call('health', {}, { timeoutMs: FIRST_REPLY_MS });
    requireChanges(health, hubNameOf(hub.target));
    const { user_id: user, ...copy } = await hub.call('getTeamAccess', {}).catch(async (error) => {
      // Any other refusal may be a proxy's. If the hub has lost its store, the members' copies may be the last ones.
      const isShutOut = Object.values(SHUT_OUT).some((words) => messageOf(error).includes(words));
      if (isShutOut && health.store_id === progress.store) await this.setCopy(NO_COPY, progress, report);
      throw error;
    });
    // Another user's cursors say nothing, and their copies have other authors.
    if (progress.user && progress.user !== user) {
      await this.setCopy(NO_COPY, progress, report);
      progress.cursors = {};
    }
    Object.assign(progress, { user, store: health.store_id });
    const shared = isEqual(copy, this.known?.copy)
      ? this.known!.pairs.filter(({ isShared }) => isShared)
      : await this.setCopy(copy, progress, report);
    this.known = { copy, user, pairs: [...shared, ...(this.team.syncsPrivate ? await this.ownPairs() : [])] };
  }

  private async setCopy(copy: TeamCopy, progress: TeamProgress, report: TeamReport): Promise<Pair[]> {
    this.known = undefined;
    const copies = await replaceCopy(this.clients.local, copy, progress, report);
    const held = copy.knowledge_bases.filter(({ id }) => copies.includes(id));
    return held.map((kb) => ({ name: kb.name, local: kb, hub: kb, isShared: true }));
  }

  private async ownPairs(): Promise<Pair[]> {
    const { clients } = this;
    const accounts = { local: await accountAt(clients.local), hub: await accountAt(clients.hub) };
    const pairs = privatePairs(accounts.local, accounts.hub, {}).filter(isPair);
    for (const side of SIDES) {
      for (const pair of pairs) {
        const draft = { name: pair.name, description: (pair.hub ?? pair.local)!.description };
        pair[side] ??= await clients[side].call('createKnowledgeBase', draft);
      }
      // A hub tells of changes only to a knowledge base that someone has asked about.
      for (const { id, memories } of accounts[side].kbs)
        if (memories === 0 && !pairs.some((pair) => pair[side]!.id === id))
          await clients[side].call('listSyncChanges', { kb: id });
    }
    return pairs;
  }

  private count(report: TeamReport, { effects, conflicts }: Outcome): void {
    report.pulled += effects.local.size;
    report.pushed += effects.hub.size;
    for (const { other_uri } of conflicts.values()) report.conflicts.push(other_uri);
    this.onProgress?.(report);
  }
}

/** On leaving the team. Changes that were never sent become private. */
export function removeTeamCopy(local: HubClient): Promise<TeamReport> {
  return withProgress(local, async (progress, report) => {
    await replaceCopy(local, NO_COPY, progress, report);
    Object.assign(progress, { user: undefined, cursors: {} });
  });
}

/** Returns the ids of the copies that there now are. */
async function replaceCopy(
  local: HubClient,
  copy: TeamCopy,
  progress: TeamProgress,
  report: TeamReport,
): Promise<string[]> {
  const { copies, lost } = await local.call('setTeamCopy', copy);
  for (const kb of lost) {
    // Access may return before all of it is dropped.
    progress.cursors[kb] = { local: progress.cursors[kb]?.local };
    await saveProgress(local, progress);
    for (let hasMore = true; hasMore;) {
      const { kept, has_more } = await local.call('dropTeamCopy', { kb, sent: progress.cursors[kb]?.local }, SLOW);
      for (const list of [report.kept, progress.kept]) list.push(...kept);
      hasMore = has_more;
    }
    delete progress.cursors[kb];
    report.dropped++;
  }
  return copies;
}

/** Under the lock of the store's syncs. It records how the work ended. */
async function withProgress(
  local: HubClient,
  work: (progress: TeamProgress, report: TeamReport) => Promise<'unfinished' | void>,
): Promise<TeamReport> {
  const lock = await takeLock(join(hubNameOf(local.target), 'sync'), LOCK_WAIT_MS);
  try {
    const report: TeamReport = { pulled: 0, pushed: 0, conflicts: [], kept: [], dropped: 0 };
    const progress = await readProgress(local);
    try {
      if (!(await work(progress, report))) progress.synced_at = now();
    } catch (error) {
      await saveProgress(local, { ...progress, error: messageOf(error) }).catch(() => {});
      throw error;
    }
    await saveProgress(local, { ...progress, error: undefined });
    return report;
  } finally {
    lock.release();
  }
}
