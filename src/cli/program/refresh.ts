// Brings what is around the program up to its version: agents' files, local hubs, a hub in Docker and the Runtime.
import { chosenParts } from '../../agents/install-state.ts';
import { type Host, PARTS } from '../../agents/host.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { inspectHost } from '../../agents/inspect.ts';
import { changeHosts, type HostOutcome } from '../../agents/install.ts';
import { ensureLocalHub, findLocalHub, stopLocalHub } from '../../client/local-hub.ts';
import { displayPath, type Env } from '../../client/paths.ts';
import { installedFile } from '../../client/program.ts';
import { describeError, type ErrorDetail } from '../../protocol/errors.ts';
import { VERSION } from '../../protocol/version.ts';
import { replaceRuntime } from '../../runtime/control.ts';
import { hasDockerHub } from '../../self/docker/files.ts';
import { runProgram } from '../../self/run-program.ts';
import { outcomesText } from '../text/hosts.ts';
import { bold, indented, lines, MARKS } from '../style.ts';
import { refreshDockerHub } from './docker-refresh.ts';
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
  const agents = (named ?? HOSTS).flatMap(refreshHost);
  const next_steps: string[] = [];
  const hub = await restart(async () => {
    let wasRunning = false;
    for (const store of knownStores(env)) {
      const running = await findLocalHub(store);
      if (running?.on_demand) {
        wasRunning = await stopLocalHub(store, running);
        await ensureLocalHub(store);
      } else if (running && running.version !== VERSION)
        next_steps.push(`\`memhub serve\` on ${displayPath(store)} runs ${running.version} until you restart it.`);
    }
    return wasRunning;
  });
  const docker = hasDockerHub() ? await restart(() => refreshDockerHub((step) => next_steps.push(step))) : undefined;
  const runtime = await restart(() => replaceRuntime(env));
  const error = [...agents, hub, docker, runtime].find((part) => part?.error)?.error;
  return { ok: !error, agents, hub, docker, runtime, next_steps, error };
}

/** Has the installed version do it, since only that one has its own templates. */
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
  // A file that cannot be read may hold anything.
  if (status === 'missing' && (problems.length === 0 || chosen.length === 0)) return [];
  // Allow rules are the user's to give: one that they took out must not come back.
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
