import type { Part } from '../../agents/host.ts';
import { HOSTS } from '../../agents/hosts/index.ts';
import { type HostState, inspectHost } from '../../agents/inspect.ts';
import { readMemoryFiles, warningsAbout } from '../../client/git-kb/files.ts';
import { HubClient } from '../../client/hub-client.ts';
import { isPaused } from '../../client/pause.ts';
import { findRepository, placeOf } from '../../client/repository.ts';
import { resolveTarget } from '../../client/target.ts';
import { teamFollowedBy } from '../../client/team/team.ts';
import { readSchedule } from '../../runtime/lessons/schedule.ts';
import { namedHosts, nameOfAgent } from '../agent-choice.ts';
import { defineCommand } from '../command.ts';
import { readProxyRecord } from '../llm-proxy/codex-provider.ts';
import { AGENT } from '../options.ts';
import type { Session } from '../session.ts';
import { columns, dim, lines, MARKS } from '../style.ts';
import { type TeamState, teamState } from '../team/state.ts';
import { PART_NAMES, pendingText } from '../text/hosts.ts';
import { scheduleText } from '../text/lessons.ts';
import { waitingText } from '../text/proposals.ts';
import { teamText } from '../text/team.ts';

const HUB_WAIT_MS = 1500;

export const command = defineCommand({
  purpose:
    'Show, for each agent, whether memhub is installed, partial or missing. `memhub doctor` checks that it works.',
  args: { agent: { ...AGENT.agent, description: 'Which agents (default: all)' } },
  examples: ['memhub status'],
  run: async ({ list, caller }) => ({
    agents: (namedHosts(list('agent')) ?? HOSTS).map((host) =>
      inspectHost(host, findRepository(caller.cwd)?.root ?? caller.cwd),
    ),
    paused: isPaused(placeOf(caller.cwd)),
    memory_file_warnings: warningsAbout(readMemoryFiles(findRepository(caller.cwd)?.root)),
    llm_gateway: readProxyRecord()?.provider ?? null,
    proposals: await countProposals(caller).catch(() => null),
    learn_schedule: readSchedule() ?? null,
    team: await findTeamState(caller).catch(() => null),
  }),
  text: ({ agents, paused, memory_file_warnings, llm_gateway, proposals, learn_schedule, team }) =>
    lines(
      columns(
        agents.map((state) => [`${markOf(state)} ${nameOfAgent(state.agent)}`, state.status, dim(noteOn(state))]),
      ),
      team && teamText(team),
      llm_gateway && `Codex was set up with the LLM gateway at ${llm_gateway.base_url}; see \`memhub gateway status\`.`,
      paused && 'memhub is paused here; `memhub resume` ends that.',
      ...memory_file_warnings.map((warning) => `${MARKS.warn} ${warning}`),
      learn_schedule && scheduleText(learn_schedule),
      proposals ? waitingText(proposals) : undefined,
    ),
});

/** It starts no hub, since the status must be quick and change nothing. */
function runningHub({ flags, env }: Session['caller']): HubClient {
  return new HubClient(resolveTarget(flags, env), HUB_WAIT_MS, { startsLocalHub: false });
}

async function findTeamState(caller: Session['caller']): Promise<TeamState | null> {
  const hub = runningHub(caller);
  const team = teamFollowedBy(hub.target);
  return team ? teamState(team, hub) : null;
}

async function countProposals(caller: Session['caller']): Promise<number> {
  const { items, total } = await runningHub(caller).call('listProposals', { limit: 1 });
  return total ?? items.length;
}

function markOf({ status, detected, obstacle, pending_hooks }: HostState): string {
  if (obstacle) return MARKS.fail;
  if (status === 'installed') return pending_hooks ? MARKS.warn : MARKS.ok;
  return status === 'partial' || detected ? MARKS.warn : MARKS.skip;
}

function noteOn({ agent, status, detected, parts, problems, obstacle, disabled_by, pending_hooks }: HostState): string {
  const disabled = disabled_by && `The MCP server is disabled: ${disabled_by}.`;
  if (obstacle) return [obstacle.message, obstacle.fix, disabled].filter(Boolean).join(' ');
  if (problems.length > 0) return problems.join('; ');
  if (status === 'missing')
    return detected ? `connect it with \`memhub install --agent ${agent}\`` : 'not found on this machine';
  const trust = pending_hooks?.reason === 'awaiting_trust' && pendingText(pending_hooks);
  const lacking = Object.entries(parts).filter(([, state]) => state !== 'installed' && state !== 'disabled');
  const names = lacking.map(([part]) => PART_NAMES[part as Part]).join(', ');
  return [disabled, trust, names && `lacks: ${names}`].filter(Boolean).join(' ');
}
