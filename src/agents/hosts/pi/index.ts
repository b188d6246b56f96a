import { join } from 'pathe';
import { resolveUserPath } from '../../../client/paths.ts';
import { mcpCommand } from '../../commands.ts';
import { jsonConfig, tryReadConfig } from '../../edits/config-edits.ts';
import { type Edit, inOneOf } from '../../edits/edit.ts';
import { policyBlock, projectAgentsFile, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { shimDialect, shimFile } from '../../hooks/shim.ts';
import type { Host, Machine } from '../../host.ts';
import { findSwitch, is } from '../../server-switches.ts';
import { oneShot } from './one-shot.ts';
import { transcripts } from './sessions.ts';
import SHIM from './shim.js?raw';

const folder = ({ env, home }: Machine): string => resolveUserPath(env.PI_CODING_AGENT_DIR || join(home, '.pi/agent'));

/** Pi reads the first of these that it finds, so a new file could hide the user's. */
function policyEdits(machine: Machine): Edit[] {
  const files = ['AGENTS.override.md', 'AGENTS.md', 'CLAUDE.md'].map((name) => join(folder(machine), name));
  const found = files.filter(machine.exists);
  return inOneOf(found, found[0] ?? files[1]!, policyBlock);
}

export const pi: Host = {
  id: 'pi',
  name: 'Pi',
  aliases: [],
  programs: ['pi'],
  programPath: 'pi-coding-agent',
  folder,
  folderVariable: 'PI_CODING_AGENT_DIR',
  transcripts,
  dialect: shimDialect,
  oneShot,
  activation: 'Restart Pi and send a prompt.',

  edits: (machine) => ({
    hook: [shimFile(join(folder(machine), 'extensions/memhub.js'), SHIM, machine, 'pi')],
    // By default Pi offers a server's tools only inside its scripting tool.
    mcp: [
      mcpEntry(jsonConfig(join(folder(machine), 'mcp.json')), ['mcpServers'], mcpCommand(machine), {
        exposure: 'direct',
      }),
    ],
    skill: sharedSkill(machine.home),
    policy: policyEdits(machine),
  }),

  projectEdits: projectAgentsFile,

  findServerSwitch(machine, root) {
    const configs = [join(root, '.pi'), folder(machine)].map((parent) => jsonConfig(join(parent, 'mcp.json')));
    const entry = ['mcpServers', 'memhub'];
    const showsSomeTools = configs.some((config) => tryReadConfig(machine, config, [...entry, 'toolExposure']));
    return (
      findSwitch(machine, configs, [...entry, 'enabled'], is(false)) ??
      (showsSomeTools ? undefined : findSwitch(machine, configs, [...entry, 'exposure'], is('hidden')))
    );
  },
};
