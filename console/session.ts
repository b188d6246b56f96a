import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Me } from '../src/protocol/accounts.ts';
import { call, hasCode, hasToken, keepToken, SESSION_EVENT } from './api.ts';
import { t } from './language.ts';
import { toast } from './ui/messages.tsx';

/** Keeps a local hub running, since it exits when idle. */
const HEARTBEAT_MS = 60_000;
const SIGN_OUT_MS = 3000;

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
        const me = hasToken() && (await call('me', {}));
        // The user may have signed out meanwhile.
        setSession(me && hasToken() ? { user: me.user } : {});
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

/** The browser forgets the session even if the hub cannot be told. */
export async function signOut(): Promise<void> {
  const isEnded = await new Promise<boolean>((resolve) => {
    setTimeout(resolve, SIGN_OUT_MS, false);
    call('signOut', {}).then(
      () => resolve(true),
      (error) => resolve(hasCode(error, 'auth_failed')),
    );
  });
  // Discards the editor's unsaved drafts.
  sessionStorage.clear();
  keepToken(undefined);
  if (!isEnded)
    toast(t('This browser is signed out. The hub did not answer, and ends the session by itself within a week.'));
}
