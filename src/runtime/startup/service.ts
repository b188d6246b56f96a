import { ownFile } from '../../agents/edits/edit.ts';
import { applyChange, planInstall, planRemoval } from '../../agents/edits/planner.ts';
import { type Env, homePath, resolveUserPath } from '../../client/paths.ts';
import { fingerprint } from '../../system/hash.ts';

export interface LoginCommand {
  /** Is the Runtime, in the foreground. */
  argv: string[];
  /** It holds no secret. */
  env: Env;
}

/** A system's way of starting a program at login. None starts or stops the Runtime now. */
export interface Service {
  /** As in "starts at login, by …". */
  kind: string;
  /** A file, or a place in the registry. */
  place(): string;
  /** Why it cannot be used here. */
  obstacle?(): string | undefined;
  isRegistered(): boolean;
  register(command: LoginCommand): void;
  remove(): void;
}

/** Each MEMHUB_HOME has a Runtime of its own. */
export const serviceName = (): string =>
  homePath('home') === resolveUserPath('~/.memhub') ? 'memhub' : `memhub-${fingerprint(homePath('home'))}`;

export function writeServiceFile(file: string, text: string): void {
  applyChange(planInstall(file, [ownFile(file, text)]));
}

export function removeServiceFile(file: string): void {
  applyChange(planRemoval(file, [ownFile(file, '')]));
}
