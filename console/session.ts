import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Me } from '../src/protocol/accounts.ts';
import { call, hasCode, hasToken, keepToken, SESSION_EVENT } from './api.ts';

/** Keeps a local hub running, since it exits when idle. */
const HEARTBEAT_MS = 60_000;

export interface Session {
  user?: Me['user'];
  /** Set if the request for the signed-in user failed. */
  error?: unknown;
}

/** Undefined until the hub has answered. */
export function useSession(): Session | undefined {
  const [session, setSession] = useState<Session>();
  useEffect(() => {
    async function check(): Promise<void> {
      try {
        setSession(hasToken() ? { user: (await call('me', {})).user } : {});
      } catch (error) {
        if (hasCode(error, 'auth_failed')) keepToken(undefined);
        else setSession((known) => known ?? { error });
      }
    }
    // `storage` fires when another tab signs in or out.
    for (const event of [SESSION_EVENT, 'storage']) addEventListener(event, check);
    setInterval(check, HEARTBEAT_MS);
    void check();
  }, []);
  return session;
}

export const SignedIn = createContext<Me['user'] | undefined>(undefined);

export function useUser(): Me['user'] {
  return useContext(SignedIn)!;
}

export async function signOut(): Promise<void> {
  await call('signOut', {});
  // Discards the editor's unsaved drafts.
  sessionStorage.clear();
  keepToken(undefined);
}
