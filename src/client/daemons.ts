// Starting and stopping the local hub and the Runtime from outside.
import type { ChildProcess } from 'node:child_process';
import { join } from 'pathe';
import { MemhubError } from '../protocol/errors.ts';
import { tryLock } from '../system/owner-lock.ts';
import type { Daemon, DaemonState } from '../system/daemon.ts';
import { poll } from '../system/time.ts';

const START_MS = 30_000;
const STOP_MS = 5000;
/** After a reboot, many hooks wait at once, and their looking slows the start. */
const BETWEEN_LOOKS_MS = 50;
const TURN_MS = 200;

/** Starts the process unless it runs, and waits until it is ready. Of many callers at once, one starts it. */
export async function startDaemon<Details>(
  daemon: Daemon<Details>,
  launch: () => ChildProcess,
  failure: (problem: string) => MemhubError,
  patience = { waits: true },
): Promise<DaemonState<Details>> {
  async function launchAndWait(): Promise<DaemonState<Details> | undefined> {
    daemon.takeFailure();
    const child = launch();
    daemon.noteLaunch(child.pid);
    await poll(async () => child.exitCode !== null || child.signalCode !== null || daemon.find(), START_MS, 10);
    const state = await daemon.find();
    if (state) return state;
    const reported = daemon.takeFailure();
    if (reported) throw MemhubError.from(reported);
    const ending = child.exitCode ?? child.signalCode;
    if (ending === null) return undefined;
    daemon.requireWritable();
    throw failure(`it ended at once (${ending})`);
  }

  const findOrLaunch = async (): Promise<DaemonState<Details> | undefined> => {
    const running = await daemon.find();
    if (running || daemon.isLaunching()) return running;
    await daemon.refuseIfElsewhere(patience);
    return inTurn(daemon, async () => {
      await daemon.refuseIfElsewhere(patience);
      return (await daemon.find()) ?? (daemon.isLaunching() ? undefined : launchAndWait());
    });
  };
  const state = await poll(findOrLaunch, START_MS, BETWEEN_LOOKS_MS);
  if (!state) throw failure(`it was not ready after ${START_MS / 1000} s`);
  return state;
}

/** Launches the process unless it runs or is about to. Does not wait for it to be ready. */
export async function launchDaemon(daemon: Daemon<unknown>, launch: () => ChildProcess): Promise<void> {
  const isNeedless = async (): Promise<boolean> =>
    daemon.isLaunching() || Boolean((await daemon.find()) ?? (await daemon.findElsewhere({ waits: false })));
  const launchIfNeeded = async (): Promise<true> => {
    if (!(await isNeedless())) daemon.noteLaunch(launch().pid);
    return true;
  };
  await poll(async () => (await isNeedless()) || inTurn(daemon, launchIfNeeded), TURN_MS, BETWEEN_LOOKS_MS);
}

/** Undefined if another caller has the turn. */
async function inTurn<Value>(daemon: Daemon<unknown>, work: () => Promise<Value>): Promise<Value | undefined> {
  const turn = await tryLock(join(daemon.folder, 'starting'));
  return turn && work().finally(() => turn.release());
}

/** Asks the process to stop, and kills it if it will not. Returns whether it was running. */
export async function stopDaemon<Details>(
  daemon: Daemon<Details>,
  state: DaemonState<Details> | undefined,
  ask: (state: DaemonState<Details>, signal: AbortSignal) => Promise<unknown>,
): Promise<boolean> {
  if (state) {
    await ask(state, AbortSignal.timeout(2000)).catch(() => {});
    if (!(await waitForExit(daemon, state))) await killDaemon(daemon, state);
  }
  await daemon.forgetCrash();
  return state !== undefined;
}

/** Call it only while the process still holds its lock, which shows that its pid has not been reused. */
export async function killDaemon<Details>(daemon: Daemon<Details>, state: DaemonState<Details>): Promise<void> {
  if (!daemon.canSignal(state)) {
    const message = `The ${daemon.name} does not stop, and runs in another container, as pid ${state.pid}.`;
    throw new MemhubError('store_in_use', message, 'End it there.');
  }
  process.kill(state.pid, 'SIGKILL');
  await waitForExit(daemon, state);
}

function waitForExit<Details>(daemon: Daemon<Details>, state: DaemonState<Details>): Promise<unknown> {
  return poll(async () => !(await daemon.isAlive(state)), STOP_MS);
}
