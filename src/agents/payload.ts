// Turns the fields of a host's payload, which may hold anything, into an event.
import type { AgentEvent } from '../client/dispatch.ts';

/** A host's names for its events, and what each means. */
export type EventTable = Record<string, AgentEvent>;

/** The host is about to compact its context and takes no reply, so boot comes again with the next prompt. */
export const BEFORE_COMPACTION: AgentEvent = { type: 'session_start', source: 'compact', transient: true };

export const BLOCKED = 'Blocked by a memhub rule.';

type Fields = Partial<Record<'session_id' | 'cwd' | 'source' | 'prompt' | 'command' | 'exit_code', unknown>>;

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
    exit_code: Number.isSafeInteger(fields.exit_code) ? Number(fields.exit_code) : undefined,
    ...meaning,
  };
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
