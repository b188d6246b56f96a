// The page that a one-time link opens.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { hrefOf } from '../address.ts';
import { call, keepToken } from '../api.ts';
import { t } from '../language.ts';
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
  useEffect(() => void spend(token, 'home').catch(setError), [token]);
  return <Problem error={error} />;
}

export function OneTimeLink({ token, signedInAs }: { token: string; signedInAs?: string }): VNode {
  const link = useRoute('readLink', { token });
  if (link.error)
    return (
      <Page title={t('This link does not work')}>
        <Problem error={link.error} />
        <a href={hrefOf('home')}>
          {signedInAs ? t('Continue as {name}', { name: signedInAs }) : t('Sign in with a password')}
        </a>
      </Page>
    );
  return (
    <Loaded from={link}>
      {({ purpose, name }) => {
        if (purpose === 'first_admin')
          return (
            <Page title={t('Welcome to your hub')} about={t('Choose a name and a password for its first admin.')}>
              <Form submit={t('Create the account')} onSubmit={(typed) => spend(token, 'users', typed)}>
                <Field label={t('Name')} name="name" autocomplete="username" required focus />
                <NewPassword />
              </Form>
            </Page>
          );
        if (purpose === 'password')
          return (
            <Page title={t('Choose a password')}>
              <Form submit={t('Save and sign in')} onSubmit={(typed) => spend(token, 'install', typed)}>
                <Field label={t('Name')} name="name" autocomplete="username" value={name} readOnly />
                <NewPassword focus />
              </Form>
            </Page>
          );
        if (!signedInAs || signedInAs === name) return <AtOnce token={token} />;
        // Ask first, or a colleague's link could switch accounts unnoticed, and saves would go to the wrong one.
        return (
          <Page
            title={t('Switch to {name}?', { name })}
            about={t('You are signed in as {name}.', { name: signedInAs })}
          >
            <Form
              submit={t('Sign in as {name}', { name })}
              onSubmit={() => spend(token, 'home')}
              actions={<a href={hrefOf('home')}>{t('Stay')}</a>}
            />
          </Page>
        );
      }}
    </Loaded>
  );
}
