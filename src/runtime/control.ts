import type { ChildProcess } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { startDaemon, stopDaemon } from '../client/daemons.ts';
import { type Env, homePath } from '../client/paths.ts';
import { NETWORK_VARIABLES, pickVariables, spawnDetached } from '../client/program.ts';
import { MemhubError } from '../protocol/errors.ts';
import { writeState } from '../system/files.ts';
import { withShortPath } from '../system/sockets.ts';
import { poll } from '../system/time.ts';
import { send } from '../system/transport.ts';
import {
  type NodeLinkState,
  optionsIn,
  overridesOf,
  readSavedStart,
  runtimeDaemon,
  type RuntimeDetails,
  type RuntimeOptions,
  type SavedStart,
  savedStartFile,
  serveArguments,
} from './state.ts';
import { variablesToLend } from './tasks/environment.ts';
import { runtimeVariables, SHELL_VARIABLES, splitSecrets } from './variables.ts';

const GATEWAY_WAIT_MS = 10_000;
const LOAN_MS = 5000;

export interface RuntimeStatus {
  running: boolean;
  pid: number | null;
  version: string | null;
  node_key: string | null;
  gateway: NodeLinkState;
}

export async function runtimeStatus(): Promise<RuntimeStatus> {
  const state = await runtimeDaemon().find();
  if (!state) return { running: false, pid: null, version: null, node_key: null, gateway: { connected: false } };
  return { running: true, pid: state.pid, version: state.version, node_key: state.node_key, gateway: state.gateway };
}

/** Starts the Runtime unless it runs, and waits until its first attempt at the gateway has ended either way. */
export async function startRuntime(options: RuntimeOptions, env: Env): Promise<RuntimeStatus> {
  checkEntry(options);
  if (!(await runtimeDaemon().find())) {
    writeState(savedStartFile(), { ...readSavedStart(), stopped: false });
    await startDaemon(runtimeDaemon(), () => launch(options, env), failureToStart);
    const { plain: variables, secret: unsaved } = splitSecrets(runtimeVariables(env));
    writeState(savedStartFile(), { ...options, overrides: overridesOf(env), variables, unsaved } satisfies SavedStart);
  }
  await lendVariables(env);
  return afterFirstAttempt();
}

/** For tasks: brings back a Runtime that the user did not stop, and gives it what agents need of this environment. */
export async function wakeRuntime(env: Env): Promise<void> {
  if (readSavedStart().stopped) return;
  await startDaemon(runtimeDaemon(), () => launchAsBefore(env), failureToStart);
  await lendVariables(env);
  await afterFirstAttempt();
}

/** At login, where the system gives it neither options nor variables. */
export async function resumeRuntime(): Promise<void> {
  const wish = readSavedStart();
  if (!wish.stopped)
    await startDaemon(runtimeDaemon(), () => launch(usableOptions(wish), wish.variables ?? {}), failureToStart);
}

async function afterFirstAttempt(): Promise<RuntimeStatus> {
  await poll(async () => {
    const { running, gateway } = await runtimeStatus();
    return !running || gateway.connected || gateway.error;
  }, GATEWAY_WAIT_MS);
  return runtimeStatus();
}

async function lendVariables(env: Env): Promise<void> {
  const [state, variables] = [await runtimeDaemon().find(), await variablesToLend(env)];
  // A Runtime that is on its way out has no use for them.
  if (state) await tell(state, 'loan', AbortSignal.timeout(LOAN_MS), JSON.stringify(variables)).catch(() => {});
}

function tell({ socket }: RuntimeDetails, action: string, signal: AbortSignal, body?: string): Promise<unknown> {
  const url = new URL(`http://localhost/${action}`);
  return withShortPath(socket, (socketPath) => send(url, { method: 'POST', socketPath, signal, body }));
}

export async function restartRuntime(options: RuntimeOptions, env: Env): Promise<RuntimeStatus> {
  checkEntry(options);
  await stopRuntime();
  return startRuntime(options, env);
}

/** It stays stopped until it is started by hand. Returns whether it was running. */
export async function stopRuntime(): Promise<boolean> {
  if (!existsSync(homePath('home'))) return false;
  writeState(savedStartFile(), { ...readSavedStart(), stopped: true });
  return endProcess();
}

/** Brings back a Runtime that the user did not stop, without waiting for it. */
export async function reviveRuntime(env: Env): Promise<void> {
  if (!readSavedStart().stopped && !(await runtimeDaemon().find())) launchAsBefore(env);
}

/** Swaps a running Runtime for one of the program in charge. Returns whether one was running. */
export async function replaceRuntime(env: Env): Promise<boolean> {
  if (!(await endProcess())) return false;
  await startDaemon(runtimeDaemon(), () => launchAsBefore(env), failureToStart);
  await lendVariables(env);
  return true;
}

function launchAsBefore(env: Env): ChildProcess {
  const wish = readSavedStart();
  // Variables that were set for one command must not tie the Runtime to their hub.
  const ownEnv =
    wish.overrides === overridesOf(env) ? env : pickVariables(env, [...NETWORK_VARIABLES, ...SHELL_VARIABLES]);
  // A hook's agent may have a barer PATH than the user's shell.
  return launch(usableOptions(wish), { ...ownEnv, ...pickVariables(wish.variables ?? {}, SHELL_VARIABLES) });
}

function usableOptions(wish: SavedStart): RuntimeOptions {
  return { ...optionsIn(wish), entry: wish.entry && existsSync(wish.entry) ? wish.entry : undefined };
}

function failureToStart(problem: string): MemhubError {
  return new MemhubError(
    'runtime_worker_not_running',
    `The Runtime did not start: ${problem}.`,
    `See ${homePath('runtimeLog')}.`,
  );
}

async function endProcess(): Promise<boolean> {
  const wasRunning = await stopDaemon(runtimeDaemon(), await runtimeDaemon().find(), (state, signal) =>
    tell(state, 'stop', signal),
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
