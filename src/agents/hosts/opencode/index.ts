import { join, resolve } from 'pathe';
import type { Path } from '../../../system/config-files/format.ts';
import { entriesAt } from '../../allow-lists.ts';
import { mcpCommand } from '../../commands.ts';
import { type Config, itemInList, jsonConfig, tryReadConfig } from '../../edits/config-edits.ts';
import { type Edit, inOneOf, ownFile } from '../../edits/edit.ts';
import { POLICY_FILE, projectAgentsFile, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { shimDialect, shimFile } from '../../hooks/shim.ts';
import type { Host, Machine } from '../../host.ts';
import SHIM from './shim.js?raw';

const folder = ({ env, home }: Machine): string => resolve(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode');

const configFilesIn = (parent: string): string[] =>
  ['opencode.jsonc', 'opencode.json', 'config.json'].map((name) => join(parent, name));

/** OpenCode merges its files, and a list in an earlier one hides a later one's, so an edit goes where its key already is. */
function inConfig(machine: Machine, key: Path, editOf: (config: Config) => Edit): Edit[] {
  const files = configFilesIn(folder(machine));
  const chosen =
    files.find((file) => tryReadConfig(machine, jsonConfig(file), key)) ?? files.find(machine.exists) ?? files[1]!;
  return inOneOf(files.filter(machine.exists), chosen, (file) => editOf(jsonConfig(file)));
}

export const opencode: Host = {
  id: 'opencode',
  name: 'OpenCode',
  aliases: ['open-code'],
  programs: ['opencode'],
  folder,
  dialect: shimDialect,
  activation: 'Restart OpenCode and send a prompt.',

  edits(machine) {
    const { command, args } = mcpCommand(machine);
    // A global AGENTS.md would hide ~/.claude/CLAUDE.md from OpenCode.
    const policy = join(folder(machine), 'memhub.md');
    return {
      hook: [shimFile(join(folder(machine), 'plugins/memhub.js'), SHIM, machine, 'opencode')],
      mcp: inConfig(machine, ['mcp', 'memhub'], (config) =>
        mcpEntry(config, ['mcp'], { type: 'local', command: [command, ...args] }),
      ),
      skill: sharedSkill(machine.home),
      policy: [
        ownFile(policy, POLICY_FILE),
        ...inConfig(machine, ['instructions'], (config) =>
          itemInList(config, ['instructions'], policy, (item) => String(item).endsWith('/opencode/memhub.md')),
        ),
      ],
    };
  },

  projectEdits: projectAgentsFile,

  allowedCommands: (machine, root) =>
    [folder(machine), root]
      .flatMap(configFilesIn)
      .flatMap((file) =>
        entriesAt(tryReadConfig(machine, jsonConfig(file), ['permission']), ['bash']).flatMap(([rule, action]) =>
          action === 'allow' ? { file, rule, glob: rule } : [],
        ),
      ),
};
