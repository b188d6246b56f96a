// What `memhub setup` says before and after.
import { existsSync } from 'node:fs';
import { POLICY } from '../../agents/edits/guidance.ts';
import { changeHosts } from '../../agents/install.ts';
import { displayPath, homePath } from '../../client/paths.ts';
import { VERSION } from '../../protocol/version.ts';
import type { PlannedConnector } from '../../runtime/connectors/choices.ts';
import { plannedStartup } from '../../runtime/startup/startup.ts';
import { isCommand } from '../../self/path/command.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import { type Connection, connectionOf, hubText, keyText } from '../connection.ts';
import { stepsText } from '../host-changes.ts';
import { providerText } from '../llm-proxy/codex-provider.ts';
import { runtimeText, startupText } from '../runtime-options.ts';
import { bold, columns, indented, lines, MARKS } from '../style.ts';
import { outcomesText, pendingText } from '../text/hosts.ts';
import { modelText } from '../text/local-model.ts';
import { teamText } from '../text/team.ts';
import { historyText } from './history-step.ts';
import { modelPlanText, modelSteps } from './model-step.ts';
import type { Blocker, BlockingReason } from './readiness.ts';
import { installJobOf, type Plan, type Progress } from './steps.ts';
import { teamPlanRows } from './team-step.ts';

/** Memory still works with these problems, so they fail only `setup --strict`. */
const NON_FATAL: BlockingReason[] = [
  'hook_pending_runtime_verification',
  'gateway_unreachable',
  'gateway_node_offline',
];

const THINGS_TO_TRY = [
  'memhub memorize "The staging database is on port 6543"',
  'memhub search staging',
  'memhub recall "which port is the staging database on?"',
];

export interface SetupResult extends Omit<Progress, 'blockers'>, Connection {
  ok: boolean;
  strict: boolean;
  blocking_reason?: BlockingReason;
  restart_required?: true;
  error?: { code: BlockingReason; message: string; hint?: string };
  /** If the hooks do not run, this text in the host's global instructions still tells the agent to use memory. */
  fallback_prompt?: { available: true; files: string[]; text: string };
  warnings: string[];
  next_steps: string[];
}

export function planText(plan: Plan): string {
  const { updateSite, hub, hosts, llmProxy } = plan;
  const connection = connectionOf(hub.target);
  const facts = [
    ['Program', `memhub ${VERSION}, as ${displayPath(homePath('launcher'))}`],
    ...(updateSite ? [['Update', `first, if ${updateSite} has a newer version`]] : []),
    [
      'Hub',
      plan.docker
        ? `in Docker, with PostgreSQL, from the files in ${displayPath(homePath('docker'))}`
        : hubText(connection),
    ],
    ...(connection.hub === 'remote' && !plan.docker
      ? [['Key', connection.key.present ? keyText(connection) : 'a new one, once you have signed in']]
      : []),
    ...(plan.team ? teamPlanRows(plan.team) : []),
    ['Runtime', 'a background process that answers hooks'],
    ['', startupText(plan.startsAtLogin ? plannedStartup() : { enabled: false })],
    ...plan.connectors.map((connector, index) => [index === 0 ? 'Learning' : '', connectorText(connector)]),
    ['Model', modelPlanText(plan.model)],
    ['Agents', hosts.map((host) => host.name).join(', ') || 'none'],
    ...(llmProxy ? [['LLM gateway', providerText(llmProxy.provider)]] : []),
  ];
  const changes = outcomesText(changeHosts(hosts, { ...installJobOf(plan), dryRun: true }), { diffs: false });
  return lines(bold('Plan'), columns(facts, '  '), changes !== '' && indented(changes), '');
}

function connectorText({ name, enabled, reads, reason }: PlannedConnector): string {
  return enabled ? `${name}, on: it reads ${reads}` : `${name}, off: ${reason}`;
}

function learningText(connectors: PlannedConnector[]): string {
  const names = connectors.filter(({ enabled }) => enabled).map(({ name }) => name);
  const state =
    names.length > 0 ? `${new Intl.ListFormat('en-GB').format(names)}, private to you` : 'no connector is on';
  return `${names.length > 0 ? MARKS.ok : MARKS.skip} ${bold('Learning')}: ${state}; see \`memhub connector list\``;
}

export function resultOf(plan: Plan, { blockers, ...progress }: Progress, strict: boolean): SetupResult {
  const noHook: Blocker = {
    reason: 'hook_inactive',
    message: 'No agent is connected, so no hook can run.',
    hint: 'Name one with --agent.',
  };
  const blocker = strict
    ? (blockers[0] ?? (plan.hosts.length === 0 ? noHook : undefined))
    : blockers.find(({ reason }) => !NON_FATAL.includes(reason));
  const next_steps = blockers
    .filter((other) => other !== blocker && other.message !== blocker?.message)
    .map(({ message, hint }) => [message, hint].filter(Boolean).join(' '));
  for (const { pending_hooks } of progress.hooks) if (pending_hooks) next_steps.push(pendingText(pending_hooks));
  next_steps.push(...(progress.docker?.next_steps ?? []));
  if (progress.user) next_steps.push(...modelSteps(plan.model));
  if (progress.sync_advised) next_steps.push('To bring your local memories to this hub, run: memhub sync');
  const writable = progress.team?.knowledge_bases.find(({ role }) => role !== 'reader');
  if (writable) next_steps.push(`To share a memory: memhub memorize --kb ${quoteForSh(writable.name)} TEXT`);
  if (progress.llm_gateway?.auth === 'env') next_steps.push('Start Codex from a new terminal, which has its key.');
  if (progress.program && !isCommand())
    next_steps.push(`To get the \`memhub\` command, run: ${displayPath(homePath('launcher'))} self install`);
  if (plan.hosts.length === 0 && !blocker && !plan.docker) {
    next_steps.push(
      'Connect your agents: run `memhub setup` once one is installed, or name them, as in `memhub setup --agent codex,claude --yes`.',
      'Meanwhile, try:',
      ...THINGS_TO_TRY.map((line) => `  ${line}`),
    );
  }
  const warnings = plan.llmProxy?.warnings ?? [];
  const result = { ok: !blocker, strict, ...connectionOf(plan.hub.target), ...progress, warnings, next_steps };
  if (!blocker) return result;

  const { reason, ...detail } = blocker;
  const files = progress.agents
    .flatMap((outcome) => outcome.files)
    .filter((file) => file.parts.includes('policy') && !file.error && existsSync(file.path));
  const fallback_prompt = { available: true as const, files: files.map((file) => file.path), text: POLICY };
  const restart_required = reason === 'cli_updated_restart_required' || undefined;
  return { ...result, blocking_reason: reason, restart_required, error: { code: reason, ...detail }, fallback_prompt };
}

export function resultText(result: SetupResult): string {
  const { user, agents, llm_gateway, runtime, startup, connectors, error, fallback_prompt, next_steps } = result;
  return lines(
    user &&
      `${MARKS.ok} ${bold('Hub')}: ${hubText(result)}${result.hub === 'remote' || result.team ? `, as ${user.name}` : ''}`,
    result.team && teamText(result.team),
    agents.length > 0 &&
      outcomesText(
        agents.map((outcome) => ({ ...outcome, files: outcome.files.filter((file) => file.error || file.note) })),
      ),
    llm_gateway && `${MARKS.ok} ${bold('LLM gateway')}: ${providerText(llm_gateway)}`,
    runtime && `${runtime.gateway.connected ? MARKS.ok : MARKS.warn} ${bold('Runtime')}: ${runtimeText(runtime)}`,
    startup && indented(startupText(startup)),
    connectors && learningText(connectors),
    result.local_model && modelText(result.local_model),
    result.history && historyText(result.history),
    error
      ? lines(`\n${MARKS.fail} ${bold(`Not ready (${error.code})`)}`, indented(lines(error.message, error.hint)))
      : `\n${bold('memhub is set up.')}`,
    Boolean(fallback_prompt?.files.length) &&
      '  Until then, the memory policy in their instructions has agents search through MCP.',
    stepsText(next_steps),
  );
}
