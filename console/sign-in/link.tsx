// The page that a one-time link opens.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { hrefOf } from '../address.ts';
import { call, keepToken } from '../api.ts';
import { useRoute } from '../loading.ts';
import { Field, Form, type Values } from '../ui/controls.tsx';
import { Page } from '../ui/layout.tsx';
import { Loaded, Problem } from '../ui/messages.tsx';
import { NewPassword } from './password.tsx';

async function spend(token: string, next: string, typed?: Values): Promise<void> {
  keepToken((await call('useLink', { ...typed, token })).token);
  location.replace(hrefOf(next));
}

function AtOnce({ token }: { token: string }): VNode {
  const [error, setError] = useState<unknown>();
  useEffect(() => void spend(token, 'memories').catch(setError), [token]);
  return <Problem error={error} />;
}

export function OneTimeLink({ token, signedInAs }: { token: string; signedInAs?: string }): VNode {
  const link = useRoute('readLink', { token });
  if (link.error)
    return (
      <Page title="This link does not work">
        <Problem error={link.error} />
        <a href={hrefOf('memories')}>{signedInAs ? `Continue as ${signedInAs}` : 'Sign in with a password'}</a>
      </Page>
    );
  return (
    <Loaded from={link}>
      {({ purpose, name }) => {
        if (purpose === 'first_admin')
          return (
            <Page title="Welcome to your hub" about="Choose a name and a password for its first admin.">
              <Form submit="Create the account" onSubmit={(typed) => spend(token, 'users', typed)}>
                <Field label="Name" name="name" autocomplete="username" required focus />
                <NewPassword />
              </Form>
            </Page>
          );
        if (purpose === 'password')
          return (
            <Page title="Choose a password">
              <Form submit="Save and sign in" onSubmit={(typed) => spend(token, 'install', typed)}>
                <Field label="Name" name="name" autocomplete="username" value={name} readOnly />
                <NewPassword focus />
              </Form>
            </Page>
          );
        if (!signedInAs || signedInAs === name) return <AtOnce token={token} />;
        // Ask first, or a colleague's link could switch accounts unnoticed, and saves would go to the wrong one.
        return (
          <Page title={`Switch to ${name}?`} about={`You are signed in as ${signedInAs}.`}>
            <Form
              submit={`Sign in as ${name}`}
              onSubmit={() => spend(token, 'memories')}
              actions={<a href={hrefOf('memories')}>Stay</a>}
            />
          </Page>
        );
      }}
    </Loaded>
  );
}
