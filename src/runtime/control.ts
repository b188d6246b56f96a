// Starts, stops and queries the Runtime from another process.
import type { ChildProcess } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { join } from 'pathe';
import { killDaemon, launchDaemon, startDaemon, stopDaemon } from '../client/daemons.ts';
import { type Env, homePath } from '../client/paths.ts';
import { reservePauseFile } from '../client/pause.ts';
import { NETWORK_VARIABLES, pickVariables, spawnDetached } from '../client/program.ts';
import { MemhubError } from '../protocol/errors.ts';
import { writeState } from '../system/files.ts';
import { fileLog } from '../system/log.ts';
import { tryLock } from '../system/owner-lock.ts';
import { withShortPath } from '../system/sockets.ts';
import { writeSwitch } from '../system/switch-file.ts';
import { poll } from '../system/time.ts';
import { send } from '../system/transport.ts';
import {
  type NodeLinkState,
  optionsIn,
  readSavedStart,
  runtimeDaemon,
  type RuntimeDetails,
  type RuntimeOptions,
  type SavedStart,
  savedStartFile,
  serveArguments,
  targetFingerprint,
} from './state.ts';
import { collectTaskVariables } from './tasks/environment.ts';
import { runtimeVariables, SHELL_VARIABLES, splitSecrets } from './variables.ts';

const CONNECT_WAIT_MS = 10_000;
const SEND_VARIABLES_MS = 5000;
const FROZEN_AFTER_MS = 5000;
const RECOVERY_LOCK_MS = 200;

export interface RuntimeStatus {
  running: boolean;
  pid: number | null;
  version: string | null;
  node_key: string | null;
  gateway: NodeLinkState;
  /** The link to a team's hub, if this machine follows one. */
  team?: NodeLinkState;
  /** The host name of another machine that shares this home, if the Runtime runs there. */
  elsewhere?: string;
}

export async function runtimeStatus(): Promise<RuntimeStatus> {
  const state = await runtimeDaemon().find();
  if (!state) {
    const owner = await runtimeDaemon().findElsewhere({ waits: false });
    const absent = { running: false, pid: null, version: null, node_key: null, gateway: { connected: false } };
    return { ...absent, ...(owner && { elsewhere: owner.host }) };
  }
  const { pid, version, node_key, gateway, team } = state;
  return { running: true, pid, version, node_key, gateway, team };
}

/**
 * Starts the Runtime if it is not running, and waits until its first attempt to connect to the hub succeeds or fails.
 */
export async function startRuntime(options: RuntimeOptions, env: Env): Promise<RuntimeStatus> {
  checkEntry(options);
  if (!(await runtimeDaemon().find())) {
    writeState(savedStartFile(), { ...readSavedStart(), stopped: false });
    reservePauseFile();
    await startDaemon(runtimeDaemon(), () => launch(options, env), startError);
    const { plain: variables, secret: unsaved } = splitSecrets(runtimeVariables(env));
    writeState(savedStartFile(), {
      ...options,
      overrides: targetFingerprint(env),
      variables,
      unsaved,
    } satisfies SavedStart);
  }
  await sendTaskVariables(env);
  return waitForFirstAttempt();
}

/** Before a task: starts the Runtime unless the user stopped it, and sends it the variables that agents need. */
export async function wakeRuntime(env: Env): Promise<void> {
  if (readSavedStart().stopped) return;
  await startDaemon(runtimeDaemon(), () => launchWithSavedOptions(env), startError);
  await sendTaskVariables(env);
  await waitForFirstAttempt();
}

/** Starts the Runtime with its saved options and variables, for a login entry that cannot pass them (as on Windows). */
export async function resumeRuntime(): Promise<void> {
  const saved = readSavedStart();
  if (!saved.stopped)
    await startDaemon(runtimeDaemon(), () => launch(usableOptions(saved), saved.variables ?? {}), startError);
}

async function waitForFirstAttempt(): Promise<RuntimeStatus> {
  await poll(async () => {
    const { running, gateway } = await runtimeStatus();
    return !running || gateway.connected || gateway.error;
  }, CONNECT_WAIT_MS);
  return runtimeStatus();
}

async function sendTaskVariables(env: Env): Promise<void> {
  const [state, variables] = [await runtimeDaemon().find(), await collectTaskVariables(env)];
  // The request fails if the Runtime is shutting down, and then it does not need them.
  if (state)
    await postToRuntime(state, 'loan', AbortSignal.timeout(SEND_VARIABLES_MS), JSON.stringify(variables)).catch(
      () => {},
    );
}

function postToRuntime(
  { socket }: RuntimeDetails,
  action: string,
  signal: AbortSignal,
  body?: string,
): Promise<unknown> {
  const url = new URL(`http://localhost/${action}`);
  return withShortPath(socket, (socketPath) => send(url, { method: 'POST', socketPath, signal, body }));
}

export async function restartRuntime(options: RuntimeOptions, env: Env): Promise<RuntimeStatus> {
  checkEntry(options);
  await stopRuntime();
  return startRuntime(options, env);
}

/** The Runtime stays stopped until the user starts it. Returns whether it was running. */
export async function stopRuntime(): Promise<boolean> {
  if (!existsSync(homePath('home')) || (await runtimeDaemon().findElsewhere({ waits: true }))) return false;
  const [error] = attempt(() => writeSwitch(savedStartFile(), { ...readSavedStart(), stopped: true }));
  const wasRunning = await stopProcess();
  if (error) throw error;
  return wasRunning;
}

/** Launches the Runtime unless it is running or the user stopped it. Does not wait for it to be ready. */
export async function relaunchRuntimeIfDown(env: Env): Promise<void> {
  if (!readSavedStart().stopped) await launchDaemon(runtimeDaemon(), () => launchWithSavedOptions(env));
}

/** Restarts a running Runtime, so that it runs the current version. Returns whether one was running. */
export async function replaceRuntime(env: Env): Promise<boolean> {
  if (!(await stopProcess())) return false;
  await startDaemon(runtimeDaemon(), () => launchWithSavedOptions(env), startError);
  await sendTaskVariables(env);
  return true;
}

/** Whether a Runtime holds its lock but does not answer, as when it was suspended or is stuck. */
export async function isRuntimeFrozen(): Promise<boolean> {
  const state = await runtimeDaemon().find();
  if (!state) return false;
  const signal = AbortSignal.timeout(FROZEN_AFTER_MS);
  await postToRuntime(state, 'ping', signal).catch(() => {});
  return signal.aborted && runtimeDaemon().isAlive(state);
}

/** Replaces a frozen Runtime. One that was only slow is left alone, since it may be running tasks. */
export async function recoverRuntime(env: Env): Promise<void> {
  // Each hook that times out starts one of these.
  const lock = await poll(() => tryLock(join(homePath('run'), 'recovering')), RECOVERY_LOCK_MS);
  try {
    const state = await runtimeDaemon().find();
    if (!lock || !state || !(await isRuntimeFrozen()) || !(await runtimeDaemon().isAlive(state))) return;
    fileLog(homePath('runtimeLog'))(`replacing the Runtime (pid ${state.pid}), which does not answer`);
    await killDaemon(runtimeDaemon(), state);
    await relaunchRuntimeIfDown(env);
  } finally {
    lock?.release();
  }
}

function launchWithSavedOptions(env: Env): ChildProcess {
  const saved = readSavedStart();
  // If this command's MEMHUB_* variables select another hub, the Runtime must not inherit them.
  const ownEnv =
    saved.overrides === targetFingerprint(env) ? env : pickVariables(env, [...NETWORK_VARIABLES, ...SHELL_VARIABLES]);
  // Prefer the saved shell variables: a hook's agent may have a shorter PATH than the user's shell.
  return launch(usableOptions(saved), { ...ownEnv, ...pickVariables(saved.variables ?? {}, SHELL_VARIABLES) });
}

function usableOptions(saved: SavedStart): RuntimeOptions {
  return { ...optionsIn(saved), entry: saved.entry && existsSync(saved.entry) ? saved.entry : undefined };
}

function startError(problem: string): MemhubError {
  return new MemhubError(
    'runtime_worker_not_running',
    `The Runtime did not start: ${problem}.`,
    `See ${homePath('runtimeLog')}.`,
  );
}

async function stopProcess(): Promise<boolean> {
  const wasRunning = await stopDaemon(runtimeDaemon(), await runtimeDaemon().find(), (state, signal) =>
    postToRuntime(state, 'stop', signal),
  );
  rmSync(homePath('runtimePid'), { force: true });
  return wasRunning;
}

function checkEntry({ entry }: RuntimeOptions): void {
  if (!entry || existsSync(entry)) return;
  throw new MemhubError(
    'runtime_worker_missing',
    `The Runtime's entry file ${entry} does not exist.`,
    'Correct --entry, or leave it out.',
  );
}

function launch(options: RuntimeOptions, env: Env): ChildProcess {
  return spawnDetached(serveArguments(options), runtimeVariables(env), options.entry);
}
