import { errnoOf, MemhubError } from '../protocol/errors.ts';
import { PROCESS_ROUTES } from '../protocol/hub-process.ts';
import { isNewer } from '../protocol/version.ts';
import type { DaemonState } from '../system/daemon.ts';
import { hubLogFile, hubOf, type LocalHubDetails } from '../system/store-files.ts';
import { NETWORK_VARIABLES, pickVariables, activeProgram, spawnDetached } from './program.ts';
import { startDaemon, stopDaemon } from './daemons.ts';
import { DATABASE_VARIABLE, settingVariables } from './settings.ts';
import { send } from '../system/transport.ts';

export type LocalHub = DaemonState<LocalHubDetails>;

const attempts = new Map<string, Promise<LocalHub>>();

export function findLocalHub(store: string): Promise<LocalHub | undefined> {
  return hubOf(store).find();
}

/**
 * The store's hub, started if need be, and replaced if it is older than the active program. A hook does not wait to
 * learn whether an owner on another machine is still alive.
 */
export function ensureLocalHub(store: string, patience = { waits: true }): Promise<LocalHub> {
  // Calls within one process share an attempt, and do not contend for the lock with each other.
  const key = `${patience.waits} ${store}`;
  const attempt = attempts.get(key) ?? findOrStart(store, patience).finally(() => attempts.delete(key));
  attempts.set(key, attempt);
  return attempt;
}

async function findOrStart(store: string, patience: { waits: boolean }): Promise<LocalHub> {
  const running = await findLocalHub(store);
  if (running && !(running.on_demand && isNewer(activeProgram().version, running.version))) return running;
  if (running) await stopLocalHub(store, running);
  return startDaemon(
    hubOf(store),
    () =>
      spawnDetached(['serve', '--store', store, '--on-demand'], {
        ...pickVariables(process.env, [...NETWORK_VARIABLES, DATABASE_VARIABLE]),
        ...settingVariables(process.env),
      }),
    (problem) =>
      new MemhubError(
        'server_unreachable',
        `The local hub did not start: ${problem}.`,
        `See ${hubLogFile(store)}, or run \`memhub serve\`.`,
      ),
    patience,
  );
}

export async function stopLocalHub(store: string, running?: LocalHub): Promise<boolean> {
  return stopDaemon(hubOf(store), running ?? (await findLocalHub(store)), ({ url, key }, signal) =>
    send(new URL(PROCESS_ROUTES.stopHub.path, url), {
      method: 'POST',
      headers: { authorization: `Bearer ${key}` },
      signal,
    }),
  );
}

/** Codex runs shell commands where no socket can be opened; hooks and MCP servers run outside that sandbox. */
export function sandboxErrorFor(error?: unknown): MemhubError | undefined {
  const isSocketRefused =
    errnoOf(error) === 'EPERM' && /^(connect|listen|bind)$/.test((error as NodeJS.ErrnoException).syscall ?? '');
  if (!isSocketRefused && !process.env.CODEX_SANDBOX_NETWORK_DISABLED) return undefined;
  const hint = "Use memhub's MCP tools (memorize, search, get, handoff), which run outside it.";
  return new MemhubError('sandboxed', "The agent's sandbox blocks the connection to the hub.", hint);
}
