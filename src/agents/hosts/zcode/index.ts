import { join } from 'pathe';
import { valueAt } from '../../../system/config-files/format.ts';
import { JSONC } from '../../../system/config-files/jsonc.ts';
import { type Command, directCommand, isOurHandler, mcpCommand } from '../../commands.ts';
import { asList, itemsOfAllLists, jsonConfig, sharedSetting, tryReadConfig } from '../../edits/config-edits.ts';
import { type Edit, onlyUndone } from '../../edits/edit.ts';
import { policyBlock, projectAgentsFile, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { CLAUDE_EVENTS, claudeDialect, hookGroups } from '../../hooks/claude-dialect.ts';
import { checkStrictJson } from '../../hooks/obstacles.ts';
import type { Host, Machine } from '../../host.ts';
import { findSwitch, is } from '../../server-switches.ts';

const { SessionEnd: _, ...EVENTS } = CLAUDE_EVENTS;

const folder = ({ home }: Machine): string => join(home, '.zcode');
const configFile = (machine: Machine): string => join(folder(machine), 'cli/config.json');

function handlersIn(config: unknown): unknown[] {
  return itemsOfAllLists(valueAt(config, ['hooks', 'events'])).flatMap((group) => asList(valueAt(group, ['hooks'])));
}

/**
 * `hooks.enabled` applies to every hook in the file, so it stays off if turning it on would start one of the user's.
 */
function enableHooksEdit(machine: Machine): Edit {
  const file = configFile(machine);
  const edit = sharedSetting(
    jsonConfig(file),
    ['hooks', 'enabled'],
    true,
    (text) => handlersIn(JSONC.get(text)).length > 0,
  );
  const config = tryReadConfig(machine, jsonConfig(file), []);
  const wasTurnedOff = valueAt(config, ['hooks', 'enabled']) === false && handlersIn(config).some(isOurHandler);
  if (wasTurnedOff) return onlyUndone(edit);
  return { ...edit, apply: (text) => (handlersIn(JSONC.get(text)).every(isOurHandler) ? edit.apply(text) : text) };
}

/** ZCode runs it without a shell, and reads the exit code 2 of a damaged launcher as "block this". */
function hookProcess(machine: Machine): Command {
  if (machine.platform === 'win32') return directCommand(machine, 'hook', 'handle', 'zcode');
  return { command: '/bin/sh', args: ['-c', '"$0" hook handle zcode || true', machine.launcher] };
}

export const zcode: Host = {
  id: 'zcode',
  name: 'ZCode',
  aliases: ['z-code'],
  programs: ['zcode'],
  folder,
  dialect: {
    ...claudeDialect,
    // ZCode documents no message that only the user sees.
    toOutput: (answer, payload) => claudeDialect.toOutput({ ...answer, recalled: undefined }, payload),
  },
  activation: 'Start a new ZCode session.',

  edits: (machine) => ({
    hook: [
      ...hookGroups(configFile(machine), {
        path: ['hooks', 'events'],
        events: EVENTS,
        shellMatcher: 'Bash',
        additions: { PreToolUse: 'Read|Edit|Write' },
        handlerOf: () => ({ type: 'process', ...hookProcess(machine), timeoutMs: 10_000 }),
      }),
      enableHooksEdit(machine),
    ],
    mcp: [mcpEntry(jsonConfig(configFile(machine)), ['mcp', 'servers'], { type: 'stdio', ...mcpCommand(machine) })],
    skill: sharedSkill(machine.home),
    policy: [policyBlock(join(folder(machine), 'AGENTS.md'))],
  }),

  projectEdits: projectAgentsFile,

  findServerSwitch: (machine) =>
    findSwitch(machine, [jsonConfig(configFile(machine))], ['mcp', 'servers', 'memhub', 'enabled'], is(false)),

  findObstacles: (machine) =>
    checkStrictJson(machine, configFile(machine), (config) => {
      if (valueAt(config, ['hooks', 'enabled']) !== true)
        return `"hooks.enabled" is not true${handlersIn(config).every(isOurHandler) ? '' : ', and turning it on would also start your own hooks there'}`;
      const isOff = handlersIn(config).some(
        (handler) => isOurHandler(handler) && valueAt(handler, ['enabled']) === false,
      );
      return isOff && 'one of memhub\'s has "enabled": false';
    }),
};
