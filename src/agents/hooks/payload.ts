// Helpers for dialects: they validate the fields of a host's payload, and turn them into an event.
import { attempt } from 'es-toolkit';
import type { AgentEvent, Outcome } from '../../client/agent-event.ts';
import type { Answer } from '../../client/dispatch.ts';
import { valueAt } from '../../system/config-files/format.ts';
import type { Dialect, Payload } from '../host.ts';
import { touchedFiles } from './touched-files.ts';
import { readSavedOutput } from './transcript.ts';

/** A host's names for its events, and what each means. */
export type EventTable = Record<string, AgentEvent>;

/**
 * The host is about to compact its context and ignores the reply, so the boot text is sent again with the next prompt.
 */
export const BEFORE_COMPACTION: AgentEvent = { type: 'session_start', source: 'compact', transient: true };

/** For a host that takes no text before a command. Warnings and recall come after it, in an event that `warns`. */
export const RULE_CHECK: AgentEvent = { type: 'pre_exec', transient: true };

/** A host's names for the tools that memhub follows, and what each does. */
export type ToolTable = Record<string, 'shell' | 'read' | 'edit'>;

export const DEFAULT_BLOCK_REASON = 'Blocked by a memhub rule.';

type Fields = Partial<Record<'session_id' | 'subagent' | 'cwd' | 'source' | 'prompt' | 'input', unknown>>;

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}

export function lookUp<Value>(table: Record<string, Value>, name: unknown): Value | undefined {
  return typeof name === 'string' && Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Hosts send the same events for every tool. `use` says what this one does, and `fields.input` has its arguments. */
export function readEvent(
  meaning: AgentEvent | undefined,
  fields: Fields,
  use: ToolTable[string] | undefined,
): AgentEvent | undefined {
  if (!meaning) return undefined;
  const origin = {
    session_id: asText(fields.session_id)?.slice(0, 200),
    subagent: asText(fields.subagent)?.slice(0, 200),
    cwd: asText(fields.cwd),
  };
  if (!isCommandEvent(meaning))
    return { ...origin, source: asText(fields.source)?.slice(0, 200), prompt: asText(fields.prompt), ...meaning };
  if (use === 'shell') return { ...origin, command: asText(valueAt(fields.input, ['command'])), ...meaning };
  const files = use && !meaning.transient ? touchedFiles(fields.input) : [];
  return files.length > 0 ? { ...origin, type: 'file', files, access: use } : undefined;
}

/** Adds what may take a file's reading to find out. */
export function withDetails(dialect: Dialect, event: AgentEvent, payload: Payload): AgentEvent {
  // A full disk must not cost a subagent its standing orders.
  if (event.type === 'subagent_start')
    return { ...event, prompt: event.prompt ?? asText(attempt(() => dialect.takeTask?.(payload))[1]) };
  if (event.type === 'prompt') return { ...event, previousMessage: () => dialect.previousMessage?.(payload) };
  return { ...event, outcome: () => readOutcome(dialect, event, payload) };
}

function readOutcome(dialect: Dialect, { type }: AgentEvent, payload: Payload): Outcome {
  if (type === 'stop') return { output: asText(dialect.lastMessage?.(payload)) };
  if (type !== 'post_exec') return {};
  const { exit_code, output, output_file } = dialect.commandOutcome(payload);
  return {
    exit_code: Number.isSafeInteger(exit_code) ? Number(exit_code) : undefined,
    output: readSavedOutput(output_file, exit_code === 0) || asText(output),
  };
}

export function isCommandEvent({ type }: AgentEvent): boolean {
  return type === 'pre_exec' || type === 'post_exec';
}

/** Whether the reply to this event can hold text for the model. At the end of a turn, text would restart the model. */
export function acceptsContext(events: EventTable, name: unknown): boolean {
  const event = lookUp(events, name);
  return !event?.transient && event?.type !== 'stop' && event?.type !== 'session_end';
}

/** For a host whose hooks can show the user a message. */
export function messageForUser({ notice, recalled }: Answer): string | undefined {
  return [notice, recalled].filter(Boolean).join('\n') || undefined;
}

/** For a host whose hooks cannot: the model gets the notice, and can pass it on. */
export function contextWithNotice({ context, notice }: Answer): string | undefined {
  return [context, notice].filter(Boolean).join('\n\n') || undefined;
}
