import { PARTS } from '../../agents/host.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { namedHosts } from '../agent-choice.ts';
import { defineCommand } from '../command.ts';
import { saveAndExplain, warnOfUnsavedStore } from '../connection.ts';
import { changesText, installInto, projectRoot } from '../host-changes.ts';
import { AGENT, ALLOW_RULES, DRY_RUN } from '../options.ts';

export const command = defineCommand({
  purpose:
    'Add the hooks, MCP server, skill and memory policy to agents. Files are backed up first, and running it again is safe.',
  args: {
    ...AGENT,
    hook: { type: 'boolean', default: true, description: 'Leave out the hooks' },
    mcp: { type: 'boolean', default: true, description: 'Leave out the MCP server' },
    skill: { type: 'boolean', default: true, description: 'Leave out the skill' },
    project: { type: 'boolean', description: "Write this repository's own files instead, for a team to commit" },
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
    warnOfUnsavedStore(flags);
    if ((flags.baseUrl || flags.apiKey) && !dryRun) {
      const { error } = await saveAndExplain((await session.workspace()).hub);
      if (error?.code === 'auth_failed')
        throw new MemhubError(error.code, error.message, 'Nothing was changed. Check the key and try again.');
    }
    const wanted = {
      hook: args.hook,
      mcp: args.mcp,
      permissions: args.mcp && args['allow-rules'],
      skill: args.skill,
      policy: true,
    };
    return installInto(list('agent'), { parts: PARTS.filter((part) => wanted[part]), dryRun, project }, session);
  },
  text: changesText,
});
