import { join, resolve } from 'pathe';
import { claudeDialect, COMMON_EVENTS, hookEdits, ignoredFile } from '../claude-dialect.ts';
import { mcpCommand, needsPowerShell } from '../commands.ts';
import { jsonStrings, ownFile } from '../edits.ts';
import { HARMLESS_TOOLS, POLICY_FILE, SKILL_FILE } from '../guidance.ts';
import type { Host, Machine } from '../host.ts';
import { jsonMcpEntry } from '../mcp-entry.ts';

const folder = ({ env, home }: Machine): string => resolve(env.CLAUDE_CONFIG_DIR || join(home, '.claude'));
const settingsFile = (machine: Machine): string => join(folder(machine), 'settings.json');

export const claude: Host = {
  id: 'claude',
  name: 'Claude Code',
  aliases: ['claudecode', 'claude-code'],
  program: 'claude',
  folder,
  dialect: claudeDialect,
  activation: 'Start a new Claude Code session.',

  edits: (machine) => ({
    hook: hookEdits(settingsFile(machine), machine, {
      host: 'claude',
      // A command that fails fires this in place of PostToolUse.
      events: [...COMMON_EVENTS, 'PostToolUseFailure'],
      shellMatcher: 'Bash|PowerShell',
      handler: needsPowerShell(machine) ? { shell: 'powershell' } : {},
    }),
    // `mcpServers` in settings.json would be ignored.
    mcp: [
      jsonMcpEntry(resolve(machine.env.CLAUDE_CONFIG_DIR || machine.home, '.claude.json'), ['mcpServers', 'memhub'], {
        type: 'stdio',
        ...mcpCommand(machine),
      }),
    ],
    permissions: [
      jsonStrings(
        settingsFile(machine),
        ['permissions', 'allow'],
        HARMLESS_TOOLS.map((tool) => `mcp__memhub__${tool}`),
      ),
    ],
    skill: [ownFile(join(folder(machine), 'skills/memhub/SKILL.md'), SKILL_FILE)],
    policy: [ownFile(join(folder(machine), 'rules/memhub.md'), POLICY_FILE)],
  }),

  obstacles: (machine) =>
    ignoredFile(settingsFile(machine), machine.read(settingsFile(machine)), ({ hooks = {}, disableAllHooks }) => {
      if (disableAllHooks === true) return '"disableAllHooks" is true';
      const broken = [hooks.PreToolUse ?? []].flat().some((group) => !Array.isArray(group?.hooks));
      return broken && 'an entry under PreToolUse has no "hooks" list';
    }),
};
