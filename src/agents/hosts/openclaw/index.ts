import { join } from 'pathe';
import { resolveUserPath } from '../../../client/paths.ts';
import { JSON5 } from '../../../system/config-files/json5.ts';
import { directCommand } from '../../commands.ts';
import { type Config, listedStrings, listOf, namedEntry, peek } from '../../edits/config-edits.ts';
import { type Edit, ownJsonFile } from '../../edits/edit.ts';
import { policyBlock, projectAgentsFile, sharedSkill, skillIn } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { hooksOff } from '../../hooks/obstacles.ts';
import { textIn } from '../../hooks/payload.ts';
import { shimDialect, shimFile } from '../../hooks/shim.ts';
import type { Host, Machine } from '../../host.ts';
import SHIM from './shim.js?raw';

const CONSENT =
  "memhub's plugin may run inside OpenClaw, read your conversations with it, add to them and block commands.";

/** A `~` in OpenClaw's paths is its own home. */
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
  const configured = textIn(peek(machine, configOf(machine), ['agents', 'defaults', 'workspace']));
  return pathOf(machine, configured ?? (machine.env.OPENCLAW_WORKSPACE_DIR || join(folder(machine), 'workspace')));
}

/** OpenClaw finds it in `extensions`. A folder named in `plugins.load.paths` would stop OpenClaw if it went missing. */
function pluginEdits(machine: Machine, config: Config): Edit[] {
  const inPlugin = (name: string): string => join(folder(machine), 'extensions/memhub', name);
  const manifest = { id: 'memhub', name: 'memhub', activation: { onStartup: true }, configSchema: { type: 'object' } };
  const allowed = listedStrings(config, ['plugins', 'allow'], ['memhub']);
  // With no allow list every plugin may load, so starting one would switch the others off.
  const hasAllowList = listOf(peek(machine, config, ['plugins', 'allow'])).length > 0;
  const entry = namedEntry(config, ['plugins', 'entries', 'memhub'], {
    enabled: true,
    hooks: { allowConversationAccess: true },
  });
  return [
    shimFile(inPlugin('index.js'), SHIM, machine, 'openclaw'),
    ownJsonFile(inPlugin('package.json'), {
      name: 'memhub',
      version: '1.0.0',
      type: 'module',
      openclaw: { extensions: ['./index.js'] },
    }),
    ownJsonFile(inPlugin('openclaw.plugin.json'), manifest),
    ...[entry, ...(hasAllowList ? [allowed] : [])].map((edit) => ({ ...edit, consent: CONSENT })),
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
      // The server starts wherever OpenClaw did, and must save where the hooks recall.
      mcp: [mcpEntry(config, ['mcp', 'servers'], directCommand(machine, 'mcp', `--cwd=${workspace}`))],
      skill: isUsualFolder ? sharedSkill(machine.home) : skillIn(folder(machine)),
      // OpenClaw writes its own template only where there is no file yet.
      policy: machine.exists(instructions) ? [policyBlock(instructions)] : undefined,
    };
  },

  projectEdits: projectAgentsFile,

  obstacles(machine) {
    const config = configOf(machine);
    if (peek(machine, config, ['plugins', 'enabled']) === false)
      return hooksOff(config.file, '"plugins.enabled" is false');
    const isDenied = listOf(peek(machine, config, ['plugins', 'deny'])).includes('memhub');
    return hooksOff(config.file, isDenied && '"plugins.deny" lists memhub');
  },
};
