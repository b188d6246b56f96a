import { PARTS } from '../../agents/host.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { requireDocker } from '../../self/docker/compose.ts';
import type { DockerAddress } from '../../self/docker/env-file.ts';
import { namedHosts } from '../agent-choice.ts';
import { defineCommand } from '../command.ts';
import { leaveRemoteHub, saveConnectionAndWarn } from '../connection.ts';
import { changesText, installInto, projectRoot } from '../host-changes.ts';
import { AGENT, ALLOW_RULES, DRY_RUN } from '../options.ts';
import type { Session } from '../session.ts';
import { DOCKER_OPTIONS, dockerAddressFrom, startDockerHub } from '../setup/docker-step.ts';

export const command = defineCommand({
  purpose:
    'Add the hooks, MCP server, skill and memory policy to agents. Files are backed up first, and running it again is safe.',
  args: {
    ...AGENT,
    hook: { type: 'boolean', default: true, description: 'Leave out the hooks' },
    mcp: { type: 'boolean', default: true, description: 'Leave out the MCP server' },
    skill: { type: 'boolean', default: true, description: 'Leave out the skill' },
    project: { type: 'boolean', description: "Write this repository's own files instead, for a team to commit" },
    ...DOCKER_OPTIONS,
    ...ALLOW_RULES,
    ...DRY_RUN,
  },
  examples: [
    'memhub install',
    'memhub install --agent claude --dry-run',
    'memhub install --project --agent claude,cursor',
  ],
  async run({ args, list, ...session }) {
    const { flags, cwd } = session.caller;
    const project = args.project ? projectRoot(cwd) : undefined;
    const dryRun = Boolean(args['dry-run']);
    // A mistyped name must stop this before anything is saved.
    namedHosts(list('agent'));
    const address = dockerAddressFrom(args, session.caller);
    const started = args.docker && !dryRun ? await startInDocker(address, session) : undefined;
    if ((started || flags.baseUrl || flags.apiKey || flags.store) && !dryRun) {
      const { error } = await saveConnectionAndWarn(
        (started ?? (await session.workspace())).hub,
        started?.isFromSignIn,
      );
      if (error?.code === 'wrong_hub') throw MemhubError.from(error);
      if (error?.code === 'auth_failed')
        throw new MemhubError(error.code, error.message, 'Nothing was changed. Check the key and try again.');
      if (flags.store && error) throw MemhubError.from(error);
      if (flags.store) await leaveRemoteHub();
    }
    const wanted = {
      hook: args.hook,
      mcp: args.mcp,
      permissions: args.mcp && args['allow-rules'],
      skill: args.skill,
      policy: true,
    };
    const changes = await installInto(
      list('agent'),
      { parts: PARTS.filter((part) => wanted[part]), dryRun, project },
      session,
    );
    const docker = started?.docker;
    return { ...changes, docker, next_steps: [...changes.next_steps, ...(docker?.next_steps ?? [])] };
  },
  text: changesText,
});

async function startInDocker(
  address: DockerAddress,
  { caller: { env }, workspace }: Session,
): ReturnType<typeof startDockerHub> {
  await requireDocker();
  return startDockerHub(address, { env, timeoutMs: (await workspace()).settings.request_timeout_ms });
}
