// The hook protocol that Claude Code began and Codex shares.
import type { HookEvent } from '../protocol/recall.ts';
import { hookCommand, isOurHandler } from './commands.ts';
import { type Edit, hookGroup } from './edits.ts';
import type { Dialect, Machine, Obstacle } from './host.ts';

const EVENT_TYPES = {
  SessionStart: 'session_start',
  UserPromptSubmit: 'prompt',
  PreToolUse: 'pre_exec',
  PostToolUse: 'post_exec',
  PostToolUseFailure: 'post_exec',
  Stop: 'stop',
  SessionEnd: 'session_end',
} as const satisfies Record<string, HookEvent['type']>;
type EventName = keyof typeof EVENT_TYPES;

export const COMMON_EVENTS: EventName[] = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'Stop',
  'SessionEnd',
];
const SHELL_TOOLS = ['Bash', 'PowerShell'];

export const claudeDialect: Dialect = {
  toEvent(payload) {
    const text = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
    const name = String(payload.hook_event_name);
    if (!Object.hasOwn(EVENT_TYPES, name)) return undefined;
    const type = EVENT_TYPES[name as EventName];
    // Codex's apply_patch has a `command` too, and it holds a patch.
    if (type.endsWith('_exec') && !SHELL_TOOLS.includes(String(payload.tool_name))) return undefined;
    const exitCode = /^Exit code (\d{1,9})/.exec(text(payload.error) ?? '')?.[1];
    return {
      type,
      session_id: text(payload.session_id)?.slice(0, 200),
      cwd: text(payload.cwd),
      source: text(payload.source),
      prompt: text(payload.prompt),
      command: text((payload.tool_input as { command?: unknown } | null)?.command),
      exit_code: exitCode ? Number(exitCode) : undefined,
    };
  },

  toOutput({ decision, reason, context, notice }, { hook_event_name: hookEventName }) {
    // Never "allow": in Claude Code that would skip the user's own permission rules.
    if (decision === 'deny' && hookEventName === 'PreToolUse') {
      return {
        hookSpecificOutput: {
          hookEventName,
          permissionDecision: 'deny',
          permissionDecisionReason: reason ?? 'Blocked by a memhub rule.',
        },
      };
    }
    // Context on Stop would start the model again.
    const additionalContext = hookEventName === 'Stop' || hookEventName === 'SessionEnd' ? undefined : context;
    if (!additionalContext && !notice) return undefined;
    return {
      systemMessage: notice,
      ...(additionalContext && { hookSpecificOutput: { hookEventName, additionalContext } }),
    };
  },
};

interface HookOptions {
  host: string;
  events: EventName[];
  shellMatcher: string;
  handler?: object;
}

export function hookEdits(
  file: string,
  machine: Machine,
  { host, events, shellMatcher, handler }: HookOptions,
): Edit[] {
  return events.map((event) => {
    // In seconds. memhub's own limit is shorter; Codex allows SessionEnd no more than 3.
    const timeout = event === 'SessionEnd' ? 3 : 10;
    const matcher = EVENT_TYPES[event].endsWith('_exec') ? { matcher: shellMatcher } : {};
    return hookGroup(
      file,
      event,
      { ...matcher, hooks: [{ type: 'command', command: hookCommand(machine, host), timeout, ...handler }] },
      isOurHandler,
    );
  });
}

/** Both hosts drop a whole hook file over one flaw, and say nothing. `findFlaw` looks for the host's own kinds. */
export function ignoredFile(
  file: string,
  text: string,
  findFlaw: (config: HookFile) => string | false | undefined,
): Obstacle[] {
  let flaw: string | false | undefined;
  try {
    flaw = text.trim() !== '' && findFlaw(JSON.parse(text));
  } catch {
    flaw = 'it is not plain JSON (comments and trailing commas are not allowed there)';
  }
  return flaw
    ? [{ reason: 'hook_inactive', message: `The hooks in ${file} do not run: ${flaw}.`, fix: 'Correct that file.' }]
    : [];
}

export interface HookFile {
  hooks?: Record<string, { hooks?: { type?: string }[] }[]>;
  [key: string]: unknown;
}
