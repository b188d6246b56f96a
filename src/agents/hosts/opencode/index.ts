import { join, resolve } from 'pathe';
import { type Path, valueAt } from '../../../system/config-files/format.ts';
import { entriesAt } from '../../allow-lists.ts';
import { mcpCommand } from '../../commands.ts';
import { asList, type Config, itemInList, jsonConfig, tryReadConfig } from '../../edits/config-edits.ts';
import { type Edit, inOneOf, onlyUndone, ownFile } from '../../edits/edit.ts';
import { POLICY_FILE, projectAgentsFile, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { hooksDisabled } from '../../hooks/obstacles.ts';
import { shimDialect, shimFile } from '../../hooks/shim.ts';
import type { AllowedCommand, Host, Machine } from '../../host.ts';
import { findSwitch, is } from '../../server-switches.ts';
import { transcripts } from './sessions.ts';
import SHIM from './shim.js?raw';

const folder = ({ env, home }: Machine): string =>
  resolve(env.OPENCODE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode'));

/** The first takes precedence. OpenCode 2 does not read the last. */
const configFilesIn = (parent: string): string[] =>
  ['opencode.jsonc', 'opencode.json', 'config.json'].map((name) => join(parent, name));

/** Where OpenCode 2 has its MCP servers, and where OpenCode 1 has them. OpenCode 2 reads both. */
const SERVER_TABLES = [['mcp', 'servers'], ['mcp']];

/** OpenCode merges its files, and a list in an earlier one hides a later one's, so an edit goes where its key already is. */
function inConfig(machine: Machine, keys: Path[], editOf: (config: Config) => Edit): Edit[] {
  const files = configFilesIn(folder(machine));
  const chosen =
    files.find((file) => keys.some((key) => tryReadConfig(machine, jsonConfig(file), key))) ??
    files.slice(0, -1).find(machine.exists) ??
    files[1]!;
  return inOneOf(files.filter(machine.exists), chosen, (file) => editOf(jsonConfig(file)));
}

/** The entry is updated where it is, since a user who converts the file to OpenCode 2's form moves it. */
function serverEdits(machine: Machine): Edit[] {
  const { command, args } = mcpCommand(machine);
  const keys = SERVER_TABLES.map((table) => [...table, 'memhub']);
  return SERVER_TABLES.flatMap((table) =>
    inConfig(machine, keys, (config) => {
      const inUse = SERVER_TABLES.find((one) => tryReadConfig(machine, config, [...one, 'memhub'])) ?? SERVER_TABLES[1];
      const edit = mcpEntry(config, table, { type: 'local', command: [command, ...args] });
      return table === inUse ? edit : onlyUndone(edit);
    }),
  );
}

function allowedIn(machine: Machine, file: string): AllowedCommand[] {
  const config = tryReadConfig(machine, jsonConfig(file), []);
  const listed = asList(valueAt(config, ['permissions']))
    .filter((rule) => valueAt(rule, ['action']) === 'shell')
    .map((rule) => [String(valueAt(rule, ['resource'])), valueAt(rule, ['effect'])] as const);
  return [...entriesAt(config, ['permission', 'bash']), ...listed].flatMap(([rule, effect]) =>
    effect === 'allow' ? { file, rule, glob: rule } : [],
  );
}

export const opencode: Host = {
  id: 'opencode',
  name: 'OpenCode',
  aliases: ['open-code'],
  programs: ['opencode', 'opencode2'],
  folder,
  transcripts,
  dialect: shimDialect,
  activation: 'Restart OpenCode and send a prompt.',

  edits(machine) {
    // A global AGENTS.md would hide ~/.claude/CLAUDE.md from OpenCode.
    const policy = join(folder(machine), 'memhub.md');
    return {
      hook: [shimFile(join(folder(machine), 'plugins/memhub.js'), SHIM, machine, 'opencode')],
      mcp: serverEdits(machine),
      skill: sharedSkill(machine.home),
      policy: [
        ownFile(policy, POLICY_FILE),
        ...inConfig(machine, [['instructions']], (config) =>
          itemInList(
            config,
            ['instructions'],
            policy,
            (item) => item === policy || String(item).endsWith('/opencode/memhub.md'),
          ),
        ),
      ],
    };
  },

  projectEdits: projectAgentsFile,

  findObstacles: (machine) =>
    configFilesIn(folder(machine)).flatMap((file) =>
      hooksDisabled(
        file,
        asList(tryReadConfig(machine, jsonConfig(file), ['plugins'])).includes('-memhub') && '"plugins" lists -memhub',
      ),
    ),

  findServerSwitch(machine, root) {
    const configs = [join(root, '.opencode'), root, folder(machine)].flatMap(configFilesIn).map(jsonConfig);
    return [
      findSwitch(machine, configs, ['mcp', 'servers', 'memhub', 'disabled'], is(true)),
      findSwitch(machine, configs, ['mcp', 'memhub', 'enabled'], is(false)),
      ...['memhub*', 'memhub_*'].flatMap((tools) => [
        findSwitch(machine, configs, ['tools', tools], is(false)),
        findSwitch(machine, configs, ['permission', tools], is('deny')),
      ]),
    ].find(Boolean);
  },

  allowedCommands: (machine, root) =>
    [folder(machine), root].flatMap(configFilesIn).flatMap((file) => allowedIn(machine, file)),
};
