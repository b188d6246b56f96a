import { join } from 'pathe';
import { displayPath } from '../../../client/paths.ts';
import { isTable, valueAt } from '../../../system/config-files/format.ts';
import { JSONC } from '../../../system/config-files/jsonc.ts';
import { parseJson } from '../../../system/json.ts';
import { quoteForPowerShell, quoteForSh } from '../../../system/shell-quote.ts';
import { readToolRules, toPrefixGlob } from '../../allow-lists.ts';
import {
  type Command,
  directCommand,
  hookCommand,
  isOurHandler,
  mcpCommand,
  needsPowerShell,
  PORTABLE_MCP_COMMAND,
} from '../../commands.ts';
import {
  asList,
  itemInList,
  itemsOfAllLists,
  jsonConfig,
  sharedSetting,
  tryReadConfig,
} from '../../edits/config-edits.ts';
import { type Edit, ownFile } from '../../edits/edit.ts';
import { POLICY_FILE, sharedSkill } from '../../edits/guidance.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import { checkStrictJson } from '../../hooks/obstacles.ts';
import {
  acceptsContext,
  asText,
  BEFORE_COMPACTION,
  contextWithNotice,
  DEFAULT_BLOCK_REASON,
  type EventTable,
  lookUp,
  readEvent,
  RULE_CHECK,
  type ToolTable,
} from '../../hooks/payload.ts';
import { findInTail, textIn } from '../../hooks/transcript.ts';
import type { Dialect, Host, Machine } from '../../host.ts';
import { findSwitch, is } from '../../server-switches.ts';
import { transcripts } from './sessions.ts';

const EVENTS: EventTable = {
  sessionStart: { type: 'session_start' },
  beforeSubmitPrompt: { type: 'prompt', with_boot: 'after_compaction' },
  preCompact: BEFORE_COMPACTION,
  beforeShellExecution: RULE_CHECK,
  postToolUse: { type: 'post_exec', warns: true },
  // A command that fails fires this in place of postToolUse.
  postToolUseFailure: { type: 'post_exec', warns: true },
  // `stop` does not have the agent's last message, and not every version of the terminal agent sends this.
  afterAgentResponse: { type: 'stop', source: 'message' },
  stop: { type: 'stop' },
  sessionEnd: { type: 'session_end' },
};
/** Cursor also runs Claude Code's hooks, and sends `preToolUse` to that host's PreToolUse hook. */
const ALL_EVENTS: EventTable = { ...EVENTS, preToolUse: RULE_CHECK };
const TOOLS: ToolTable = { Shell: 'shell', Read: 'read', Write: 'edit', StrReplace: 'edit', Delete: 'edit' };
const FILE_MATCHER = '^(Read|Write|StrReplace|Delete)$';

const dialect: Dialect = {
  // Cursor is reported to block a command whose hook prints no JSON.
  emptyReply: {},

  toEvent(payload) {
    const { hook_event_name: name, tool_name: tool = 'Shell' } = payload;
    // The command did not run.
    if (payload.failure_type === 'permission_denied') return undefined;
    // Hooks run in ~/.cursor. On Windows a root is written `/c:/…`.
    const cwd = (asText(payload.cwd) ?? asText(valueAt(payload, ['workspace_roots', 0])))?.replace(
      /^\/(?=[a-z]:)/i,
      '',
    );
    const input = payload.tool_input ?? { command: payload.command };
    const fields = { prompt: payload.prompt, session_id: payload.conversation_id ?? payload.session_id, cwd, input };
    return readEvent(lookUp(ALL_EVENTS, name), fields, lookUp(TOOLS, tool));
  },

  commandOutcome({ hook_event_name: name, tool_output, error_message, failure_type, is_interrupt }) {
    if (name === 'postToolUseFailure') {
      if (is_interrupt || failure_type !== 'error') return {};
      // The message is the command's output, or names the exit code. Any code but 0 counts as a failure.
      const [, code = 1] = /^Command failed with exit code (\d+)/.exec(asText(error_message) ?? '') ?? [];
      return { exit_code: Number(code), output: error_message };
    }
    const result = parseJson(asText(tool_output) ?? '');
    // Cursor documents `stdout`, and is reported to send `output`.
    return isTable(result)
      ? {
          exit_code: result.exitCode,
          output: [result.output ?? result.stdout, result.stderr].filter(asText).join('\n'),
        }
      : { output: tool_output };
  },

  lastMessage: ({ text }) => text,

  previousMessage: ({ transcript_path }) =>
    findInTail(
      transcript_path,
      '"assistant"',
      (record) => valueAt(record, ['role']) === 'assistant' && textIn(valueAt(record, ['message', 'content'])),
    ),

  toOutput(answer, { hook_event_name: name }) {
    const { decision, reason = DEFAULT_BLOCK_REASON } = answer;
    if (decision === 'deny') return { permission: 'deny', agent_message: reason, user_message: reason };
    const additional_context = acceptsContext(ALL_EVENTS, name) ? contextWithNotice(answer) : undefined;
    return { ...(name === 'beforeSubmitPrompt' && { continue: true }), additional_context };
  },
};

/**
 * Prints JSON even if memhub is missing. A denial also exits 2, because Cursor is reported to lose a fast hook's
 * output.
 */
const SCRIPT =
  'reply=$("$0" hook handle cursor); printf %s "${reply:-"{}"}"; case $reply in ??permission*) exit 2; esac';

/** Cursor appends a here-document to this text, or pipes into it, so it must be one simple command. */
function commandOf(machine: Machine): string {
  if (machine.platform !== 'win32') return `/bin/sh -c ${quoteForSh(SCRIPT)} ${quoteForSh(machine.launcher)}`;
  if (!needsPowerShell(machine)) return hookCommand(machine, 'cursor');
  const { command, args } = directCommand(machine);
  return `${command} ${args.map(quoteForPowerShell).join(' ')} hook handle cursor`;
}

const folder = ({ home }: Machine): string => join(home, '.cursor');
const hooksFile = (machine: Machine): string => join(folder(machine), 'hooks.json');

function hookEdits(machine: Machine): Edit[] {
  const config = jsonConfig(hooksFile(machine));
  const handler = { command: commandOf(machine), timeout: 10 };
  const afterTool = (event: string, matcher: string): Edit =>
    itemInList(config, ['hooks', event], { ...handler, matcher }, isOurHandler, ['Shell', FILE_MATCHER]);
  return [
    ...Object.keys(EVENTS).map((event) =>
      event.startsWith('postToolUse')
        ? afterTool(event, 'Shell')
        : itemInList(config, ['hooks', event], handler, isOurHandler),
    ),
    { ...afterTool('postToolUse', FILE_MATCHER), isAddition: true },
    sharedSetting(config, ['version'], 1, (text) => itemsOfAllLists(JSONC.get(text, ['hooks'])).length > 0),
  ];
}

/** Cursor starts MCP servers in the user's home, so the workspace must be passed as an argument. */
function serverIn(parent: string, { command, args }: Command): Edit[] {
  const fields = { command, args: [...args, '--cwd=${workspaceFolder}'] };
  return [mcpEntry(jsonConfig(join(parent, '.cursor/mcp.json')), ['mcpServers'], fields)];
}

const RULE = `---\ndescription: How to use memhub, the long-term memory\nalwaysApply: true\n---\n\n${POLICY_FILE}`;

export const cursor: Host = {
  id: 'cursor',
  name: 'Cursor',
  aliases: ['cursor-agent'],
  programs: ['cursor', 'cursor-agent'],
  folder,
  transcripts,
  dialect,
  activation: 'Start a new chat in Cursor.',

  // No policy: Cursor keeps the user's own rules in its settings screen.
  edits: (machine) => ({
    hook: hookEdits(machine),
    mcp: serverIn(machine.home, mcpCommand(machine)),
    skill: sharedSkill(machine.home),
  }),

  projectEdits: (root) => ({
    mcp: serverIn(root, PORTABLE_MCP_COMMAND),
    policy: [ownFile(join(root, '.cursor/rules/memhub.mdc'), RULE)],
  }),

  runsOthersHooks: {
    isOwnPayload: (payload) => 'cursor_version' in payload,
    hasOwnHooks: (machine) =>
      itemsOfAllLists(tryReadConfig(machine, jsonConfig(hooksFile(machine)), ['hooks'])).some(isOurHandler),
  },

  findObstacles: (machine) => checkStrictJson(machine, hooksFile(machine)),

  // The editor's own switch is in its database, which is not read.
  findServerSwitch(machine, root) {
    const servers = [root, machine.home].map((parent) => jsonConfig(join(parent, '.cursor/mcp.json')));
    const project = root.match(/[a-z\d]+/gi)?.join('-') ?? '';
    const listFile = join(folder(machine), 'projects', project, 'mcp-disabled.json');
    const isListed = asList(parseJson(machine.read(listFile))).includes('memhub');
    return (
      findSwitch(machine, servers, ['mcpServers', 'memhub', 'disabled'], is(true)) ??
      (isListed ? `${displayPath(listFile)} lists memhub` : undefined)
    );
  },

  allowedCommands: (machine, root) =>
    [join(machine.env.CURSOR_CONFIG_DIR || folder(machine), 'cli-config.json'), join(root, '.cursor/cli.json')].flatMap(
      (file) =>
        readToolRules(machine, file, ['permissions', 'allow'], /^Shell$/, (inner) =>
          toPrefixGlob(inner.replace(':', ' ')),
        ),
    ),
};
