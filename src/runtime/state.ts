// What the Runtime and those who start it both know.
import { join } from 'pathe';
import { type Env, homePath, stateFile } from '../client/paths.ts';
import { TARGET_VARIABLES, withoutGatewayKey } from '../client/target.ts';
import { Daemon } from '../system/daemon.ts';
import { readState } from '../system/files.ts';
import { fingerprint } from '../system/hash.ts';

export interface RuntimeOptions {
  /** Another program file to run as the Runtime. */
  entry?: string;
  nodeKey?: string;
  gateway?: string;
  skipConnectors?: boolean;
}

export interface NodeLinkState {
  connected: boolean;
  url?: string;
  session_id?: string;
  error?: string;
}

export interface RuntimeDetails {
  socket: string;
  node_key: string;
  gateway: NodeLinkState;
}

/** How the Runtime was last started by hand, or that the user stopped it. */
export interface SavedStart extends RuntimeOptions {
  stopped?: boolean;
  /** The `overridesOf` its environment. */
  overrides?: string;
  /** Its variables, and the names of those that are too secret to be kept here. */
  variables?: Env;
  unsaved?: string[];
}

export const runtimeDaemon = (): Daemon<RuntimeDetails> => new Daemon<RuntimeDetails>(homePath('run'), 'runtime');
export const savedStartFile = (): string => stateFile('runtime');

// The launcher and the relay script know these by name.
export const hookSocketFile = (): string => join(homePath('run'), 'hook.sock');
export const hookTimeoutFile = (): string => join(homePath('run'), 'hook-timeout');

/** Equal for two environments that choose the same hub and key. */
export function overridesOf(env: Env): string {
  return fingerprint(TARGET_VARIABLES.map((name) => withoutGatewayKey(env)[name] ?? '').join('\n'));
}

export function readSavedStart(): SavedStart {
  return readState(savedStartFile()) ?? {};
}

export function optionsIn({ entry, nodeKey, gateway, skipConnectors }: SavedStart): RuntimeOptions {
  return { entry, nodeKey, gateway, skipConnectors };
}

export function serveArguments({ nodeKey, gateway, skipConnectors }: RuntimeOptions): string[] {
  const flags = [
    nodeKey && `--node-key=${nodeKey}`,
    gateway && `--gateway=${gateway}`,
    skipConnectors && '--skip-connectors',
  ];
  return ['runtime', 'serve', ...flags.filter((flag) => typeof flag === 'string')];
}
