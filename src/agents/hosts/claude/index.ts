import { join, resolve } from 'pathe';
import { readToolRules } from '../../allow-lists.ts';
import { mcpCommand, needsPowerShell } from '../../commands.ts';
import { jsonConfig, stringsInList } from '../../edits/config-edits.ts';
import { type Edit, inOneOf, ownFile } from '../../edits/edit.ts';
import { HARMLESS_TOOLS, POLICY_FILE, policyBlock, skillIn } from '../../edits/guidance.ts';
import { mcpEntry, projectMcpFile } from '../../edits/mcp-entry.ts';
import { CLAUDE_EVENTS, claudeDialect, commandHandler, type HookFile, hookGroups } from '../../hooks/claude-dialect.ts';
import { checkStrictJson } from '../../hooks/obstacles.ts';
import type { Host, Machine } from '../../host.ts';
import { thisMachine } from '../../machine.ts';
import { headless } from './headless.ts';
import { claudeMemory } from './memory-files.ts';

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

export const claude: Host = {
  id: 'claude',
  name: 'Claude Code',
  aliases: ['claudecode', 'claude-code'],
  programs: ['claude'],
  folder,
  folderVariable: 'CLAUDE_CONFIG_DIR',
  dialect: claudeDialect,
  activation: 'Start a new Claude Code session.',
  memory: claudeMemory(() => globalConfigFile(thisMachine())),
  headless,

  edits: (machine) => ({
    hook: hookGroups(settingsFile(machine), {
      events: CLAUDE_EVENTS,
      shellMatcher: 'Bash|PowerShell',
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
      stringsInList(
        jsonConfig(settingsFile(machine)),
        ['permissions', 'allow'],
        HARMLESS_TOOLS.map((tool) => `mcp__memhub__${tool}`),
      ),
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

  allowedCommands: (machine, root) =>
    [settingsFile(machine), join(root, '.claude/settings.json'), join(root, '.claude/settings.local.json')].flatMap(
      (file) =>
        readToolRules(machine, file, ['permissions', 'allow'], /^(Bash|PowerShell)$/, (inner) =>
          inner.replace(/:\*$/, ' *'),
        ),
    ),
};
