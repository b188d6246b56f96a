import { parse as parseLeniently } from 'jsonc-parser';
import { join, resolve } from 'pathe';
import { valueAt } from '../../../system/config-files/format.ts';
import { entriesAt, toPrefixGlob } from '../../allow-lists.ts';
import { hookCommand, mcpCommand } from '../../commands.ts';
import { asList, type Config, jsonConfig, tryReadConfig } from '../../edits/config-edits.ts';
import { ownJsonFile } from '../../edits/edit.ts';
import { policyBlock, projectAgentsFile, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry, projectMcpFile } from '../../edits/mcp-entry.ts';
import { hooksDisabled } from '../../hooks/obstacles.ts';
import {
  acceptsContext,
  asText,
  BEFORE_COMPACTION,
  contextWithNotice,
  DEFAULT_BLOCK_REASON,
  type EventTable,
  lookUp,
  readEvent,
} from '../../hooks/payload.ts';
import { findInTail, textIn } from '../../hooks/transcript.ts';
import type { Dialect, Host, Machine } from '../../host.ts';
import { thisMachine } from '../../machine.ts';
import { findSwitch, isEmptyList, lists } from '../../server-switches.ts';
import { transcripts } from './sessions.ts';
import { outcomeOf, TOOLS } from './tools.ts';

const EVENTS: EventTable = {
  sessionStart: { type: 'session_start' },
  userPromptSubmitted: { type: 'prompt', with_boot: 'after_compaction' },
  preCompact: BEFORE_COMPACTION,
  preToolUse: { type: 'pre_exec' },
  postToolUse: { type: 'post_exec' },
  agentStop: { type: 'stop' },
  sessionEnd: { type: 'session_end' },
};

/** Copilot gives the model this in place of a long output. */
const SAVED_OUTPUT = /^Output too large to read at once \(.*?\)\. Saved to: (.*-copilot-tool-output-[\w-]+\.txt)\n/;

const dialect: Dialect = {
  toEvent(payload) {
    const { hook_event_name: name, sessionId, agentId, parentAgentId, toolName, toolArgs, source } = payload;
    const fields = {
      ...payload,
      session_id: sessionId,
      subagent: parentAgentId && agentId,
      source: source === 'new' ? 'startup' : source,
      // GitHub documents toolArgs as JSON text; the program sends an object, or a bare patch.
      input: asText(toolArgs)?.trimStart().startsWith('{') ? parseLeniently(toolArgs as string) : toolArgs,
    };
    // A subagent's task comes as its first prompt. `subagentStart` does not have it.
    const isTask = name === 'userPromptSubmitted' && fields.subagent;
    return readEvent(isTask ? { type: 'subagent_start' } : lookUp(EVENTS, name), fields, lookUp(TOOLS, toolName));
  },

  commandOutcome({ toolResult }) {
    const text = asText(valueAt(toolResult, ['textResultForLlm'])) ?? '';
    return { ...outcomeOf(text), output_file: SAVED_OUTPUT.exec(text)?.[1] };
  },

  // There is no `lastMessage`: agentStop has none, and fires before the transcript has it.
  previousMessage: ({ sessionId }) =>
    findInTail(
      join(folder(thisMachine()), 'session-state', asText(sessionId) ?? '', 'events.jsonl'),
      '"assistant.message"',
      (record) =>
        valueAt(record, ['type']) === 'assistant.message' &&
        !valueAt(record, ['agentId']) &&
        textIn(valueAt(record, ['data', 'content'])),
    ),

  toOutput(answer, { hook_event_name: name }) {
    if (answer.decision === 'deny')
      return { permissionDecision: 'deny', permissionDecisionReason: answer.reason ?? DEFAULT_BLOCK_REASON };
    const additionalContext = acceptsContext(EVENTS, name) && contextWithNotice(answer);
    return additionalContext ? { additionalContext } : undefined;
  },
};

/**
 * Copilot denies a tool whose hook fails, so the command always exits 0. It names the event, which the payload does
 * not.
 */
function handler(machine: Machine, event: string): object {
  const command = hookCommand(machine, `copilot:${event}`);
  const script = machine.platform === 'win32' ? { powershell: `${command}; exit 0` } : { bash: command };
  return { type: 'command', ...script, timeoutSec: 10 };
}

const folder = ({ env, home }: Machine): string => resolve(env.COPILOT_HOME || join(home, '.copilot'));
const configIn = (machine: Machine, name: string): Config => jsonConfig(join(folder(machine), name));

export const copilot: Host = {
  id: 'copilot',
  name: 'Copilot CLI',
  aliases: ['copilot-cli', 'copilotcli'],
  programs: ['copilot'],
  folder,
  folderVariable: 'COPILOT_HOME',
  transcripts,
  dialect,
  activation: 'Start a new Copilot CLI session and send a prompt.',

  edits: (machine) => ({
    hook: [
      ownJsonFile(join(folder(machine), 'hooks/memhub.json'), {
        version: 1,
        hooks: Object.fromEntries(Object.keys(EVENTS).map((event) => [event, [handler(machine, event)]])),
      }),
    ],
    mcp: [
      mcpEntry(
        configIn(machine, 'mcp-config.json'),
        ['mcpServers'],
        { type: 'local', ...mcpCommand(machine) },
        { tools: ['*'] },
      ),
    ],
    skill: sharedSkill(machine.home),
    policy: [policyBlock(join(folder(machine), 'copilot-instructions.md'))],
  }),

  projectEdits: (root, machine) => ({ mcp: projectMcpFile(root), ...projectAgentsFile(root, machine) }),

  findObstacles(machine) {
    const settings = configIn(machine, 'settings.json');
    const isOff = tryReadConfig(machine, settings, ['disableAllHooks']) === true;
    return hooksDisabled(settings.file, isOff && '"disableAllHooks" is true');
  },

  findServerSwitch: (machine) =>
    findSwitch(machine, [configIn(machine, 'settings.json')], ['disabledMcpServers'], lists('memhub')) ??
    findSwitch(machine, [configIn(machine, 'mcp-config.json')], ['mcpServers', 'memhub', 'tools'], isEmptyList),

  allowedCommands(machine) {
    const config = configIn(machine, 'permissions-config.json');
    return entriesAt(tryReadConfig(machine, config, []), ['locations'])
      .flatMap(([, location]) => asList(valueAt(location, ['tool_approvals'])))
      .flatMap((approval) => asList(valueAt(approval, ['commandIdentifiers'])).map(String))
      .map((rule) => ({ file: config.file, rule, glob: toPrefixGlob(rule) }));
  },
};
