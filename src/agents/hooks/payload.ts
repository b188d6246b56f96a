// Turns the fields of a host's payload, which may hold anything, into an event.
import type { AgentEvent, Outcome } from '../../client/dispatch.ts';
import type { Dialect, Payload } from '../host.ts';

/** A host's names for its events, and what each means. */
export type EventTable = Record<string, AgentEvent>;

/** The host is about to compact its context and takes no reply, so boot comes again with the next prompt. */
export const BEFORE_COMPACTION: AgentEvent = { type: 'session_start', source: 'compact', transient: true };

export const BLOCKED = 'Blocked by a memhub rule.';

type Fields = Partial<Record<'session_id' | 'cwd' | 'source' | 'prompt' | 'command', unknown>>;

export function textIn(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}

/** `isShell` is false for any other tool: Codex's apply_patch has a `command` too, and it holds a patch. */
export function readEvent(events: EventTable, name: unknown, fields: Fields, isShell = true): AgentEvent | undefined {
  const meaning = typeof name === 'string' && Object.hasOwn(events, name) ? events[name] : undefined;
  if (!meaning || (isAboutCommand(meaning) && !isShell)) return undefined;
  return {
    session_id: textIn(fields.session_id)?.slice(0, 200),
    cwd: textIn(fields.cwd),
    source: textIn(fields.source)?.slice(0, 200),
    prompt: textIn(fields.prompt),
    command: textIn(fields.command),
    ...meaning,
  };
}

export function readOutcome(dialect: Dialect, { type }: AgentEvent, payload: Payload): Outcome {
  if (type === 'stop') return { output: textIn(dialect.lastMessage?.(payload)) };
  if (type !== 'post_exec') return {};
  try {
    const { exit_code, output } = dialect.commandOutcome(payload);
    return { exit_code: Number.isSafeInteger(exit_code) ? Number(exit_code) : undefined, output: textIn(output) };
  } catch {
    // A transcript that cannot be read must not pass for an outage of the hub.
    return {};
  }
}

export function isAboutCommand({ type }: AgentEvent): boolean {
  return type === 'pre_exec' || type === 'post_exec';
}

/** Whether a reply to this event can hold text for the model. After a turn, text would start the model again. */
export function takesContext(events: EventTable, name: unknown): boolean {
  const event = events[String(name)];
  if (event?.type === 'pre_exec') return !Object.values(events).some(({ warns }) => warns);
  return event !== BEFORE_COMPACTION && event?.type !== 'stop' && event?.type !== 'session_end';
}

/** For a host whose hooks cannot speak to the user: the model is told, and can pass it on. */
export function contextWithNotice({ context, notice }: { context?: string; notice?: string }): string | undefined {
  return [context, notice].filter(Boolean).join('\n\n') || undefined;
}
