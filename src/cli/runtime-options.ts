import type { ParsedArgs } from 'citty';
import { displayPath, type Env, resolveUserPath } from '../client/paths.ts';
import type { RuntimeStatus } from '../runtime/control.ts';
import { disableStartup, enableStartup, type Startup } from '../runtime/startup/startup.ts';
import type { RuntimeOptions } from '../runtime/state.ts';
import { installSelf } from '../self/install.ts';
import type { RUNTIME_OPTIONS } from './options.ts';
import { usageError } from './parse.ts';
import type { Session } from './session.ts';

export type RuntimeReport = RuntimeStatus & { startup?: Startup };

/** Returns only the options that were given on the command line. */
export function runtimeOptionsFrom(
  args: Pick<ParsedArgs<typeof RUNTIME_OPTIONS>, 'entry' | 'gateway' | 'node-key' | 'skip-connectors'>,
): RuntimeOptions {
  const { entry, gateway, 'node-key': nodeKey, 'skip-connectors': skipConnectors } = args;
  if (gateway && !/^(ws|http)s?:$/.test(URL.parse(gateway)?.protocol ?? '')) {
    throw usageError(`"${gateway}" is not a gateway's address.`, 'Write it like wss://memhub.example.com.');
  }
  return {
    ...(entry && { entry: resolveUserPath(entry) }),
    ...(gateway && { gateway }),
    ...(nodeKey && { nodeKey }),
    ...(skipConnectors && { skipConnectors }),
  };
}

/** Flags reach the Runtime as variables, which keeps the key out of its command line. */
export function runtimeEnvOf({ env, flags: { baseUrl, apiKey, store } }: Session['caller']): Env {
  return {
    ...env,
    ...(baseUrl && { MEMHUB_BASE_URL: baseUrl }),
    ...(apiKey && { MEMHUB_API_KEY: apiKey }),
    ...(store && { MEMHUB_STORE: resolveUserPath(store), MEMHUB_BASE_URL: undefined }),
  };
}

export function runtimeText({ running, pid, gateway, team, elsewhere }: RuntimeStatus): string {
  if (elsewhere) return `running on ${elsewhere}, which shares this home, and only that machine can stop it`;
  if (!running) return 'not running';
  return `running (pid ${pid}); gateway ${linkText(gateway)}${team ? `; team's hub ${linkText(team)}` : ''}`;
}

function linkText({ connected, error = 'still trying' }: RuntimeStatus['gateway']): string {
  return connected ? 'connected' : `not connected: ${error}`;
}

/** Turns start at login on or off. Call it after starting the Runtime, since the login entry copies its options. */
export async function chooseStartup(isWanted: boolean): Promise<Startup> {
  if (isWanted) return enableStartup(installSelf);
  disableStartup();
  return { enabled: false };
}

export function startupText({ enabled, service, place = '', note }: Startup): string {
  if (!enabled) return note ?? 'It does not start at login.';
  return [`It starts at login, by ${service}: ${displayPath(place)}`, note].filter(Boolean).join('\n');
}
