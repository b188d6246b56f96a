// State that the Runtime shares with the commands that start it.
import { join } from 'pathe';
import { type Env, homePath, stateFile } from '../client/paths.ts';
import { TARGET_VARIABLES, withoutProxyKey } from '../client/target.ts';
import { Daemon } from '../system/daemon.ts';
import { fingerprint } from '../system/hash.ts';
import { readSwitch } from '../system/switch-file.ts';

export interface RuntimeOptions {
  /** Another program file to run as the Runtime. */
  entry?: string;
  nodeKey?: string;
  /** The node link's address, if it is not the hub's. */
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
  /** The node link, under the name that it has in JSON output. */
  gateway: NodeLinkState;
  /** The link to a team's hub, if this machine follows one. */
  team?: NodeLinkState;
}

/** How the user last started the Runtime, so that it can be restarted the same way, or that the user stopped it. */
export interface SavedStart extends RuntimeOptions {
  stopped?: boolean;
  /** The `targetFingerprint` of its environment. */
  overrides?: string;
  /** Its variables. Secret ones are not saved, and `unsaved` has only their names. */
  variables?: Env;
  unsaved?: string[];
}

export const runtimeDaemon = (): Daemon<RuntimeDetails> => new Daemon<RuntimeDetails>(homePath('run'), 'runtime');
export const savedStartFile = (): string => stateFile('runtime');

// The launcher and the relay script have these names hard-coded.
export const hookSocketFile = (): string => join(homePath('run'), 'hook.sock');
export const hookTimeoutFile = (): string => join(homePath('run'), 'hook-timeout');

/** Equal for two environments that choose the same hub and key. */
export function targetFingerprint(env: Env): string {
  return fingerprint(TARGET_VARIABLES.map((name) => withoutProxyKey(env)[name] ?? '').join('\n'));
}

export function readSavedStart(): SavedStart {
  return readSwitch<SavedStart>(savedStartFile(), { stopped: true }) ?? {};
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
