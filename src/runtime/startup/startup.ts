// Makes the Runtime start at login, with the options that the user last started it with.
import { homePath } from '../../client/paths.ts';
import { argumentsToRun } from '../../client/program.ts';
import { messageOf } from '../../protocol/errors.ts';
import { readSavedStart, serveArguments } from '../state.ts';
import { launchd } from './launchd.ts';
import type { LoginCommand, Service } from './service.ts';
import { systemd } from './systemd.ts';
import { windowsLogon } from './windows.ts';

const SERVICE: Service =
  process.platform === 'win32' ? windowsLogon : process.platform === 'darwin' ? launchd : systemd;

export interface Startup {
  enabled: boolean;
  service?: string;
  place?: string;
  /** Why it could not be enabled, or which variables it will lack. */
  note?: string;
}

export function startupStatus(): Startup {
  return SERVICE.isRegistered() ? { enabled: true, service: SERVICE.kind, place: SERVICE.place() } : { enabled: false };
}

/** What `enableStartup` would set up. */
export function plannedStartup(): Startup {
  const whyUnavailable = SERVICE.whyUnavailable?.();
  if (!whyUnavailable) return { enabled: true, service: SERVICE.kind, place: SERVICE.place() };
  return { enabled: false, note: `It will not start at login: ${whyUnavailable}. The first hook starts it instead.` };
}

/** Never throws, since memhub works without it. `installLauncher` is called only if the service is available. */
export async function enableStartup(installLauncher: () => Promise<unknown>): Promise<Startup> {
  try {
    const planned = plannedStartup();
    if (!planned.enabled) return SERVICE.isRegistered() ? startupStatus() : planned;
    await installLauncher();
    SERVICE.register(loginCommand());
    const names = readSavedStart().unsaved?.join(', ');
    const note = `At login it will lack ${names}: no secret goes into a service. \`memhub login\` and \`memhub config set\` save keys.`;
    return { ...planned, ...(names && { note }) };
  } catch (error) {
    return { enabled: false, note: `It will not start at login: ${messageOf(error)}` };
  }
}

/** Returns the place from which it was removed, if it was there. */
export function disableStartup(): string | undefined {
  if (!SERVICE.isRegistered()) return undefined;
  SERVICE.remove();
  return SERVICE.place();
}

function loginCommand(): LoginCommand {
  const saved = readSavedStart();
  const args = serveArguments(saved);
  return {
    argv: saved.entry ? [process.execPath, ...argumentsToRun(saved.entry, args)] : [homePath('launcher'), ...args],
    env: { ...saved.variables, MEMHUB_HOME: homePath('home') },
  };
}
