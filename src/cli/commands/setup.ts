import { PARTS } from '../../agents/host.ts';
import { LLM_PROXY_AUTH_MODES } from '../../agents/hosts/codex/llm-proxy.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { isDetected } from '../../agents/machine.ts';
import { HubClient } from '../../client/hub-client.ts';
import { describeError } from '../../protocol/errors.ts';
import { normaliseSite } from '../../protocol/release.ts';
import { planConnectors } from '../../runtime/connectors/choices.ts';
import { requireDocker } from '../../self/docker/compose.ts';
import { hasDockerHub, requireProgramForLinux } from '../../self/docker/files.ts';
import { automaticUpdateSite } from '../../self/update.ts';
import { namedHosts } from '../agent-choice.ts';
import { defineCommand } from '../command.ts';
import { planLlmProxy } from '../llm-proxy/codex-provider.ts';
import { AGENT, ALLOW_RULES, RUNTIME_OPTIONS } from '../options.ts';
import { oneOf, usageError, wholeNumber } from '../parse.ts';
import { runtimeEnvOf, runtimeOptionsFrom } from '../runtime-options.ts';
import { askForHosts, chooseHub } from '../setup/choices.ts';
import { DOCKER_OPTIONS, dockerAddressFrom } from '../setup/docker-step.ts';
import { planModel } from '../setup/model-step.ts';
import { planText, resultOf, resultText } from '../setup/report.ts';
import { llmProxyHubOf, runSetup, type Plan } from '../setup/steps.ts';
import { planTeam } from '../setup/team-step.ts';
import { requireKeyOrSignIn } from '../sign-in.ts';
import { messages } from '../terminal.ts';

const TRUST_TIMEOUT_MS = 300_000;

export const command = defineCommand({
  purpose:
    'Choose a hub, connect your agents, start the Runtime, and check that all of it works. Running it again is safe.\n' +
    'A memhub that was installed from a hub signs in to that hub, unless you choose another.',
  args: {
    agent: { ...AGENT.agent, description: 'Which agents, or none (default: all that are detected)' },
    team: {
      type: 'string',
      valueHint: 'URL',
      description: "Stay on this machine's hub, and keep what this team's hub shares in step",
    },
    'sync-private': {
      type: 'boolean',
      description: 'With a team: sync your private notes too, for your other machines',
    },
    'no-sync-private': { type: 'boolean', description: 'Stop that. Those that were sent stay on the hub' },
    local: { type: 'boolean', description: 'Use only the hub on this machine: leave a team, or a remote hub' },
    device: { type: 'boolean', description: 'If the hub needs a sign-in, show a code to enter in any browser' },
    ...DOCKER_OPTIONS,
    strict: { type: 'boolean', description: 'Fail unless the hooks have really run and the Runtime is online' },
    'wait-trust': { type: 'boolean', description: 'Wait until the agents have run the hooks' },
    'trust-timeout-ms': {
      type: 'string',
      valueHint: 'MS',
      description: `How long to wait (default: ${TRUST_TIMEOUT_MS})`,
    },
    'skip-hook': { type: 'boolean', description: 'Install no hooks' },
    'skip-model': { type: 'boolean', description: 'Do not download the local embedding model' },
    'enable-llm-gateway': { type: 'boolean', description: "Send Codex's model calls through the hub" },
    'gateway-auth': {
      type: 'string',
      valueHint: LLM_PROXY_AUTH_MODES.join('|'),
      description: 'How Codex gets its key for that (default: command; env suits an older Codex)',
    },
    update: { type: 'boolean', default: true, description: 'Do not look for a newer memhub first' },
    ...ALLOW_RULES,
    ...RUNTIME_OPTIONS,
  },
  examples: [
    'memhub setup',
    'memhub setup --team https://memhub.example.com',
    'memhub setup --agent codex --yes --strict --wait-trust',
    'memhub setup --base-url https://memhub.example.com --api-key KEY --yes',
    'memhub setup --docker --public-url https://memhub.example.com',
    'memhub setup --agent codex --enable-llm-gateway',
  ],
  async run({ args, list, values, caller, interactive, confirm, workspace }) {
    const { flags, env } = caller;
    const { strict = false, 'skip-hook': skipHook, 'wait-trust': waitTrust } = args;
    if (skipHook && (strict || waitTrust))
      throw usageError(
        `--skip-hook leaves no hook for ${strict ? '--strict' : '--wait-trust'} to check.`,
        'Leave out one of them.',
      );
    if (args.local && (flags.baseUrl || env.MEMHUB_BASE_URL))
      throw usageError('--local contradicts --base-url or MEMHUB_BASE_URL.', 'Leave out one of them.');
    if (args.team !== undefined && (args.local || args.docker || flags.baseUrl || env.MEMHUB_BASE_URL))
      throw usageError('--team contradicts --local, --docker, --base-url and MEMHUB_BASE_URL.', 'Give one of them.');
    const address = dockerAddressFrom(args, caller);
    if (args['gateway-auth'] && !args['enable-llm-gateway'])
      throw usageError('--gateway-auth goes with --enable-llm-gateway.', 'Add that, or leave this out.');
    const proxyAuth = oneOf(args['gateway-auth'] ?? 'command', LLM_PROXY_AUTH_MODES, '--gateway-auth');
    const trustTimeoutMs = wholeNumber(args['trust-timeout-ms'], 'trust-timeout-ms') ?? TRUST_TIMEOUT_MS;
    const [named, runtime] = [namedHosts(list('agent')), runtimeOptionsFrom(args)];

    const syncsPrivate = values('no-sync-private').length > 0 ? false : args['sync-private'] || undefined;

    const here = await workspace();
    const { hub, settings, sources } = here;
    const { target, leavesRemote, inDocker, team } = await chooseHub(
      hub.target,
      { ...args, syncsPrivate },
      { caller, interactive },
    );
    if (syncsPrivate && !team) throw usageError('--sync-private goes with a team.', 'Add --team URL.');
    if (inDocker && args['enable-llm-gateway'])
      throw usageError(
        'The LLM gateway needs a hub that already runs.',
        'Run `memhub setup --docker` first, and then `memhub setup --enable-llm-gateway`.',
      );
    if (inDocker && !hasDockerHub()) address.publicUrl ??= settings.public_url && normaliseSite(settings.public_url);
    const timeoutMs = settings.request_timeout_ms;
    const plan: Plan = {
      updateSite: args.update ? automaticUpdateSite(env) : undefined,
      hub: new HubClient(target, timeoutMs),
      team: team && planTeam(team, timeoutMs),
      signIn: { env, timeoutMs, method: args.device ? 'device' : undefined },
      docker: inDocker ? address : undefined,
      leavesRemote,
      here,
      hosts: named ?? (interactive ? await askForHosts() : HOSTS.filter(isDetected)),
      parts: PARTS.filter(
        (part) => !(part === 'hook' && skipHook) && !(part === 'permissions' && !args['allow-rules']),
      ),
      runtime,
      // The store, or a remote hub's address and key, are saved, so the Runtime finds them as hooks will.
      runtimeEnv:
        inDocker || team || target.kind === 'remote'
          ? env
          : runtimeEnvOf({ ...caller, flags: { apiKey: flags.apiKey } }),
      startsAtLogin: args.startup,
      connectors: await planConnectors(!runtime.skipConnectors, inDocker ? 'docker' : target),
      model: await planModel({ settings, env }, { hub: inDocker ? 'docker' : target.kind, skip: args['skip-model'] }),
      trustWaitMs: waitTrust ? trustTimeoutMs : 0,
    };
    try {
      if (inDocker) {
        requireProgramForLinux();
        await requireDocker();
      } else await requireKeyOrSignIn(plan.team?.hub ?? plan.hub, plan.signIn);
      if (args['enable-llm-gateway'])
        plan.llmProxy = await planLlmProxy(proxyAuth, plan.hosts, { hub: llmProxyHubOf(plan), settings, sources });
    } catch (error) {
      const { code: cause, ...detail } = describeError(error);
      const code = cause === 'wrong_hub' ? 'server_unreachable' : cause;
      if (code !== 'auth_failed' && code !== 'server_unreachable' && code !== 'docker_unavailable') throw error;
      return resultOf(plan, { blockers: [{ reason: code, ...detail }], agents: [], hooks: [] }, strict);
    }
    messages.log(planText(plan));
    for (const warning of plan.llmProxy?.warnings ?? []) messages.warn(warning);
    await confirm('Go ahead?', true);
    return resultOf(plan, await runSetup(plan), strict);
  },
  text: resultText,
});
