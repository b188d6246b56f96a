// Claude Code's hook protocol, which Codex and ZCode also use.
import { isTable, type Table, valueAt } from '../../system/config-files/format.ts';
import { hookCommand, isOurHandler } from '../commands.ts';
import { itemInGroup, jsonConfig } from '../edits/config-edits.ts';
import type { Edit } from '../edits/edit.ts';
import type { Dialect, Machine } from '../host.ts';
import { acceptsContext, asText, DEFAULT_BLOCK_REASON, type EventTable, isCommandEvent, readEvent } from './payload.ts';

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
const SHELL_TOOLS = ['Bash', 'PowerShell'];

export const claudeDialect: Dialect = {
  toEvent(payload) {
    const fields = { ...payload, command: valueAt(payload, ['tool_input', 'command']) };
    return readEvent(CLAUDE_EVENTS, payload.hook_event_name, fields, SHELL_TOOLS.includes(payload.tool_name as string));
  },

  commandOutcome({ hook_event_name: name, error, is_interrupt, tool_response }) {
    if (name === 'PostToolUseFailure') {
      const [, code, output] = /^Exit code (\d+)(?:\n(.*))?$/s.exec(asText(error) ?? '') ?? [];
      return is_interrupt ? {} : { exit_code: Number(code), output };
    }
    const response = isTable(tool_response) ? tool_response : {};
    if (response.interrupted || response.backgroundTaskId) return {};
    // Only ZCode reports the exit code. Claude Code also sends this event for a non-zero code that it considers
    // harmless, such as grep's 1, and then sets `returnCodeInterpretation`.
    return { exit_code: response.exitCode ?? (response.returnCodeInterpretation ? undefined : 0) };
  },

  lastMessage: (payload) => payload.last_assistant_message,

  toOutput({ decision, reason = DEFAULT_BLOCK_REASON, context, notice }, { hook_event_name: hookEventName }) {
    // Never "allow": in Claude Code that would skip the user's own permission rules.
    if (decision === 'deny' && hookEventName === 'PreToolUse')
      return { hookSpecificOutput: { hookEventName, permissionDecision: 'deny', permissionDecisionReason: reason } };
    const additionalContext = acceptsContext(CLAUDE_EVENTS, hookEventName) ? context : undefined;
    if (!additionalContext && !notice) return undefined;
    return {
      systemMessage: notice,
      ...(additionalContext && { hookSpecificOutput: { hookEventName, additionalContext } }),
    };
  },
};

interface HookGroups {
  /** The path of the table that lists the events. */
  path?: string[];
  events: EventTable;
  shellMatcher: string;
  handlerOf(event: string): Table;
}

/** Hooks laid out as Claude Code's are: under each event, groups of a matcher and its handlers. */
export function hookGroups(file: string, { path = ['hooks'], events, shellMatcher, handlerOf }: HookGroups): Edit[] {
  return Object.entries(events).map(([name, event]) =>
    itemInGroup(jsonConfig(file), [...path, name], {
      group: isCommandEvent(event) ? { matcher: shellMatcher } : {},
      key: 'hooks',
      item: handlerOf(name),
      isOurs: isOurHandler,
    }),
  );
}

export function commandHandler(machine: Machine, host: string, event: string): Table {
  // In seconds. memhub's own limit is shorter; Codex allows SessionEnd no more than 3.
  return { type: 'command', command: hookCommand(machine, host), timeout: event === 'SessionEnd' ? 3 : 10 };
}

export interface HookFile {
  hooks?: Record<string, { hooks?: { type?: string }[] }[]>;
  [key: string]: unknown;
}
