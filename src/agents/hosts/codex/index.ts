import { isDeepStrictEqual } from 'node:util';
import { join } from 'pathe';
import { NETWORK_VARIABLES } from '../../../client/program.ts';
import { TARGET_VARIABLES } from '../../../client/target.ts';
import { valueAt } from '../../../system/config-files/format.ts';
import { TOML } from '../../../system/config-files/toml.ts';
import { listFilesByExtension } from '../../allow-lists.ts';
import { mcpCommand } from '../../commands.ts';
import { tryReadConfig } from '../../edits/config-edits.ts';
import { type Edit, undoOnInstall } from '../../edits/edit.ts';
import { policyBlock, projectAgentsFile, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { CLAUDE_EVENTS, claudeDialect, commandHandler, type HookFile, hookGroups } from '../../hooks/claude-dialect.ts';
import { checkStrictJson } from '../../hooks/obstacles.ts';
import type { Dialect, Host, Machine } from '../../host.ts';
import { findSwitch, is, isEmptyList } from '../../server-switches.ts';
import { askCodexAboutHooks } from './app-server.ts';
import { checkHooksFeature, codexConfigFile, codexFolder, hooksFile, parsePrefixRules } from './config.ts';
import { headless } from './headless.ts';
import { memory } from './memory-files.ts';
import { oneShot } from './one-shot.ts';
import { transcripts } from './sessions.ts';
import { findCommand, readLastMessage, readTaskName } from './transcript.ts';
import { ADDITIONS, awaitsTrust } from './trust.ts';

const { PostToolUseFailure: _, ...EVENTS } = CLAUDE_EVENTS;

const dialect: Dialect = {
  ...claudeDialect,
  // Unlike Claude Code, Codex fires PostToolUse for a failed command too.
  commandOutcome({ transcript_path, tool_use_id, tool_response }) {
    const command = findCommand(transcript_path, tool_use_id);
    return {
      exit_code: valueAt(command, ['exit_code']),
      output: valueAt(command, ['aggregated_output']) || tool_response,
    };
  },
  previousMessage: ({ transcript_path }) => readLastMessage(transcript_path),
  takeTask: ({ transcript_path }) => readTaskName(transcript_path),
};

/** Codex gives an MCP server only the variables that it names. */
const MCP_VARIABLES = ['MEMHUB_HOME', ...TARGET_VARIABLES, 'MEMHUB_PROJECT', 'MEMHUB_AGENT_ID', ...NETWORK_VARIABLES];

/** The list is the user's to change. One that is still as 0.2.0 wrote it gets the variables that were added since. */
function serverEdit(machine: Machine): Edit {
  const config = { file: codexConfigFile(machine), format: TOML };
  const listed = tryReadConfig(machine, config, ['mcp_servers', 'memhub', 'env_vars']);
  const isOutdated = isDeepStrictEqual(
    listed,
    MCP_VARIABLES.filter((name) => name.toUpperCase() !== 'ALL_PROXY'),
  );
  const variables = { env_vars: MCP_VARIABLES };
  return mcpEntry(config, ['mcp_servers'], { ...mcpCommand(machine), ...(isOutdated && variables) }, variables);
}

/** Codex reads AGENTS.override.md in place of AGENTS.md, unless it is empty. */
function policyEdits(machine: Machine): Edit[] {
  const [usual, override] = ['AGENTS.md', 'AGENTS.override.md'].map((name) =>
    policyBlock(join(codexFolder(machine), name)),
  ) as [Edit, Edit];
  return [usual, machine.read(override.file).trim() ? override : undoOnInstall(override)];
}

export const codex: Host = {
  id: 'codex',
  name: 'Codex',
  aliases: [],
  programs: ['codex'],
  folder: codexFolder,
  folderVariable: 'CODEX_HOME',
  transcripts,
  dialect,
  activation: "Start `codex`, trust memhub's hooks when it asks (or with /hooks), and send a prompt.",
  removalNote: "Codex ties trust to position, so it may ask again about hooks that were listed after memhub's.",
  queryHooks: askCodexAboutHooks,
  awaitsTrust,
  memory,
  headless,
  oneShot,

  edits: (machine) => ({
    hook: hookGroups(hooksFile(machine), {
      events: EVENTS,
      shellMatcher: 'Bash',
      additions: ADDITIONS,
      handlerOf: (event) => commandHandler(machine, 'codex', event),
    }).map((edit) => ({ ...edit, forbidsBom: true })),
    mcp: [serverEdit(machine)],
    skill: sharedSkill(machine.home),
    policy: policyEdits(machine),
  }),

  projectEdits: projectAgentsFile,

  findObstacles: (machine) => [
    ...checkHooksFeature(machine),
    ...checkStrictJson<HookFile>(
      machine,
      hooksFile(machine),
      ({ hooks = {}, description: _description, ...others }) => {
        const [unknownKey] = Object.keys(others);
        if (unknownKey) return `Codex rejects the top-level key "${unknownKey}"`;
        const handlers = Object.values(hooks)
          .flat()
          .flatMap((group) => group?.hooks ?? []);
        return handlers.some((handler) => handler?.type === 'http') && 'Codex rejects handlers of the type "http"';
      },
    ),
  ],

  findServerSwitch(machine, root) {
    const configs = [join(root, '.codex/config.toml'), codexConfigFile(machine)].map((file) => ({
      file,
      format: TOML,
    }));
    return (
      findSwitch(machine, configs, ['mcp_servers', 'memhub', 'enabled'], is(false)) ??
      findSwitch(machine, configs, ['mcp_servers', 'memhub', 'enabled_tools'], isEmptyList)
    );
  },

  allowedCommands: (machine, root) =>
    [codexFolder(machine), join(root, '.codex')]
      .flatMap((parent) => listFilesByExtension(machine, join(parent, 'rules'), '.rules'))
      .flatMap((file) => parsePrefixRules(file, machine.read(file))),
};
