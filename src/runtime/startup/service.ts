import { ownFile } from '../../agents/edits/edit.ts';
import { applyChange, planInstall, planRemoval } from '../../agents/edits/planner.ts';
import { type Env, homePath, resolveUserPath } from '../../client/paths.ts';
import { fingerprint } from '../../system/hash.ts';

export interface LoginCommand {
  /** Runs the Runtime in the foreground. */
  argv: string[];
  /** Never holds a secret. */
  env: Env;
}

/**
 * An operating system's way to start a program at login. Registering or removing it does not affect a running Runtime.
 */
export interface Service {
  /** For display, as in "starts at login, by a LaunchAgent". */
  kind: string;
  /** A file, or a place in the registry. */
  place(): string;
  /** Why it cannot be used here. */
  whyUnavailable?(): string | undefined;
  isRegistered(): boolean;
  register(command: LoginCommand): void;
  remove(): void;
}

/** Each MEMHUB_HOME has its own Runtime, and so its own service name. */
export const serviceName = (): string =>
  homePath('home') === resolveUserPath('~/.memhub') ? 'memhub' : `memhub-${fingerprint(homePath('home'))}`;

export function writeServiceFile(file: string, text: string): void {
  applyChange(planInstall(file, [ownFile(file, text)]));
}

export function removeServiceFile(file: string): void {
  applyChange(planRemoval(file, [ownFile(file, '')]));
}
