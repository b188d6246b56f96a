// What one hook of a session leaves for the next. The Runtime holds it in memory, so none of it is ever on disk.
import type { HookEvent } from '../protocol/hook-events.ts';
import { setMostRecent } from '../system/lru.ts';
import type { Struggles } from './struggles.ts';

const MAX_SESSIONS = 200;

export interface SessionState {
  /** The end of what the agent said when its last turn ended. */
  lastMessage?: string;
  /** In a monorepo, where the file that the agent touched last is. */
  inHand?: { repo?: string; package: string };
  struggles?: Struggles;
}

export class SessionStates {
  private readonly states = new Map<string, SessionState>();

  /** The state to read and change. The least recently used is dropped to make room. */
  of({ agent, session_id, subagent }: HookEvent): SessionState {
    if (!session_id) return {};
    const key = JSON.stringify([agent, session_id, subagent]);
    const state = this.states.get(key) ?? {};
    setMostRecent(this.states, key, state, MAX_SESSIONS);
    return state;
  }
}
