// Has the checkouts that hooks come from checked, one at a time. Each check is a process of its own, at low priority, so
// no hook waits for git. Without hooks, nothing runs.
import { execFile } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { promisify } from 'node:util';
import { attempt } from 'es-toolkit';
import type { CheckResult } from '../client/checkout/check.ts';
import { HubClient } from '../client/hub-client.ts';
import { leanCommandToRun } from '../client/program.ts';
import { type Caller, isPausedOrDisabled, openWorkspace, type Workspace } from '../client/workspace.ts';
import { messageOf } from '../protocol/errors.ts';
import type { HookEvent } from '../protocol/hook-events.ts';
import { counted } from '../protocol/text.ts';
import { parseJson } from '../system/json.ts';
import type { Log } from '../system/log.ts';

/** The moments at which a person or an agent may have changed the checkout. */
const OCCASIONS: HookEvent['type'][] = ['session_start', 'prompt', 'stop'];
const SETTLE_MS = 500;
/** A checkout rests for this many times as long as its check took, so a huge one is checked seldom. */
const REST_FACTOR = 10;
const MAX_CHECK_MS = 120_000;
const MAX_CHECKOUTS = 200;

interface Checkout {
  workspace: Workspace;
  isWaiting: boolean;
  restsUntil: number;
  stamp?: string;
  problem?: string;
}

export class CheckoutChecks {
  private readonly checkouts = new Map<string, Checkout>();
  private queue = Promise.resolve();

  constructor(
    private readonly log: Log,
    private readonly stopping: AbortSignal,
  ) {}

  readonly notice = ({ type }: HookEvent, workspace: Workspace): void => {
    const folder = workspace.root ?? workspace.cwd;
    const known = this.checkouts.get(folder);
    if (!OCCASIONS.includes(type) && known && known.workspace.place.branch === workspace.place.branch) return;
    if (!known && this.checkouts.size >= MAX_CHECKOUTS) this.checkouts.clear();
    const checkout = Object.assign(known ?? { isWaiting: false, restsUntil: 0 }, { workspace });
    this.checkouts.set(folder, checkout);
    if (checkout.isWaiting) return;
    checkout.isWaiting = true;
    const enqueue = (): void => void (this.queue = this.queue.then(() => this.check(folder, checkout)));
    setTimeout(enqueue, Math.max(SETTLE_MS, checkout.restsUntil - performance.now())).unref();
  };

  private async check(folder: string, checkout: Checkout): Promise<void> {
    checkout.isWaiting = false;
    const startedAt = performance.now();
    try {
      if (!(await hasMemories(checkout.workspace))) return;
      const args = ['runtime', 'check', folder, `--unless=${checkout.stamp ?? 'new'}`, '--json'];
      const options = { signal: this.stopping, timeout: MAX_CHECK_MS, windowsHide: true };
      const { stdout } = await promisify(execFile)(...leanCommandToRun(args), options);
      const { stamp, followed } = JSON.parse(stdout) as CheckResult;
      Object.assign(checkout, { stamp, problem: undefined });
      if (followed > 0) this.log(`check of ${folder}: ${counted(followed, 'document')} updated`);
    } catch (error) {
      const reply = parseJson((error as { stdout?: string }).stdout ?? '') as { error?: Error } | undefined;
      const problem = reply?.error?.message ?? messageOf(error);
      if (problem !== checkout.problem && !this.stopping.aborted) this.log(`check of ${folder}: ${problem}`);
      checkout.problem = problem;
    } finally {
      checkout.restsUntil = performance.now() + (performance.now() - startedAt) * REST_FACTOR;
    }
  }
}

/** In the check's own process. */
export async function checkInBackground(caller: Caller, unless?: string): Promise<CheckResult> {
  attempt(() => setPriority(constants.priority.PRIORITY_LOW));
  const workspace = await openWorkspace(caller);
  if (isPausedOrDisabled(workspace)) return { followed: 0 };
  const { checkCheckout } = await import('../client/checkout/check.ts');
  return checkCheckout({ ...workspace, hub: runningHubOf(workspace) }, unless);
}

async function hasMemories(workspace: Workspace): Promise<boolean> {
  const { repo } = workspace.place;
  if (!repo || isPausedOrDisabled(workspace)) return false;
  return (await runningHubOf(workspace).call('summariseReferences', { ...workspace.place, repo })).memories > 0;
}

function runningHubOf({ hub, settings }: Workspace): HubClient {
  return new HubClient(hub.target, settings.request_timeout_ms, { startsLocalHub: false });
}
