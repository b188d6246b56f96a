import { join, resolve } from 'pathe';
import { valueAt } from '../../../system/config-files/format.ts';
import { readToolRules } from '../../allow-lists.ts';
import { mcpCommand, needsPowerShell } from '../../commands.ts';
import { asList, jsonConfig, stringsInList } from '../../edits/config-edits.ts';
import { type Edit, inOneOf, ownFile } from '../../edits/edit.ts';
import { HARMLESS_TOOLS, POLICY_FILE, policyBlock, skillIn } from '../../edits/guidance.ts';
import { mcpEntry, projectMcpFile } from '../../edits/mcp-entry.ts';
import { CLAUDE_EVENTS, claudeDialect, commandHandler, type HookFile, hookGroups } from '../../hooks/claude-dialect.ts';
import { checkStrictJson } from '../../hooks/obstacles.ts';
import type { Host, Machine } from '../../host.ts';
import { thisMachine } from '../../machine.ts';
import { findSwitch, lists, omitsMemhub } from '../../server-switches.ts';
import { headless } from './headless.ts';
import { claudeMemory } from './memory-files.ts';
import { oneShot } from './one-shot.ts';
import { transcripts } from './sessions.ts';
import { noteTask, takeTask } from './subagent-tasks.ts';
import { readLastMessage } from './transcript.ts';

const folder = ({ env, home }: Machine): string => resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'));
const settingsFile = (machine: Machine): string => join(folder(machine), 'settings.json');
const globalConfigFile = ({ env, home }: Machine): string => resolve(env.CLAUDE_CONFIG_DIR || home, '.claude.json');

/** Claude Code reads AGENTS.md only where CLAUDE.md imports it, or where there is no CLAUDE.md. */
function projectPolicy(root: string, machine: Machine): Edit[] {
  const [agents, ...own] = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'].map((name) => join(root, name));
  const found = own.find(machine.exists);
  const chosen = found && !/^@\S*AGENTS\.md\s*$/m.test(machine.read(found)) ? found : agents!;
  // AGENTS.md is not in this list: if Claude Code does not read it, a block there belongs to another host.
  return inOneOf(own, chosen, policyBlock);
}

const settingsFilesFor = (machine: Machine, root: string): string[] => [
  settingsFile(machine),
  join(root, '.claude/settings.json'),
  join(root, '.claude/settings.local.json'),
];

/** The lists of all the settings files are merged. `/mcp` turns a server off for one project. */
function findServerSwitch(machine: Machine, root: string): string | undefined {
  const namesIn = (servers: unknown): unknown[] => asList(servers).map((server) => valueAt(server, ['serverName']));
  // A list that also has commands or addresses may allow memhub by one of those.
  const omitsName = (servers: unknown): string | false =>
    namesIn(servers).every(Boolean) && omitsMemhub(namesIn(servers));
  const configs = settingsFilesFor(machine, root).map(jsonConfig);
  const inEach = (...search: [string[], (value: unknown) => string | false]): (string | undefined)[] =>
    configs.map((config) => findSwitch(machine, [config], ...search));
  const isAllowed = inEach(['allowedMcpServers'], (servers) => !omitsName(servers) && 'allows it').some(Boolean);
  return [
    findSwitch(
      machine,
      [jsonConfig(globalConfigFile(machine))],
      ['projects', root, 'disabledMcpServers'],
      lists('memhub'),
    ),
    ...inEach(['deniedMcpServers'], (servers) => lists('memhub')(namesIn(servers))),
    ...inEach(['permissions', 'deny'], lists('mcp__memhub', 'mcp__memhub__*', 'mcp__*')),
    ...(isAllowed ? [] : inEach(['allowedMcpServers'], omitsName)),
  ].find(Boolean);
}

export const claude: Host = {
  id: 'claude',
  name: 'Claude Code',
  aliases: ['claudecode', 'claude-code'],
  programs: ['claude'],
  folder,
  folderVariable: 'CLAUDE_CONFIG_DIR',
  dialect: {
    ...claudeDialect,
    previousMessage: ({ transcript_path }) => readLastMessage(transcript_path),
    noteTask,
    takeTask,
  },
  activation: 'Start a new Claude Code session.',
  memory: claudeMemory(() => globalConfigFile(thisMachine())),
  transcripts,
  headless,
  oneShot,

  edits: (machine) => ({
    hook: hookGroups(settingsFile(machine), {
      events: CLAUDE_EVENTS,
      shellMatcher: 'Bash|PowerShell',
      additions: { PreToolUse: 'Read|Edit|MultiEdit|NotebookEdit|Write|Agent|Task', SubagentStart: undefined },
      handlerOf: (event) => ({
        ...commandHandler(machine, 'claude', event),
        ...(needsPowerShell(machine) && { shell: 'powershell' }),
      }),
    }),
    // `mcpServers` in settings.json would be ignored.
    mcp: [
      mcpEntry(jsonConfig(globalConfigFile(machine)), ['mcpServers'], {
        type: 'stdio',
        ...mcpCommand(machine),
      }),
    ],
    permissions: [
      {
        ...stringsInList(
          jsonConfig(settingsFile(machine)),
          ['permissions', 'allow'],
          HARMLESS_TOOLS.map((tool) => `mcp__memhub__${tool}`),
        ),
        grantsPermission: true,
      },
    ],
    skill: skillIn(folder(machine)),
    policy: [ownFile(join(folder(machine), 'rules/memhub.md'), POLICY_FILE)],
  }),

  projectEdits: (root, machine) => ({ mcp: projectMcpFile(root), policy: projectPolicy(root, machine) }),

  findObstacles: (machine) =>
    checkStrictJson<HookFile>(machine, settingsFile(machine), ({ hooks = {}, disableAllHooks }) => {
      if (disableAllHooks === true) return '"disableAllHooks" is true';
      const broken = [hooks.PreToolUse ?? []].flat().some((group) => !Array.isArray(group?.hooks));
      return broken && 'an entry under PreToolUse has no "hooks" list';
    }),

  findServerSwitch,

  allowedCommands: (machine, root) =>
    settingsFilesFor(machine, root).flatMap((file) =>
      readToolRules(machine, file, ['permissions', 'allow'], /^(Bash|PowerShell)$/, (inner) =>
        inner.replace(/:\*$/, ' *'),
      ),
    ),
};
