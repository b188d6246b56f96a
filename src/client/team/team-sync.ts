// Keeps the local hub's copy of a team in step: which knowledge bases and rules there are, and then their changes.
import { isEqual } from 'es-toolkit';
import { join } from 'pathe';
import { describeError, messageOf } from '../../protocol/errors.ts';
import { ACCESS_CLOCK } from '../../protocol/node-link.ts';
import type { TeamCopy } from '../../protocol/team-copy.ts';
import { now } from '../../system/time.ts';
import { HubClient, SLOW } from '../hub-client.ts';
import { requireChanges } from '../hub-version.ts';
import { type Account, accountAt, isPair, type Pair, privatePairs } from '../sync/pairs.ts';
import type { Outcome, SideName } from '../sync/reconcile.ts';
import { takeLock } from '../sync/sync.ts';
import { hubNameOf } from '../target.ts';
import { type Following, PairFollower } from './follow-pair.ts';
import { readProgress, saveProgress, type TeamProgress } from './progress.ts';
import type { Team } from './team.ts';

const LOCK_WAIT_MS = 10 * 60_000;
const FIRST_REPLY_MS = 15_000;
const NO_COPY: TeamCopy = { is_admin: false, knowledge_bases: [], rules: [] };

/** The ids of the knowledge bases that have changed on each side. */
export type Changed = Record<SideName, Set<string>>;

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

  constructor(
    private readonly team: Team,
    local: HubClient,
    private readonly onProgress?: (report: TeamReport) => void,
  ) {
    this.clients = { local, hub: new HubClient(team.target, SLOW.timeoutMs!) };
  }

  /** Without `changed`, it looks at everything. An interrupted run loses nothing. */
  run(changed?: Changed): Promise<TeamReport> {
    return withProgress(this.clients.local, async (progress, report) => {
      const before = changed && this.known?.pairs;
      const hasNewAccess = [changed?.hub, this.team.syncsPrivate ? changed?.local : undefined].some((kbs) =>
        kbs?.has(ACCESS_CLOCK),
      );
      if (!before || hasNewAccess) await this.followAccess(progress, report);
      const { pairs, user } = this.known!;
      const following: Following = {
        clients: this.clients,
        pairs,
        user,
        checkpoint: () => saveProgress(this.clients.local, progress),
        onCompared: (outcome) => this.count(report, outcome),
        onKept: (uris) => [report, progress].forEach(({ kept }) => kept.push(...uris)),
      };
      for (const pair of pairs) {
        const [localId, hubId] = [pair.local!.id, pair.hub!.id];
        const follower = new PairFollower(pair, (progress.cursors[localId] ??= {}), following);
        if (!before?.some(({ hub }) => hub!.id === hubId) || changed!.hub.has(hubId)) await follower.pull();
        else if (changed!.local.has(localId)) await follower.push();
      }
    });
  }

  private async followAccess(progress: TeamProgress, report: TeamReport): Promise<void> {
    const { local, hub } = this.clients;
    requireChanges(await hub.call('health', {}, { timeoutMs: FIRST_REPLY_MS }), hubNameOf(hub.target));
    const there = await accountAt(hub).catch(async (error) => {
      // That is the hub's own word, and not a proxy's, since it has just answered.
      if (describeError(error).code === 'auth_failed' && hub.target.key) await this.setCopy(NO_COPY, progress, report);
      throw error;
    });
    const shared = there.kbs.filter(({ visibility }) => visibility !== 'private');
    const copy = {
      is_admin: there.user.role === 'admin',
      knowledge_bases: shared.map(({ id, name, description, role = 'reader' }) => ({ id, name, description, role })),
      rules: (await hub.call('listRules', {})).items,
    };
    // Another user's cursors say nothing, and their copies have other authors.
    if (progress.user && progress.user !== there.user.id) {
      await this.setCopy(NO_COPY, progress, report);
      progress.cursors = {};
    }
    progress.user = there.user.id;
    if (!isEqual(copy, this.known?.copy)) await this.setCopy(copy, progress, report);
    const here = await accountAt(local);
    const pairs = shared.flatMap((kb): Pair[] => {
      const own = here.kbs.find(({ id, team_copy }) => id === kb.id && team_copy);
      return own ? [{ name: kb.name, local: own, hub: kb, isShared: true }] : [];
    });
    this.known = {
      copy,
      user: there.user.id,
      pairs: [...pairs, ...(this.team.syncsPrivate ? await this.ownPairs(here, there) : [])],
    };
  }

  private async setCopy(copy: TeamCopy, progress: TeamProgress, report: TeamReport): Promise<void> {
    this.known = undefined;
    await replaceCopy(this.clients.local, copy, progress, report);
  }

  private async ownPairs(here: Account, there: Account): Promise<Pair[]> {
    const pairs = privatePairs(here, there, {}).filter(isPair);
    for (const pair of pairs) {
      const draft = { name: pair.name, description: (pair.hub ?? pair.local)!.description };
      for (const side of ['local', 'hub'] as const)
        pair[side] ??= await this.clients[side].call('createKnowledgeBase', draft);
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

async function replaceCopy(
  local: HubClient,
  copy: TeamCopy,
  progress: TeamProgress,
  report: TeamReport,
): Promise<void> {
  for (const kb of (await local.call('setTeamCopy', copy)).lost) {
    for (let hasMore = true; hasMore;) {
      const { kept, has_more } = await local.call('dropTeamCopy', { kb, sent: progress.cursors[kb]?.local }, SLOW);
      for (const list of [report.kept, progress.kept]) list.push(...kept);
      hasMore = has_more;
    }
    delete progress.cursors[kb];
    report.dropped++;
  }
}

/** Under the lock of the store's syncs. It records how the work ended. */
async function withProgress(
  local: HubClient,
  work: (progress: TeamProgress, report: TeamReport) => Promise<void>,
): Promise<TeamReport> {
  const lock = await takeLock(join(hubNameOf(local.target), 'sync'), LOCK_WAIT_MS);
  try {
    const report: TeamReport = { pulled: 0, pushed: 0, conflicts: [], kept: [], dropped: 0 };
    const progress = await readProgress(local);
    try {
      await work(progress, report);
    } catch (error) {
      await saveProgress(local, { ...progress, error: messageOf(error) }).catch(() => {});
      throw error;
    }
    await saveProgress(local, { ...progress, error: undefined, synced_at: now() });
    return report;
  } finally {
    lock.release();
  }
}
