import { join, resolve } from 'pathe';
import { withSquareTags } from '../../../protocol/injected.ts';
import { isTable, valueAt } from '../../../system/config-files/format.ts';
import { TOML } from '../../../system/config-files/toml.ts';
import { asPrefix, filesIn, toolRules } from '../../allow-lists.ts';
import { hookCommand, mcpCommand } from '../../commands.ts';
import { jsonConfig, listOf, peek } from '../../edits/config-edits.ts';
import { policyBlock, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { hookGroups } from '../../hooks/claude-dialect.ts';
import { hooksOff } from '../../hooks/obstacles.ts';
import { BEFORE_COMPACTION, BLOCKED, type EventTable, readEvent, takesContext, textIn } from '../../hooks/payload.ts';
import type { Dialect, Host, Machine } from '../../host.ts';
import { memory } from './memory-files.ts';

const SHELL_TOOL = 'run_shell_command';
const EVENTS: EventTable = {
  // With text from SessionStart, a resumed session loses its first prompt.
  BeforeAgent: { type: 'prompt', with_boot: 'once' },
  BeforeTool: { type: 'pre_exec' },
  AfterTool: { type: 'post_exec', warns: true },
  AfterAgent: { type: 'stop' },
  PreCompress: BEFORE_COMPACTION,
  SessionEnd: { type: 'session_end' },
};

/** What the model is told of a command that ran to its end. It has no line for the exit code 0. */
const REPORT =
  /^(?:<untrusted_context[^>]*>\n)?Output: (.*?)(\nExit Code: (-?\d+))?(\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?(?:\nProcess Group PGID: \d+)?(?:\n<\/untrusted_context>)?$/s;

const dialect: Dialect = {
  toEvent(payload) {
    // Gemini sends this before every turn, and only then decides whether to compress.
    if (payload.trigger === 'auto') return undefined;
    // Another tool's SessionStart text comes in front of the first prompt.
    const prompt = textIn(payload.prompt)?.replace(/^<hook_context>.*?<\/hook_context>\s*/s, '');
    const fields = { ...payload, prompt, command: valueAt(payload, ['tool_input', 'command']) };
    return readEvent(EVENTS, payload.hook_event_name, fields, payload.tool_name === SHELL_TOOL);
  },

  commandOutcome({ tool_response }) {
    const { llmContent, returnDisplay, error } = isTable(tool_response) ? tool_response : {};
    const [report, output, codeLine = '', code = 0, signal] = REPORT.exec(textIn(llmContent) ?? '') ?? [];
    if (!report || signal || error) return {};
    // The user is shown the output alone, so a line that is there too is the command's own.
    if (returnDisplay === output + codeLine) return { exit_code: 0 };
    return { exit_code: Number(code), output: output === '(empty)' ? undefined : output };
  },

  // This is all that the agent said in the turn: Gemini does not mark where its last message begins.
  lastMessage: ({ prompt_response: text }) => (text === '[no response text]' ? undefined : text),

  toOutput({ decision, reason = BLOCKED, context, notice }, { hook_event_name: hookEventName }) {
    if (decision === 'deny') return { decision, reason };
    if (!takesContext(EVENTS, hookEventName) || !(context || notice)) return undefined;
    const hookSpecificOutput = context && { hookEventName, additionalContext: withSquareTags(context) };
    return { systemMessage: notice, hookSpecificOutput };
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
  dialect,
  activation: 'Start `gemini` in a folder that it trusts, and send a prompt.',
  memory,

  edits: (machine) => ({
    hook: hookGroups(settingsFile(machine), {
      events: EVENTS,
      shellMatcher: SHELL_TOOL,
      handlerOf: () => ({ type: 'command', name: 'memhub', command: hookCommand(machine, 'gemini'), timeout: 10_000 }),
    }),
    mcp: [mcpEntry(jsonConfig(settingsFile(machine)), ['mcpServers'], mcpCommand(machine))],
    skill: sharedSkill(homeOf(machine)),
    policy: [policyBlock(join(folder(machine), 'GEMINI.md'))],
  }),

  projectEdits: (root) => ({ policy: [policyBlock(join(root, 'GEMINI.md'))] }),

  obstacles(machine) {
    const setting = (key: string): unknown => peek(machine, jsonConfig(settingsFile(machine)), ['hooksConfig', key]);
    if (setting('enabled') === false) return hooksOff(settingsFile(machine), '"hooksConfig.enabled" is false');
    const isDisabled = listOf(setting('disabled')).includes('memhub');
    return hooksOff(settingsFile(machine), isDisabled && '"hooksConfig.disabled" lists memhub');
  },

  allowedCommands: (machine, root) =>
    [folder(machine), join(root, '.gemini')].flatMap((parent) => [
      ...toolRules(
        machine,
        join(parent, 'settings.json'),
        ['tools', 'allowed'],
        /^(run_shell_command|ShellTool)$/,
        asPrefix,
      ),
      ...filesIn(machine, join(parent, 'policies'), '.toml').flatMap((file) =>
        listOf(peek(machine, { file, format: TOML }, ['rule']))
          .flatMap((rule) => (valueAt(rule, ['decision']) === 'allow' ? (valueAt(rule, ['commandPrefix']) ?? []) : []))
          .map((rule) => ({ file, rule: String(rule), glob: asPrefix(String(rule)) })),
      ),
    ]),
};
