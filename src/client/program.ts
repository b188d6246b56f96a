// Finds the installed program, and starts it as a background process.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { parse } from 'node:path';
import { join, resolve } from 'pathe';
import { isNewer, VERSION } from '../protocol/version.ts';
import { readState } from '../system/files.ts';
import { LOW_MEMORY_FLAGS, LOW_MEMORY_VARIABLES } from '../system/low-memory.ts';
import { type Env, homePath, stateFile } from './paths.ts';

/** A project's deno.json must not apply to memhub. */
export const DENO_FLAGS = ['run', '-A', '--quiet', '--no-config', '--no-lock'];
export const RUNNING_FILE = resolve(process.argv[1] ?? '');
export const installationFile = (): string => stateFile('installation');

export const NETWORK_VARIABLES = [
  ...['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
  'NODE_EXTRA_CA_CERTS',
];

/** A background process outlives the agent that started it, and must not keep that agent's secrets or NODE_OPTIONS. */
const INHERITED = [
  'HOME',
  'PATH',
  'LANG',
  'TZ',
  'TMPDIR',
  'DENO_DIR',
  'NVM_DIR',
  'USERPROFILE',
  'LOCALAPPDATA',
  'SystemRoot',
  'TEMP',
];

/** Marks a hub or a Runtime, so that it is not killed with a task that happened to start it. */
export const DAEMON_VARIABLE = 'MEMHUB_RESIDENT';

export interface InstalledVersion {
  version: string;
  sha256: string;
}

/** How the program was installed. All fields are absent if `setup` or `install` did it. */
export interface Origin {
  /** `copy`: the user ran `self install` on a file of their own. */
  channel?: 'npm' | 'file' | 'copy';
  site?: string;
  /** The user chose this version, by name or by a rollback. */
  pinned?: boolean;
}

export interface Installation extends InstalledVersion, Origin {
  previous?: InstalledVersion;
}

export function readInstallation(): Installation | undefined {
  return readState(installationFile());
}

export function installedFile(version: string): string {
  return join(homePath('versions'), version, 'memhub.js');
}

/**
 * The program that new hubs and Runtimes should run. It may not be this process's own: a long-lived one, such as an MCP
 * server, may be older than the installed version or, after a rollback, newer.
 */
export function activeProgram(): { version: string; file: string } {
  const { version, pinned } = readInstallation() ?? {};
  const preferInstalled = version && (pinned || isNewer(version, VERSION) || !existsSync(RUNNING_FILE));
  return preferInstalled && existsSync(installedFile(version))
    ? { version, file: installedFile(version) }
    : { version: VERSION, file: RUNNING_FILE };
}

/** For `process.execPath`. */
export function argumentsToRun(file: string, args: string[], denoFlags: string[] = []): string[] {
  return [...(process.versions.deno ? [...DENO_FLAGS, ...denoFlags] : []), file, ...args];
}

type CommandLine = [command: string, args: string[]];

/** Runs memhub from a long-lived process, whose own Node an upgrade may have deleted since. */
export function commandToRun(
  args: string[],
  { file = activeProgram().file, denoFlags = [] as string[] } = {},
): CommandLine {
  const words = argumentsToRun(file, args, denoFlags);
  if (existsSync(process.execPath)) return [process.execPath, words];
  // The launcher knows where to look for another. Windows lets no running program be deleted.
  if (file === activeProgram().file && existsSync(homePath('launcher'))) return [homePath('launcher'), args];
  return [process.versions.deno ? 'deno' : 'node', words];
}

export function pickVariables(env: Env, names: string[]): Env {
  return Object.fromEntries(names.filter((name) => env[name]).map((name) => [name, env[name]]));
}

export function cleanEnvironment(): Env {
  return { ...pickVariables(process.env, INHERITED), MEMHUB_HOME: homePath('home') };
}

/** For work in the background: with little memory, and from the code cache if this process was started from it. */
export function leanCommandToRun(args: string[], entry = activeProgram().file): CommandLine {
  const starter = entry === RUNNING_FILE ? globalThis.memhubStarter : undefined;
  const [command, words] = commandToRun(args, { file: entry });
  const nodeWords = command === process.execPath ? [...LOW_MEMORY_FLAGS, ...(starter ? [starter] : [])] : [];
  return [command, [...nodeWords, ...words]];
}

export function spawnDetached(args: string[], env: Env, entry = activeProgram().file): ChildProcess {
  const child = spawn(...leanCommandToRun(args, entry), {
    env: { ...cleanEnvironment(), ...LOW_MEMORY_VARIABLES, ...env, [DAEMON_VARIABLE]: '1' },
    cwd: parse(process.execPath).root,
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  // A failed spawn also sets `exitCode`, which is what callers watch.
  child.on('error', () => {}).unref();
  return child;
}
