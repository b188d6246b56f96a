// Checks that the Runtime is online and the hooks have run, and names what blocks a setup.
import type { Host } from '../../agents/host.ts';
import { type HookState, inspectHook } from '../../agents/inspect.ts';
import type { HubClient } from '../../client/hub-client.ts';
import type { Env } from '../../client/paths.ts';
import { describeError } from '../../protocol/errors.ts';
import type { RuntimeNode, RuntimeSession } from '../../protocol/node-link.ts';
import { restartRuntime, type RuntimeStatus, runtimeStatus } from '../../runtime/control.ts';
import type { RuntimeOptions } from '../../runtime/state.ts';
import { poll } from '../../system/time.ts';
import { messages } from '../terminal.ts';

const TEAM_LINK_MS = 10_000;

export type BlockingReason =
  | 'auth_failed'
  | 'server_unreachable'
  | 'docker_unavailable'
  | 'docker_failed'
  | 'cli_install_failed'
  | 'cli_updated_restart_required'
  | 'hook_install_failed'
  | NonNullable<HookState['blocking_reason']>
  | 'runtime_worker_missing'
  | 'runtime_worker_not_running'
  | 'gateway_unreachable'
  | 'gateway_node_offline';

export interface Blocker {
  reason: BlockingReason;
  message: string;
  hint?: string;
}

export interface RuntimePlan {
  /** Replaced once there is a new key. */
  hub: HubClient;
  team?: { hub: HubClient };
  runtime: RuntimeOptions;
  runtimeEnv: Env;
}

export interface RuntimeProgress {
  runtime?: RuntimeStatus;
  node?: RuntimeNode;
  session?: RuntimeSession;
}

export async function connectRuntime(
  { hub: inUse, team, runtime: options, runtimeEnv }: RuntimePlan,
  progress: RuntimeProgress,
): Promise<Blocker[]> {
  try {
    progress.runtime = await restartRuntime(options, runtimeEnv);
    if (team) await poll(async () => (progress.runtime = await runtimeStatus()).team, TEAM_LINK_MS);
  } catch (failure) {
    const { code, ...detail } = describeError(failure);
    return [{ reason: code === 'runtime_worker_missing' ? code : 'runtime_worker_not_running', ...detail }];
  }
  const { running, node_key, gateway: own, team: toTeam = { connected: false } } = progress.runtime;
  const [hub, gateway] = team && own.connected ? [team.hub, toTeam] : [inUse, own];
  if (!running)
    return [
      {
        reason: 'runtime_worker_not_running',
        message: 'The Runtime stopped right after it started.',
        hint: 'Run `memhub doctor --verbose`.',
      },
    ];
  if (!gateway.connected) {
    const hint = 'Check --gateway, and that any proxy in front of the hub passes WebSocket upgrades.';
    return [
      {
        reason: 'gateway_unreachable',
        message: `The Runtime cannot reach the gateway: ${gateway.error ?? 'no answer'}.`,
        hint,
      },
    ];
  }

  try {
    progress.node = (await hub.call('listNodes', { limit: 1000 })).items.find((node) => node.node_key === node_key);
    progress.session = (await hub.call('listSessions', { limit: 1000 })).items.find(
      (session) => session.id === gateway.session_id,
    );
  } catch (failure) {
    const { message, hint } = describeError(failure);
    return [{ reason: 'gateway_node_offline', message, hint }];
  }
  if (progress.node?.status === 'online' && progress.session?.status === 'open') return [];
  return [
    {
      reason: 'gateway_node_offline',
      message: 'The hub does not list this machine as online.',
      hint: 'Check that the gateway belongs to this hub.',
    },
  ];
}

export async function awaitHooks(hosts: Host[], waitMs: number): Promise<HookState[]> {
  const inspect = (which: Host[], askHost: boolean): Promise<HookState[]> =>
    Promise.all(which.map((host) => inspectHook(host, { askHost })));
  // Asking a host about its trust is slow, and matters only once it has run the hooks.
  async function current(): Promise<HookState[]> {
    const states = await inspect(hosts, false);
    return states.some(isPending) ? states : inspect(hosts, true);
  }
  const first = await current();
  const pending = first.filter(isPending);
  if (waitMs === 0 || pending.length === 0 || first.some((hook) => hook.blocking_reason && !isPending(hook)))
    return first;

  messages.info(
    `Waiting up to ${Math.ceil(waitMs / 1000)} s for the hooks to run. In another terminal:\n${pending.map((hook) => `  ${hook.fix}`).join('\n')}`,
  );
  await poll(async () => !(await current()).some(isPending), waitMs, 500);
  return current();
}

export function isPending(hook: HookState): boolean {
  return hook.blocking_reason === 'hook_pending_runtime_verification';
}
