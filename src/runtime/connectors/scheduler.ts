// Starts the syncs that are due. Each runs in a process of its own, so that no transcript is ever read while a hook waits.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { findLocalHub } from '../../client/local-hub.ts';
import { leanCommandToRun } from '../../client/program.ts';
import { loadSettings } from '../../client/settings.ts';
import { identityOf } from '../../client/target.ts';
import { isPausedOrDisabled } from '../../client/workspace.ts';
import { describeError, type ErrorDetail, MemhubError, messageOf } from '../../protocol/errors.ts';
import { parseJson } from '../../system/json.ts';
import type { Log } from '../../system/log.ts';
import { lowerPriority } from '../../system/priority.ts';
import { currentTarget } from '../node-link.ts';
import { type Counts, countsText } from './connector.ts';
import { CONNECTOR_NAMES, loadConnector } from './index.ts';
import { dueAt, isEnabledFor, readConnectorState, recordAttempt } from './state.ts';
import type { TurnEnds } from './turn-ends.ts';

/** Also the delay before the first sync, which keeps the Runtime's start fast. */
const POLL_MS = 5000;
const EMPTY_RECHECK_MS = 5 * 60_000;
/** After a sync, a turn's end waits this many times as long as that took, so busy agents cause no constant syncing. */
const REST_FACTOR = 5;
const MAX_REST_MS = 60_000;

export function scheduleConnectors(log: Log, stopping: AbortSignal, turnEnds: TurnEnds): void {
  // In parallel, so that a slow source does not delay the others.
  for (const name of CONNECTOR_NAMES)
    void keepSyncing(name, (message) => log(`${name}: ${message}`), stopping, turnEnds);
}

async function keepSyncing(name: string, log: Log, stopping: AbortSignal, turnEnds: TurnEnds): Promise<void> {
  let pauseMs = await intervalMs().catch(() => POLL_MS);
  let lastProblem: string | undefined;
  let [skipUntil, restsUntil, turnsSeen] = [0, 0, 0];
  for (;;) {
    await turnEnds.sleep(Math.min(POLL_MS, pauseMs));
    if (stopping.aborted) return;
    try {
      if (!isEnabledFor(readConnectorState(name), currentTarget())) continue;
      pauseMs = await intervalMs();
      const startedAt = performance.now();
      const hasNews = turnEnds.count > turnsSeen && startedAt >= restsUntil && (await loadConnector(name)).followsTurns;
      if ((!hasNews && startedAt < skipUntil) || !(await isDue(name, pauseMs, hasNews))) continue;
      turnsSeen = turnEnds.count;
      if ((await loadConnector(name)).isEmpty?.()) skipUntil = startedAt + Math.min(pauseMs, EMPTY_RECHECK_MS);
      else await syncInChild(name, log, stopping);
      restsUntil = performance.now() + Math.min(MAX_REST_MS, (performance.now() - startedAt) * REST_FACTOR);
      lastProblem = undefined;
    } catch (error) {
      if (messageOf(error) !== lastProblem) log((lastProblem = messageOf(error)));
    }
  }
}

async function intervalMs(): Promise<number> {
  return (await loadSettings(process.env)).settings.connector_minutes * 60_000;
}

async function isDue(name: string, everyMs: number, hasNews = false): Promise<boolean> {
  const [target, state] = [currentTarget(), readConnectorState(name)];
  const isUrgent = hasNews && !state.last?.failures;
  if (!isUrgent && dueAt(state, identityOf(target), everyMs) > Date.now()) return false;
  if (isPausedOrDisabled({ ...(await loadSettings(process.env)), place: {} })) return false;
  // Skip the sync if the user stopped the local hub, rather than count a failure and back off.
  return target.kind === 'remote' || (await findLocalHub(target.store)) !== undefined;
}

async function syncInChild(name: string, log: Log, stopping: AbortSignal): Promise<void> {
  const hub = identityOf(currentTarget());
  try {
    const report = await runChild(name, stopping);
    const hasChanges = report.created + report.updated > 0;
    if (hasChanges) log(countsText(report));
    if (report.error && report.error.code !== 'cancelled') log(report.error.message);
  } catch (error) {
    if (stopping.aborted) return;
    // The child died before it could record its attempt.
    await recordAttempt(name, { hub, finished: false, error: describeError(error) });
    throw error;
  }
}

type ChildReport = Counts & { error?: ErrorDetail };

async function runChild(name: string, stopping: AbortSignal): Promise<ChildReport> {
  const [command, args] = leanCommandToRun(['connector', 'scheduled', name, '--json']);
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true });
  lowerPriority(child);
  // The child stops when its stdin closes, which also happens if the Runtime is killed.
  const stop = (): void => void child.stdin.destroy();
  stopping.addEventListener('abort', stop);
  try {
    const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    const report = parseJson(output) as Partial<ChildReport> | undefined;
    if (report?.created !== undefined) return report as ChildReport;
    if (report?.error) throw MemhubError.from(report.error);
    throw new MemhubError(
      'internal',
      `The sync ended with ${signal ?? code}.`,
      `Run \`memhub connector sync ${name}\`.`,
    );
  } finally {
    stopping.removeEventListener('abort', stop);
  }
}
