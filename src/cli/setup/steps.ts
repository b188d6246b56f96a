// What `memhub setup` does once the plan is agreed.
import type { Host, Part } from '../../agents/host.ts';
import { codex } from '../../agents/hosts/codex/index.ts';
import type { Provider } from '../../agents/hosts/codex/llm-proxy.ts';
import type { HookState } from '../../agents/inspect.ts';
import { changeHosts, type HostOutcome, type InstallJob } from '../../agents/install.ts';
import type { HubClient } from '../../client/hub-client.ts';
import { chooseLlmProxyHub } from '../../client/llm-proxy.ts';
import { findLocalHub, stopLocalHub } from '../../client/local-hub.ts';
import { isRejected } from '../../client/login.ts';
import type { ModelStatus } from '../../client/model/status.ts';
import { declineOriginHub } from '../../client/origin-hub.ts';
import type { Workspace } from '../../client/workspace.ts';
import type { Me } from '../../protocol/accounts.ts';
import { describeError, type ErrorDetail, messageOf } from '../../protocol/errors.ts';
import { normaliseSite } from '../../protocol/release.ts';
import { enablePlanned, type PlannedConnector } from '../../runtime/connectors/choices.ts';
import type { Startup } from '../../runtime/startup/startup.ts';
import type { DockerAddress } from '../../self/docker/env-file.ts';
import { installSelf, type SelfInstall } from '../../self/install.ts';
import { findRelease, installRelease } from '../../self/update.ts';
import { now } from '../../system/time.ts';
import { leaveRemoteHub, saveConnectionAndWarn } from '../connection.ts';
import { type LlmProxyPlan, prepareLlmProxy } from '../llm-proxy/codex-provider.ts';
import { noteHistoryOffered } from '../program/history-offer.ts';
import { refreshBy } from '../program/refresh.ts';
import { chooseStartup } from '../runtime-options.ts';
import { type ConnectedHub, type SignIn, signInIfNeeded } from '../sign-in.ts';
import type { TeamState } from '../team/state.ts';
import { messages, showProgress } from '../terminal.ts';
import { changelogText } from '../text/program.ts';
import { type DockerHub, startDockerHub } from './docker-step.ts';
import { type FoundHistory, readHistory } from './history-step.ts';
import { type ModelPlan, runModelStep } from './model-step.ts';
import {
  awaitHooks,
  type Blocker,
  type BlockingReason,
  connectRuntime,
  isPending,
  type RuntimePlan,
  type RuntimeProgress,
} from './readiness.ts';
import { awaitFirstSync, signInToTeam, type TeamPlan } from './team-step.ts';

export interface Plan extends RuntimePlan {
  /** Where to look for a newer memhub first. */
  updateSite?: string;
  signIn: SignIn;
  team?: TeamPlan;
  /** Given if the hub is to be started in Docker. */
  docker?: DockerAddress;
  /** The user chose the local hub over any remote one. */
  leavesRemote: boolean;
  /** Where setup is run. */
  here: Workspace;
  hosts: Host[];
  parts: Part[];
  llmProxy?: LlmProxyPlan;
  startsAtLogin: boolean;
  connectors: PlannedConnector[];
  model: ModelPlan;
  /** How long to wait for the hosts to run their hooks. */
  trustWaitMs: number;
}

export interface Progress extends RuntimeProgress {
  blockers: Blocker[];
  program?: SelfInstall;
  docker?: DockerHub;
  /** With a team, the user there. */
  user?: Me['user'];
  team?: TeamState;
  /** The local store has memories that the new hub lacks. */
  sync_advised?: boolean;
  agents: HostOutcome[];
  hooks: HookState[];
  llm_gateway?: Provider;
  startup?: Startup;
  connectors?: PlannedConnector[];
  history?: FoundHistory;
  local_model?: ModelStatus;
}

export function installJobOf({ parts, llmProxy }: Plan): InstallJob {
  return { direction: 'install', parts, llmProxy: llmProxy && { host: codex, edits: llmProxy.edits } };
}

export function llmProxyHubOf({ hub, team, here }: Plan): HubClient {
  return chooseLlmProxyHub({ hub, teamHub: team?.hub, settings: here.settings });
}

export async function runSetup(plan: Plan): Promise<Progress> {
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
  // The running hub may be an earlier build with the same version number, so restart it.
  if (target.kind === 'local' && progress.program.status === 'updated' && (await findLocalHub(target.store))?.on_demand)
    await stopLocalHub(target.store);
  if (plan.leavesRemote) {
    await leaveRemoteHub();
    declineOriginHub();
  }
  let reached: ConnectedHub & Pick<Progress, 'docker'>;
  try {
    reached = await (plan.docker ? startDockerHub(plan.docker, plan.signIn) : signInIfNeeded(plan.hub, plan.signIn));
  } catch (failure) {
    const error = describeError(failure);
    return block(reasonFor(error), error);
  }
  plan.hub = reached.hub;
  progress.docker = reached.docker;
  showProgress();
  const { me, error, hasLocalMemories } = await saveConnectionAndWarn(plan.hub, reached.isFromSignIn);
  if (error) return block(reasonFor(error), error);
  progress.user = me.user;
  progress.sync_advised = hasLocalMemories;
  const startedAt = now();
  if (plan.team) {
    const check = await signInToTeam(plan.team, plan.signIn).catch((failure) => ({ error: describeError(failure) }));
    if (check.error) block(reasonFor(check.error), check.error);
    else progress.user = check.me.user;
    // With a saved key and the team's hub away, all else can be set up.
    if (isRejected(check) || !plan.team.hub.target.key) return { ...progress, user: undefined };
  }

  try {
    const warning = plan.llmProxy && (await prepareLlmProxy(llmProxyHubOf(plan), plan.llmProxy));
    if (warning) messages.warn(warning);
  } catch (failure) {
    const { code, ...detail } = describeError(failure);
    return block(code === 'auth_failed' || code === 'server_unreachable' ? code : 'hook_install_failed', detail);
  }
  progress.agents = changeHosts(plan.hosts, installJobOf(plan));
  const proxyFiles = progress.agents.flatMap(({ files }) => files.filter((file) => file.parts.includes('gateway')));
  if (!proxyFiles.some((file) => file.error)) progress.llm_gateway = plan.llmProxy?.provider;
  for (const outcome of progress.agents) if (outcome.error) block('hook_install_failed', outcome.error);

  showProgress('Starting the Runtime…');
  await enablePlanned(plan.connectors);
  progress.connectors = plan.connectors;
  progress.blockers.push(...(await connectRuntime(plan, progress)));
  if (progress.runtime?.running) progress.startup = await chooseStartup(plan.startsAtLogin);
  if (plan.team && progress.runtime?.running) progress.team = await awaitFirstSync(plan.hub, startedAt);
  progress.local_model = await runModelStep(plan.model);
  if (plan.connectors.some(({ name, enabled }) => name === 'sessions' && enabled))
    progress.history = await readHistory(plan.hub, plan.here);
  else await noteHistoryOffered();
  showProgress();

  if (plan.parts.includes('hook'))
    progress.hooks = await awaitHooks(plan.hosts, progress.blockers.length > 0 ? 0 : plan.trustWaitMs);
  // Hooks that await the user's trust are reported last, since other problems must be fixed first.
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

/** Short, since a machine with no route to the site waits this long at every setup. */
const MANIFEST_MS = 5000;

/** Installs a newer version if there is one. Setup then stops, so that the new version does the rest. */
async function updateFirst(site: string): Promise<Blocker | undefined> {
  showProgress('Looking for an update…');
  const look = async (): ReturnType<typeof findRelease> => findRelease(normaliseSite(site), {}, MANIFEST_MS);
  const release = await look().catch((error) => {
    showProgress();
    messages.warn(`Continuing without a check for updates. ${messageOf(error)}`);
  });
  if (!release?.isUpdate) return undefined;

  showProgress(`Installing memhub ${release.version}…`);
  try {
    const changes = changelogText((await installRelease(release)).changes);
    showProgress();
    if (changes) messages.log(changes);
  } catch (error) {
    const hint = `Try again, or add --no-update to continue with ${release.current}.`;
    return { reason: 'cli_install_failed', message: describeError(error).message, hint };
  }
  // Failures are ignored here: the next setup repeats these steps and reports them.
  await refreshBy(release.version);
  return {
    reason: 'cli_updated_restart_required',
    message: `memhub was updated from ${release.current} to ${release.version}.`,
    hint: 'Run the same command again.',
  };
}
