// What `memhub setup` does once the plan is agreed.
import type { Provider } from '../../agents/hosts/codex/llm-proxy.ts';
import type { Host, Part } from '../../agents/host.ts';
import { codex } from '../../agents/hosts/codex/index.ts';
import { type HookState, inspectHook } from '../../agents/inspect.ts';
import { changeHosts, type HostOutcome, type InstallJob } from '../../agents/install.ts';
import type { HubClient } from '../../client/hub-client.ts';
import { findLocalHub, stopLocalHub } from '../../client/local-hub.ts';
import { forgetRemoteHub } from '../../client/login.ts';
import { declineOriginHub } from '../../client/origin-hub.ts';
import type { Env } from '../../client/paths.ts';
import type { Me } from '../../protocol/accounts.ts';
import { describeError, type ErrorDetail } from '../../protocol/errors.ts';
import type { RuntimeNode, RuntimeSession } from '../../protocol/gateway.ts';
import { enablePlanned, type PlannedConnector } from '../../runtime/connectors/choices.ts';
import { restartRuntime, type RuntimeStatus } from '../../runtime/control.ts';
import type { Startup } from '../../runtime/startup/startup.ts';
import type { RuntimeOptions } from '../../runtime/state.ts';
import type { DockerAddress } from '../../self/docker/env-file.ts';
import { installSelf, type SelfInstall } from '../../self/install.ts';
import { poll } from '../../system/time.ts';
import { saveAndExplain } from '../connection.ts';
import { type GatewayPlan, prepareGateway } from '../llm-gateway/enable.ts';
import { chooseStartup } from '../runtime-options.ts';
import { messages, showProgress } from '../terminal.ts';
import type { Blocker, BlockingReason } from './blocker.ts';
import { type DockerHub, startDockerHub } from './docker-step.ts';
import { type Reached, type SignIn, signInIfNeeded } from './sign-in-step.ts';
import { updateFirst } from './update-step.ts';

export interface Plan {
  /** Where to look for a newer memhub first. */
  updateSite?: string;
  /** Replaced once there is a new key. */
  hub: HubClient;
  signIn: SignIn;
  /** Given if the hub is to be started in Docker. */
  docker?: DockerAddress;
  /** The user chose the local hub over any remote one. */
  leavesRemote: boolean;
  hosts: Host[];
  parts: Part[];
  llmGateway?: GatewayPlan;
  runtime: RuntimeOptions;
  runtimeEnv: Env;
  startsAtLogin: boolean;
  connectors: PlannedConnector[];
  /** How long to wait for the hosts to run their hooks. */
  trustWaitMs: number;
}

export interface Progress {
  blockers: Blocker[];
  program?: SelfInstall;
  docker?: DockerHub;
  user?: Me['user'];
  /** The local store has memories that the new hub lacks. */
  sync_advised?: boolean;
  agents: HostOutcome[];
  hooks: HookState[];
  llm_gateway?: Provider;
  runtime?: RuntimeStatus;
  startup?: Startup;
  connectors?: PlannedConnector[];
  node?: RuntimeNode;
  session?: RuntimeSession;
}

export function installJobOf({ parts, llmGateway }: Plan): InstallJob {
  return { direction: 'install', parts, llmProxy: llmGateway && { host: codex, edits: llmGateway.edits } };
}

export async function carryOutSetup(plan: Plan): Promise<Progress> {
  const progress: Progress = { blockers: [], agents: [], hooks: [] };
  const block = (reason: BlockingReason, { message, hint }: Omit<ErrorDetail, 'code'>): Progress => {
    progress.blockers.push({ reason, message, hint });
    return progress;
  };

  const update = plan.updateSite ? await updateFirst(plan.updateSite) : undefined;
  if (update) return block(update.reason, update);
  try {
    progress.program = await installSelf();
  } catch (error) {
    return block('cli_install_failed', describeError(error));
  }

  showProgress('Reaching the hub…');
  const { target } = plan.hub;
  // The version alone cannot tell a hub that runs an earlier build of it.
  if (target.kind === 'local' && progress.program.status === 'updated' && (await findLocalHub(target.store))?.on_demand)
    await stopLocalHub(target.store);
  if (plan.leavesRemote) {
    forgetRemoteHub();
    declineOriginHub();
  }
  let reached: Reached & Pick<Progress, 'docker'>;
  try {
    reached = await (plan.docker ? startDockerHub(plan.docker, plan.signIn) : signInIfNeeded(plan.hub, plan.signIn));
  } catch (failure) {
    const error = describeError(failure);
    return block(reasonFor(error), error);
  }
  plan.hub = reached.hub;
  progress.docker = reached.docker;
  showProgress();
  const { me, error, leftMemories } = await saveAndExplain(plan.hub, reached.isFromSignIn);
  if (error) return block(reasonFor(error), error);
  progress.user = me.user;
  progress.sync_advised = leftMemories;

  try {
    const warning = plan.llmGateway && (await prepareGateway(plan.hub, plan.llmGateway));
    if (warning) messages.warn(warning);
  } catch (failure) {
    const { code, ...detail } = describeError(failure);
    return block(code === 'auth_failed' || code === 'server_unreachable' ? code : 'hook_install_failed', detail);
  }
  progress.agents = changeHosts(plan.hosts, installJobOf(plan));
  const gatewayFiles = progress.agents.flatMap(({ files }) => files.filter((file) => file.parts.includes('gateway')));
  if (!gatewayFiles.some((file) => file.error)) progress.llm_gateway = plan.llmGateway?.provider;
  for (const outcome of progress.agents) if (outcome.error) block('hook_install_failed', outcome.error);

  showProgress('Starting the Runtime…');
  await enablePlanned(plan.connectors);
  progress.connectors = plan.connectors;
  progress.blockers.push(...(await connectRuntime(plan, progress)));
  if (progress.runtime?.running) progress.startup = await chooseStartup(plan.startsAtLogin);
  showProgress();

  if (plan.parts.includes('hook'))
    progress.hooks = await awaitHooks(plan.hosts, progress.blockers.length > 0 ? 0 : plan.trustWaitMs);
  // Waiting for trust comes last: it is pointless while anything else is wrong.
  for (const hook of progress.hooks.toSorted((a, b) => Number(isPending(a)) - Number(isPending(b)))) {
    if (hook.blocking_reason) block(hook.blocking_reason, { message: hook.message, hint: hook.fix });
  }
  return progress;
}

function reasonFor({ code }: ErrorDetail): BlockingReason {
  if (code === 'docker_unavailable' || code === 'docker_failed') return code;
  if (code === 'file_error' || code === 'invalid_file') return 'cli_install_failed';
  return ['auth_failed', 'forbidden', 'cancelled', 'rate_limited'].includes(code)
    ? 'auth_failed'
    : 'server_unreachable';
}

async function connectRuntime({ hub, runtime: options, runtimeEnv }: Plan, progress: Progress): Promise<Blocker[]> {
  try {
    progress.runtime = await restartRuntime(options, runtimeEnv);
  } catch (failure) {
    const { code, ...detail } = describeError(failure);
    return [{ reason: code === 'runtime_worker_missing' ? code : 'runtime_worker_not_running', ...detail }];
  }
  const { running, gateway, node_key } = progress.runtime;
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

async function awaitHooks(hosts: Host[], waitMs: number): Promise<HookState[]> {
  const inspect = (which: Host[], askHost: boolean): Promise<HookState[]> =>
    Promise.all(which.map((host) => inspectHook(host, { askHost })));
  // Only a host that has run the hooks before can have lost its trust in them, and asking is slow.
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

function isPending(hook: HookState): boolean {
  return hook.blocking_reason === 'hook_pending_runtime_verification';
}
