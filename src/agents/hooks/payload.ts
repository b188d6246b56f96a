// Helpers for dialects: they validate the fields of a host's payload, and turn them into an event.
import type { AgentEvent, Outcome } from '../../client/dispatch.ts';
import type { Dialect, Payload } from '../host.ts';

/** A host's names for its events, and what each means. */
export type EventTable = Record<string, AgentEvent>;

/**
 * The host is about to compact its context and ignores the reply, so the boot text is sent again with the next prompt.
 */
export const BEFORE_COMPACTION: AgentEvent = { type: 'session_start', source: 'compact', transient: true };

export const DEFAULT_BLOCK_REASON = 'Blocked by a memhub rule.';

type Fields = Partial<Record<'session_id' | 'cwd' | 'source' | 'prompt' | 'command', unknown>>;

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}

/** Command events count only if `isShell`: Codex's apply_patch tool has a `command` too, but it holds a patch. */
export function readEvent(events: EventTable, name: unknown, fields: Fields, isShell = true): AgentEvent | undefined {
  const meaning = typeof name === 'string' && Object.hasOwn(events, name) ? events[name] : undefined;
  if (!meaning || (isCommandEvent(meaning) && !isShell)) return undefined;
  return {
    session_id: asText(fields.session_id)?.slice(0, 200),
    cwd: asText(fields.cwd),
    source: asText(fields.source)?.slice(0, 200),
    prompt: asText(fields.prompt),
    command: asText(fields.command),
    ...meaning,
  };
}

export function readOutcome(dialect: Dialect, { type }: AgentEvent, payload: Payload): Outcome {
  if (type === 'stop') return { output: asText(dialect.lastMessage?.(payload)) };
  if (type !== 'post_exec') return {};
  try {
    const { exit_code, output } = dialect.commandOutcome(payload);
    return { exit_code: Number.isSafeInteger(exit_code) ? Number(exit_code) : undefined, output: asText(output) };
  } catch {
    // An unreadable transcript must not be mistaken for a hub outage.
    return {};
  }
}

export function isCommandEvent({ type }: AgentEvent): boolean {
  return type === 'pre_exec' || type === 'post_exec';
}

/** Whether the reply to this event can hold text for the model. At the end of a turn, text would restart the model. */
export function acceptsContext(events: EventTable, name: unknown): boolean {
  const event = events[String(name)];
  if (event?.type === 'pre_exec') return !Object.values(events).some(({ warns }) => warns);
  return event !== BEFORE_COMPACTION && event?.type !== 'stop' && event?.type !== 'session_end';
}

/** For a host whose hooks cannot show the user a message: the model gets the notice, and can pass it on. */
export function contextWithNotice({ context, notice }: { context?: string; notice?: string }): string | undefined {
  return [context, notice].filter(Boolean).join('\n\n') || undefined;
}
