// Claude Code's hook protocol, which Codex and ZCode also use.
import { isTable, type Table } from '../../system/config-files/format.ts';
import { hookCommand, isOurHandler } from '../commands.ts';
import { itemInGroup, jsonConfig } from '../edits/config-edits.ts';
import type { Edit } from '../edits/edit.ts';
import type { Dialect, Machine } from '../host.ts';
import {
  acceptsContext,
  asText,
  DEFAULT_BLOCK_REASON,
  type EventTable,
  isCommandEvent,
  lookUp,
  messageForUser,
  readEvent,
  type ToolTable,
} from './payload.ts';

export const CLAUDE_EVENTS: EventTable = {
  SessionStart: { type: 'session_start' },
  UserPromptSubmit: { type: 'prompt' },
  PreToolUse: { type: 'pre_exec' },
  PostToolUse: { type: 'post_exec' },
  Stop: { type: 'stop' },
  SessionEnd: { type: 'session_end' },
  // A command that fails fires this in place of PostToolUse.
  PostToolUseFailure: { type: 'post_exec' },
};
const ALL_EVENTS: EventTable = { ...CLAUDE_EVENTS, SubagentStart: { type: 'subagent_start' } };

const TOOLS: ToolTable = {
  Bash: 'shell',
  PowerShell: 'shell',
  Read: 'read',
  Edit: 'edit',
  MultiEdit: 'edit',
  NotebookEdit: 'edit',
  Write: 'edit',
  apply_patch: 'edit',
};

export const claudeDialect: Dialect = {
  toEvent(payload) {
    const fields = { ...payload, subagent: payload.agent_id, input: payload.tool_input };
    return readEvent(lookUp(ALL_EVENTS, payload.hook_event_name), fields, lookUp(TOOLS, payload.tool_name));
  },

  commandOutcome({ hook_event_name: name, error, is_interrupt, tool_response }) {
    if (name === 'PostToolUseFailure') {
      // Claude Code has cut this to 10,000 characters, and keeps no more of a failed command's output.
      const [, code, output] = /^(?:Exit code (\d+)(?:\n|$))?(.*)/s.exec(asText(error) ?? '')!;
      return is_interrupt ? {} : { exit_code: Number(code), output };
    }
    const response = isTable(tool_response) ? tool_response : {};
    if (response.interrupted || response.backgroundTaskId) return {};
    return {
      // Only ZCode reports the exit code. Claude Code also sends this event for a non-zero code that it considers
      // harmless, such as grep's 1, and then sets `returnCodeInterpretation`.
      exit_code: response.exitCode ?? (response.returnCodeInterpretation ? undefined : 0),
      output: [response.stdout, response.stderr].filter(asText).join('\n'),
      output_file: response.persistedOutputPath,
    };
  },

  lastMessage: (payload) => payload.last_assistant_message,

  toOutput(answer, { hook_event_name: hookEventName }) {
    const { decision, reason = DEFAULT_BLOCK_REASON, context } = answer;
    // Never "allow": in Claude Code that would skip the user's own permission rules.
    if (decision === 'deny' && hookEventName === 'PreToolUse')
      return { hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason: reason } };
    const additionalContext = acceptsContext(ALL_EVENTS, hookEventName) ? context : undefined;
    const systemMessage = messageForUser(answer);
    if (!additionalContext && !systemMessage) return undefined;
    return {
      systemMessage,
      ...(additionalContext && { hookSpecificOutput: { hookEventName, additionalContext } }),
    };
  },
};

interface HookGroups {
  /** The path of the table that lists the events. */
  path?: string[];
  events: EventTable;
  shellMatcher: string;
  /** Hooks that came later, each with its matcher. They follow the others, whose text and position must not change. */
  additions: Record<string, string | undefined>;
  handlerOf(event: string): Table;
}

/** Hooks laid out as Claude Code's are: under each event, groups of a matcher and its handlers. */
export function hookGroups(file: string, groups: HookGroups): Edit[] {
  const { path = ['hooks'], events, shellMatcher, additions, handlerOf } = groups;
  const first = Object.entries(events).map(([name, event]) => ({
    name,
    matcher: isCommandEvent(event) ? shellMatcher : undefined,
    isAddition: false,
  }));
  const all = [...first, ...Object.entries(additions).map(([name, matcher]) => ({ name, matcher, isAddition: true }))];
  return all.map(({ name, matcher, isAddition }) => ({
    ...itemInGroup(jsonConfig(file), [...path, name], {
      group: matcher ? { matcher } : {},
      matchers: all.filter((hook) => hook.name === name).map((hook) => hook.matcher),
      key: 'hooks',
      item: handlerOf(name),
      isOurs: isOurHandler,
    }),
    isAddition,
  }));
}

export function commandHandler(machine: Machine, host: string, event: string): Table {
  // In seconds. memhub's own limit is shorter; Codex allows SessionEnd no more than 3.
  return { type: 'command', command: hookCommand(machine, host), timeout: event === 'SessionEnd' ? 3 : 10 };
}

export interface HookFile {
  hooks?: Record<string, { matcher?: string; hooks?: { type?: string }[] }[]>;
  [key: string]: unknown;
}
