import { join, resolve } from 'pathe';
import { withSquareTags } from '../../../protocol/injected.ts';
import { isTable, valueAt } from '../../../system/config-files/format.ts';
import { TOML } from '../../../system/config-files/toml.ts';
import { listFilesByExtension, readToolRules, toPrefixGlob } from '../../allow-lists.ts';
import { hookCommand, mcpCommand } from '../../commands.ts';
import { asList, jsonConfig, tryReadConfig } from '../../edits/config-edits.ts';
import { policyBlock, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { hookGroups } from '../../hooks/claude-dialect.ts';
import { hooksDisabled } from '../../hooks/obstacles.ts';
import {
  acceptsContext,
  asText,
  BEFORE_COMPACTION,
  DEFAULT_BLOCK_REASON,
  type EventTable,
  lookUp,
  messageForUser,
  readEvent,
  RULE_CHECK,
} from '../../hooks/payload.ts';
import type { Dialect, Host, Machine } from '../../host.ts';
import { findSwitch, is, lists, omitsMemhub } from '../../server-switches.ts';
import { memory } from './memory-files.ts';
import { transcripts } from './sessions.ts';
import { outcomeOf, SHELL_TOOL, TOOLS } from './tools.ts';
import { readLastMessage, wasBootCompressed } from './transcript.ts';

const EVENTS: EventTable = {
  // With text from SessionStart, a resumed session loses its first prompt.
  BeforeAgent: { type: 'prompt', with_boot: 'once' },
  BeforeTool: RULE_CHECK,
  AfterTool: { type: 'post_exec', warns: true },
  AfterAgent: { type: 'stop' },
  PreCompress: BEFORE_COMPACTION,
  SessionEnd: { type: 'session_end' },
};

const dialect: Dialect = {
  toEvent(payload) {
    // Gemini sends this before every turn, and only then decides whether to compress.
    if (payload.trigger === 'auto') return undefined;
    // Another tool's SessionStart text comes in front of the first prompt.
    const prompt = asText(payload.prompt)?.replace(/^<hook_context>.*?<\/hook_context>\s*/s, '');
    const fields = { ...payload, prompt, input: payload.tool_input };
    const event = readEvent(lookUp(EVENTS, payload.hook_event_name), fields, lookUp(TOOLS, payload.tool_name));
    return event?.type === 'prompt' && wasBootCompressed(payload.transcript_path)
      ? { ...event, missed: 'boot' }
      : event;
  },

  commandOutcome: ({ tool_response }) => outcomeOf(isTable(tool_response) ? tool_response : {}),

  // This is all that the agent said in the turn: Gemini does not mark where its last message begins.
  lastMessage: ({ prompt_response: text }) => (text === '[no response text]' ? undefined : text),

  previousMessage: ({ transcript_path }) => readLastMessage(transcript_path),

  toOutput(answer, { hook_event_name: hookEventName }) {
    const { decision, reason = DEFAULT_BLOCK_REASON, context } = answer;
    if (decision === 'deny') return { decision, reason };
    const systemMessage = messageForUser(answer);
    if (!acceptsContext(EVENTS, hookEventName) || !(context || systemMessage)) return undefined;
    const hookSpecificOutput = context && { hookEventName, additionalContext: withSquareTags(context) };
    return { systemMessage, hookSpecificOutput };
  },
};

const homeOf = ({ env, home }: Machine): string => resolve(env.GEMINI_CLI_HOME || home);
const folder = (machine: Machine): string => join(homeOf(machine), '.gemini');
const settingsFile = (machine: Machine): string => join(folder(machine), 'settings.json');

export const gemini: Host = {
  id: 'gemini',
  name: 'Gemini CLI',
  aliases: ['gemini-cli', 'geminicli'],
  programs: ['gemini'],
  folder,
  folderVariable: 'GEMINI_CLI_HOME',
  transcripts,
  dialect,
  activation: 'Start `gemini` in a folder that it trusts, and send a prompt.',
  memory,

  edits: (machine) => ({
    hook: hookGroups(settingsFile(machine), {
      events: EVENTS,
      shellMatcher: SHELL_TOOL,
      additions: { AfterTool: '^(read_file|write_file|replace)$' },
      handlerOf: () => ({ type: 'command', name: 'memhub', command: hookCommand(machine, 'gemini'), timeout: 10_000 }),
    }),
    mcp: [mcpEntry(jsonConfig(settingsFile(machine)), ['mcpServers'], mcpCommand(machine))],
    skill: sharedSkill(homeOf(machine)),
    policy: [policyBlock(join(folder(machine), 'GEMINI.md'))],
  }),

  projectEdits: (root) => ({ policy: [policyBlock(join(root, 'GEMINI.md'))] }),

  findObstacles(machine) {
    const setting = (key: string): unknown =>
      tryReadConfig(machine, jsonConfig(settingsFile(machine)), ['hooksConfig', key]);
    if (setting('enabled') === false) return hooksDisabled(settingsFile(machine), '"hooksConfig.enabled" is false');
    const isDisabled = asList(setting('disabled')).includes('memhub');
    return hooksDisabled(settingsFile(machine), isDisabled && '"hooksConfig.disabled" lists memhub');
  },

  findServerSwitch(machine, root) {
    const settings = [join(root, '.gemini/settings.json'), settingsFile(machine)].map(jsonConfig);
    const enablement = jsonConfig(join(folder(machine), 'mcp-server-enablement.json'));
    return [
      findSwitch(machine, [enablement], ['memhub', 'enabled'], is(false)),
      ...settings.map((config) => findSwitch(machine, [config], ['mcp', 'excluded'], lists('memhub'))),
      findSwitch(machine, settings, ['mcp', 'allowed'], omitsMemhub),
    ].find(Boolean);
  },

  allowedCommands: (machine, root) =>
    [folder(machine), join(root, '.gemini')].flatMap((parent) => [
      ...readToolRules(
        machine,
        join(parent, 'settings.json'),
        ['tools', 'allowed'],
        /^(run_shell_command|ShellTool)$/,
        toPrefixGlob,
      ),
      ...listFilesByExtension(machine, join(parent, 'policies'), '.toml').flatMap((file) =>
        asList(tryReadConfig(machine, { file, format: TOML }, ['rule']))
          .flatMap((rule) => (valueAt(rule, ['decision']) === 'allow' ? (valueAt(rule, ['commandPrefix']) ?? []) : []))
          .map((rule) => ({ file, rule: String(rule), glob: toPrefixGlob(String(rule)) })),
      ),
    ]),
};
