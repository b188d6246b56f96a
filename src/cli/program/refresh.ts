// After a change of version: updates agents' files, and restarts local hubs, a hub in Docker and the Runtime.
import { type Host, PARTS } from '../../agents/host.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { inspectHost } from '../../agents/inspect.ts';
import { chosenParts } from '../../agents/install-state.ts';
import { changeHosts, type HostOutcome } from '../../agents/install.ts';
import { ensureLocalHub, findLocalHub, stopLocalHub } from '../../client/local-hub.ts';
import { displayPath, type Env } from '../../client/paths.ts';
import { installedFile, activeProgram } from '../../client/program.ts';
import { describeError, type ErrorDetail, MemhubError } from '../../protocol/errors.ts';
import { isNewer, VERSION } from '../../protocol/version.ts';
import { replaceRuntime } from '../../runtime/control.ts';
import { requireDocker } from '../../self/docker/compose.ts';
import { backUpIfOutdated, isHubUp, startContainers } from '../../self/docker/containers.ts';
import { dockerHubVersion, hasDockerHub, writeDockerFiles } from '../../self/docker/files.ts';
import { runProgram } from '../../self/run-program.ts';
import { reindexingText } from '../../system/store-files.ts';
import { bold, indented, lines, MARKS } from '../style.ts';
import { outcomesText, pendingText } from '../text/hosts.ts';
import { takeHistoryOffer } from './history-offer.ts';
import { takeModelOffer } from './model-offer.ts';
import { knownStores } from './stores.ts';

interface Restart {
  status: 'restarted' | 'not_running' | 'failed';
  error?: ErrorDetail;
}

export interface Refresh {
  ok: boolean;
  agents: HostOutcome[];
  hub: Restart;
  /** Absent if there is no hub in Docker. */
  docker?: Restart;
  runtime: Restart;
  next_steps: string[];
  error?: ErrorDetail;
}

export async function refresh(named: Host[] | undefined, env: Env): Promise<Refresh> {
  const hosts = named ?? HOSTS;
  const agents = hosts.flatMap(refreshHost);
  const next_steps = hosts.flatMap((host) => inspectHost(host).pending_hooks ?? []).map(pendingText);
  const hub = await restart(async () => {
    let wasRunning = false;
    for (const store of knownStores(env)) {
      const running = await findLocalHub(store);
      if (running?.on_demand) {
        wasRunning = await stopLocalHub(store, running);
        const { reindexing } = await ensureLocalHub(store);
        if (reindexing) next_steps.push(`${reindexingText(reindexing)} \`memhub hub status\` shows its progress.`);
      } else if (running && running.version !== VERSION)
        next_steps.push(`\`memhub serve\` on ${displayPath(store)} runs ${running.version} until you restart it.`);
    }
    return wasRunning;
  });
  const docker = hasDockerHub() ? await restart(() => refreshDockerHub((step) => next_steps.push(step))) : undefined;
  const runtime = await restart(() => replaceRuntime(env));
  for (const offer of [await takeModelOffer(env), await takeHistoryOffer(env)]) if (offer) next_steps.push(offer);
  const error = [...agents, hub, docker, runtime].find((part) => part?.error)?.error;
  return { ok: !error, agents, hub, docker, runtime, next_steps, error };
}

/** Runs the refresh in the installed version, since only that version has its own templates. */
export async function refreshBy(version: string, named?: Host[]): Promise<Refresh> {
  const agents = named ? ['--agent', named.map((host) => host.id).join(',') || 'none'] : [];
  try {
    const result = await runProgram<Refresh>(installedFile(version), ['self', 'refresh', ...agents]);
    return result.agents || !result.error ? result : failedRefresh(result.error);
  } catch (error) {
    return failedRefresh(describeError(error));
  }
}

function failedRefresh({ code, message }: ErrorDetail): Refresh {
  const error = { code, message, hint: 'Run `memhub update` again, or go back with `memhub self rollback`.' };
  return {
    ok: false,
    agents: [],
    hub: { status: 'failed', error },
    runtime: { status: 'failed' },
    next_steps: [],
    error,
  };
}

function refreshHost(host: Host): HostOutcome[] {
  const { status, parts, problems } = inspectHost(host);
  const chosen = chosenParts(host);
  // Skip a host without memhub. If its file is unreadable, go by the record of what was installed.
  if (status === 'missing' && (problems.length === 0 || chosen.length === 0)) return [];
  // Never refresh allow rules: one that the user removed must not come back.
  const wanted = PARTS.filter(
    (part) => part !== 'permissions' && (chosen.includes(part) || (parts[part] ?? 'missing') !== 'missing'),
  );
  return changeHosts([host], { direction: 'install', parts: wanted, unattended: true });
}

async function restart(action: () => Promise<boolean>): Promise<Restart> {
  try {
    return { status: (await action()) ? 'restarted' : 'not_running' };
  } catch (error) {
    return { status: 'failed', error: describeError(error) };
  }
}

export function refreshText({ agents = [], hub, docker, runtime }: Partial<Refresh>): string | undefined {
  const restartText = (name: string, { status, error }: Restart): string | undefined => {
    if (error) return lines(`${MARKS.fail} ${bold(name)}: failed`, indented(lines(error.message, error.hint), '    '));
    return status === 'restarted' ? `${MARKS.ok} ${bold(name)}: restarted` : undefined;
  };
  const parts = [
    hub && restartText('Local hub', hub),
    docker && restartText('Hub in Docker', docker),
    runtime && restartText('Runtime', runtime),
  ];
  return lines(agents.length > 0 && outcomesText(agents), ...parts) || undefined;
}

/**
 * Updates the hub in Docker to the installed version, and returns whether it was running. A stopped hub stays stopped.
 */
async function refreshDockerHub(note: (step: string) => void): Promise<boolean> {
  const built = dockerHubVersion();
  // Never downgrade it: an older hub may refuse the database, and leave the whole team without a hub.
  if (built && isNewer(built, activeProgram().version)) {
    note(`The hub in Docker stays on ${built}. To downgrade it too, run: memhub setup --docker`);
    return false;
  }
  await requireDocker();
  const isUp = await isHubUp();
  if (isUp) await backUpIfOutdated().catch(explainBackup);
  writeDockerFiles().forEach(note);
  if (isUp) await startContainers();
  else note('The hub in Docker is not running. To start it, run: memhub setup --docker');
  return isUp;
}

function explainBackup(error: unknown): never {
  const { code, message } = describeError(error);
  const hint = 'To update it without a backup, run `memhub setup --docker`.';
  throw new MemhubError(code, `The hub could not be backed up, and stays as it is. ${message}`, hint);
}
