// The daily run, for a user who chose it. It keeps to the hub, the agent or model, and the bound that they agreed to.
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findHost } from '../../agents/hosts/index.ts';
import { HubClient } from '../../client/hub-client.ts';
import { findLocalHub } from '../../client/local-hub.ts';
import { type Env, stateFile } from '../../client/paths.ts';
import { readPause } from '../../client/pause.ts';
import { loadSettings } from '../../client/settings.ts';
import { identityOf } from '../../client/target.ts';
import { isPausedOrDisabled } from '../../client/workspace.ts';
import { MemhubError, messageOf } from '../../protocol/errors.ts';
import { LESSON_LIMITS } from '../../protocol/lessons.ts';
import { readState, writeState } from '../../system/files.ts';
import type { Log } from '../../system/log.ts';
import { DAY_MS, now } from '../../system/time.ts';
import { currentTarget } from '../node-link.ts';

const [FIRST_POLL_MS, POLL_MS] = [5000, 60_000];
/** With so many proposals undecided, more would only waste tokens. */
const MAX_WAITING = 50;

export interface LearnSchedule {
  hub: string;
  /** The agent's id, or null for the hub's chat model. */
  agent: string | null;
  /** With an agent, the one to ask it for. Otherwise the hub's, as the plan names it. */
  model: string | null;
  max_tokens: number;
  last?: { at: string; tokens?: number; proposed?: number; error?: string };
}

const scheduleFile = (): string => stateFile('learn-schedule');

export function readSchedule(): LearnSchedule | undefined {
  const schedule = readState<LearnSchedule>(scheduleFile());
  return Number.isInteger(schedule?.max_tokens) ? schedule : undefined;
}

export function writeSchedule(schedule: LearnSchedule | undefined): void {
  if (schedule) writeState(scheduleFile(), schedule);
  else rmSync(scheduleFile(), { force: true });
}

export function pausedRepos(): string[] {
  return readPause().repos.flatMap(({ repo }) => repo ?? []);
}

/** The agent and the hub do the work, so it needs no process of its own. */
export async function learnDaily(variables: () => Promise<Env>, log: Log, stopping: AbortSignal): Promise<void> {
  for (let pauseMs = FIRST_POLL_MS; ; pauseMs = POLL_MS) {
    await sleep(pauseMs, undefined, { signal: stopping, ref: false }).catch(() => {});
    if (stopping.aborted) return;
    await learnIfDue(variables, stopping).catch((error) => log(`learn: ${messageOf(error)}`));
  }
}

async function learnIfDue(variables: () => Promise<Env>, signal: AbortSignal): Promise<void> {
  const schedule = readSchedule();
  // A run that seems far in the future was made on a wrong clock.
  if (!schedule || Math.abs(Date.now() - Date.parse(schedule.last?.at ?? '')) < DAY_MS) return;
  const [target, { settings }] = [currentTarget(), await loadSettings(process.env)];
  if (identityOf(target) !== schedule.hub || isPausedOrDisabled({ settings, place: {} })) return;
  if (target.kind === 'local' && !(await findLocalHub(target.store))) return;
  const at = now();
  function record(outcome: Omit<LearnSchedule['last'] & {}, 'at'>): void {
    const current = readSchedule();
    if (current) writeSchedule({ ...current, last: { at, ...outcome } });
  }
  // First, so that a crash cannot make it spend twice in a day.
  record({});
  try {
    const hub = new HubClient(target, settings.request_timeout_ms, { startsLocalHub: false });
    const { total = 0 } = await hub.call('listProposals', { limit: 1 });
    if (total >= MAX_WAITING) return record({ error: `It waits until fewer than ${MAX_WAITING} proposals are open.` });
    const bounds = { max_tokens: schedule.max_tokens, limit: LESSON_LIMITS.sessions };
    const plan = await hub.call('planLearning', { all: true, except_repos: pausedRepos(), ...bounds });
    const host = findHost(schedule.agent ?? '');
    if (!host && plan.model !== schedule.model)
      throw new MemhubError('conflict', 'The chat model has changed. Choose again: `memhub learn --schedule daily`.');
    if (plan.jobs.length === 0) return record({ tokens: 0, proposed: 0 });
    const { CALL_SECONDS, learn } = await import('./learn.ts');
    const asking = { host, model: schedule.model ?? undefined, env: await variables(), timeoutMs: CALL_SECONDS * 1000 };
    const { tokens, proposals, error } = await learn(plan, { hub, signal, ...asking });
    record({ tokens, proposed: proposals.length, error: error?.message });
  } catch (error) {
    record({ error: messageOf(error) });
  }
}
