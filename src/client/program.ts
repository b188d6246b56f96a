// Starting memhub from memhub.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { parse } from 'node:path';
import { join, resolve } from 'pathe';
import { isNewer, VERSION } from '../protocol/version.ts';
import { readState } from '../system/files.ts';
import { type Env, PATHS, stateFile } from './paths.ts';

/** A project's deno.json must not apply to memhub. */
export const DENO_FLAGS = ['run', '-A', '--quiet', '--no-config', '--no-lock'];
export const RUNNING_FILE = resolve(process.argv[1] ?? '');
export const INSTALLATION_FILE = stateFile('installation');

export const NETWORK_VARIABLES = [
  ...['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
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
  'USERPROFILE',
  'LOCALAPPDATA',
  'SystemRoot',
  'TEMP',
];

export interface Installation {
  version: string;
  previous?: string;
}

export function readInstallation(): Installation | undefined {
  return readState(INSTALLATION_FILE);
}

export function installedFile(version: string): string {
  return join(PATHS.versions, version, 'memhub.js');
}

/** A long-lived process, such as an MCP server, may be older than what is installed by now. */
function newestFile(): string {
  const version = readInstallation()?.version;
  const preferInstalled = version && (isNewer(version, VERSION) || !existsSync(RUNNING_FILE));
  return preferInstalled && existsSync(installedFile(version)) ? installedFile(version) : RUNNING_FILE;
}

export function pickVariables(env: Env, names: string[]): Env {
  return Object.fromEntries(names.filter((name) => env[name]).map((name) => [name, env[name]]));
}

export function spawnDetached(args: string[], env: Env, entry = newestFile()): ChildProcess {
  const child = spawn(process.execPath, [...(process.versions.deno ? DENO_FLAGS : []), entry, ...args], {
    env: { ...pickVariables(process.env, INHERITED), ...env, MEMHUB_HOME: PATHS.home },
    cwd: parse(process.execPath).root,
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  // A failed spawn also sets `exitCode`, which is what callers watch.
  child.on('error', () => {}).unref();
  return child;
}
