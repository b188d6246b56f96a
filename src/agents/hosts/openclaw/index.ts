import { join } from 'pathe';
import { resolveUserPath } from '../../../client/paths.ts';
import { JSON5 } from '../../../system/config-files/json5.ts';
import { directCommand } from '../../commands.ts';
import { asList, type Config, namedEntry, stringsInList, tryReadConfig } from '../../edits/config-edits.ts';
import { type Edit, onlyUndone, ownJsonFile } from '../../edits/edit.ts';
import { policyBlock, projectAgentsFile, sharedSkill, skillIn } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { hooksDisabled } from '../../hooks/obstacles.ts';
import { asText } from '../../hooks/payload.ts';
import { isConnected, shimDialect, shimFile } from '../../hooks/shim.ts';
import type { Host, Machine } from '../../host.ts';
import { findSwitch, is, lists } from '../../server-switches.ts';
import SHIM from './shim.js?raw';

const ENTRY = ['plugins', 'entries', 'memhub'];
const CONSENT =
  "memhub's plugin may run inside OpenClaw, read your conversations with it, add to them and block commands.";

/** In OpenClaw's paths, `~` means OPENCLAW_HOME if that is set. */
function pathOf({ env, home }: Machine, path: string): string {
  return resolveUserPath(path.replace(/^~(?=$|[\\/])/, () => env.OPENCLAW_HOME?.trim() || home));
}

function folder(machine: Machine): string {
  const { OPENCLAW_STATE_DIR: state, OPENCLAW_PROFILE: profile = 'default' } = machine.env;
  return pathOf(machine, state?.trim() || (/^(default)?$/i.test(profile) ? '~/.openclaw' : `~/.openclaw-${profile}`));
}

function configOf(machine: Machine): Config {
  const file = pathOf(machine, machine.env.OPENCLAW_CONFIG_PATH?.trim() || join(folder(machine), 'openclaw.json'));
  return { file, format: JSON5 };
}

function workspaceOf(machine: Machine): string {
  const configured = asText(tryReadConfig(machine, configOf(machine), ['agents', 'defaults', 'workspace']));
  return pathOf(machine, configured ?? (machine.env.OPENCLAW_WORKSPACE_DIR || join(folder(machine), 'workspace')));
}

/**
 * OpenClaw discovers the plugin in `extensions`. A folder in `plugins.load.paths` would stop OpenClaw if it went
 * missing.
 */
function pluginEdits(machine: Machine, config: Config): Edit[] {
  const inPlugin = (name: string): string => join(folder(machine), 'extensions/memhub', name);
  const manifest = {
    id: 'memhub',
    name: 'memhub',
    activation: { onStartup: true },
    configSchema: { type: 'object' },
    contracts: { agentToolResultMiddleware: ['openclaw', 'codex'] },
  };
  const allowed = stringsInList(config, ['plugins', 'allow'], ['memhub']);
  // With no allow list every plugin may load, so starting one would switch the others off.
  const hasAllowList = asList(tryReadConfig(machine, config, ['plugins', 'allow'])).length > 0;
  const entry = namedEntry(config, ENTRY, {
    enabled: true,
    hooks: { allowConversationAccess: true },
  });
  const switches = [entry, ...(hasAllowList ? [allowed] : [])].map((edit) => ({ ...edit, consent: CONSENT }));
  // Once memhub is connected, these are the user's.
  const areUsers =
    isConnected(machine, inPlugin('index.js'), config, ['mcp', 'servers']) && tryReadConfig(machine, config, ENTRY);
  return [
    shimFile(inPlugin('index.js'), SHIM, machine, 'openclaw'),
    ownJsonFile(inPlugin('package.json'), {
      name: 'memhub',
      version: '1.0.0',
      type: 'module',
      openclaw: { extensions: ['./index.js'] },
    }),
    ownJsonFile(inPlugin('openclaw.plugin.json'), manifest),
    ...(areUsers ? switches.map(onlyUndone) : switches),
  ];
}

export const openclaw: Host = {
  id: 'openclaw',
  name: 'OpenClaw',
  aliases: ['open-claw'],
  programs: ['openclaw'],
  folder,
  dialect: shimDialect,
  activation: 'Run `openclaw gateway restart`, and send a message.',

  edits(machine) {
    const config = configOf(machine);
    const workspace = workspaceOf(machine);
    const instructions = join(workspace, 'AGENTS.md');
    const isUsualFolder = folder(machine) === join(machine.home, '.openclaw');
    return {
      hook: pluginEdits(machine, config),
      // The server inherits OpenClaw's working folder. `--cwd` makes it save to the scope that the hooks recall from.
      mcp: [mcpEntry(config, ['mcp', 'servers'], directCommand(machine, 'mcp', `--cwd=${workspace}`))],
      skill: isUsualFolder ? sharedSkill(machine.home) : skillIn(folder(machine)),
      // Do not create AGENTS.md: OpenClaw writes its own template only if there is no file yet.
      policy: machine.exists(instructions) ? [policyBlock(instructions)] : undefined,
    };
  },

  projectEdits: projectAgentsFile,

  findObstacles(machine) {
    const config = configOf(machine);
    const setting = (...path: string[]): unknown => tryReadConfig(machine, config, path);
    const allowed = asList(setting('plugins', 'allow'));
    const causes = [
      setting('plugins', 'enabled') === false && '"plugins.enabled" is false',
      asList(setting('plugins', 'deny')).includes('memhub') && '"plugins.deny" lists memhub',
      allowed.length > 0 && !allowed.includes('memhub') && '"plugins.allow" does not list memhub',
      setting(...ENTRY, 'enabled') === false && '"plugins.entries.memhub.enabled" is false',
      setting(...ENTRY, 'hooks', 'allowConversationAccess') !== true &&
        '"plugins.entries.memhub.hooks.allowConversationAccess" is not true',
    ];
    return hooksDisabled(config.file, causes.find(Boolean));
  },

  findServerSwitch: (machine) =>
    findSwitch(machine, [configOf(machine)], ['mcp', 'servers', 'memhub', 'enabled'], is(false)) ??
    findSwitch(machine, [configOf(machine)], ['tools', 'deny'], lists('bundle-mcp', 'memhub__*')),
};
