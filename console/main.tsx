import { type ComponentChildren, render, type VNode } from 'preact';
import { useAddress } from './address.ts';
import { Frame } from './frame.tsx';
import { onShortcut } from './keyboard.ts';
import { LOCALE } from './language.ts';
import { SignedIn, useSession } from './session.ts';
import { Authorize, Device } from './sign-in/approve.tsx';
import { OneTimeLink } from './sign-in/link.tsx';
import { SignIn } from './sign-in/password.tsx';
import { applyTheme } from './theme.tsx';
import { Problem } from './ui/messages.tsx';
import { Toast } from './ui/toast.tsx';

function Alone({ children }: { children: ComponentChildren }): VNode {
  return (
    <main class="card alone">
      <strong class="brand">memhub</strong>
      {children}
    </main>
  );
}

function Console(): VNode | null {
  const [address, session] = [useAddress(), useSession()];
  if (!session) return null;
  const { user, error } = session;
  if (error)
    return (
      <Alone>
        <Problem error={error} />
      </Alone>
    );
  if (address.page === 'link')
    return (
      <Alone>
        <OneTimeLink key={address.id} token={address.id ?? ''} signedInAs={user?.name} />
      </Alone>
    );
  if (!user)
    return (
      <Alone>
        <SignIn />
      </Alone>
    );
  return (
    <SignedIn.Provider key={user.id} value={user}>
      {address.page === 'authorize' ? (
        <Alone>
          <Authorize {...address} />
        </Alone>
      ) : address.page === 'device' ? (
        <Alone>
          <Device {...address} />
        </Alone>
      ) : (
        <Frame address={address} />
      )}
    </SignedIn.Provider>
  );
}

applyTheme();
document.documentElement.lang = LOCALE;
addEventListener('keydown', onShortcut);
render(
  <>
    <Console />
    <Toast />
  </>,
  document.body.appendChild(document.createElement('div')),
);
