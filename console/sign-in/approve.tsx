// The browser's part in `memhub login`.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { type Address, changeQuery } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { useRoute } from '../loading.ts';
import { useUser } from '../session.ts';
import { Button, Field, Form } from '../ui/controls.tsx';
import { Page, Time } from '../ui/layout.tsx';
import { Loaded, Problem, Sentence } from '../ui/messages.tsx';

function Decision({ decide }: { decide(approve: boolean): Promise<void> }): VNode {
  return (
    <>
      <p class="quiet">
        {t('It gets a key with all of {name}’s permissions. You can revoke it under Keys.', { name: useUser().name })}
      </p>
      <Form
        submit={t('Approve')}
        onSubmit={() => decide(true)}
        actions={<Button onPress={() => decide(false)}>{t('Deny')}</Button>}
      />
    </>
  );
}

export function Authorize({ query }: Address): VNode {
  const { code_challenge = '', redirect_uri = '', key_name, state = '' } = query;
  if (!/^http:\/\/(127\.0\.0\.1|\[::1\]):\d+\//.test(redirect_uri))
    return <Page title={t('This request is not from this machine')} about={t('Run `memhub login` again.')} />;

  async function decide(approve: boolean): Promise<void> {
    const answer = approve
      ? await call('authorize', { code_challenge, redirect_uri, key_name })
      : { error: 'access_denied' };
    location.replace(`${redirect_uri}?${new URLSearchParams({ ...answer, state })}`);
  }

  return (
    <Page
      title={t('Sign in the command line?')}
      about={t('Approve only if you have just run `memhub login` or `memhub setup` on this machine.')}
    >
      <p>
        <Sentence of="It identifies itself as {name}." values={{ name: <strong>{key_name}</strong> }} />
      </p>
      <Decision decide={decide} />
    </Page>
  );
}

function DeviceRequest({ user_code }: { user_code: string }): VNode {
  const request = useRoute('getDevice', { user_code });
  const [isApproved, setApproved] = useState<boolean>();
  if (isApproved) return <Page title={t('Approved')} about={t('Go back to the terminal. You can close this page.')} />;
  if (isApproved === false) return <Page title={t('Denied')} about={t('No key was issued to that device.')} />;
  if (request.error) return <CodeForm code={user_code} error={request.error} />;

  async function decide(approve: boolean): Promise<void> {
    await call('decideDevice', { user_code, approve });
    setApproved(approve);
  }

  return (
    <Page
      title={t('Sign in this device?')}
      about={t('Approve only if your own terminal shows this code. If someone sent it to you, deny it.')}
    >
      <Loaded from={request}>
        {({ key_name, address, created_at }) => (
          <>
            <p class="device-code">{user_code.toUpperCase().replace(/^(\w{4})\W*/, '$1-')}</p>
            <p>
              <Sentence
                of="{name} asked from {address}, {time}."
                values={{ name: <strong>{key_name}</strong>, address, time: <Time of={created_at} /> }}
              />
            </p>
            <Decision decide={decide} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function CodeForm({ code, error }: { code?: string; error?: unknown }): VNode {
  return (
    <Page title={t('Sign in a device')} about={t('Type the code that `memhub login` shows.')}>
      <Problem error={error} />
      <Form submit={t('Go on')} onSubmit={changeQuery}>
        <Field label={t('Code')} name="code" defaultValue={code} placeholder="XXXX-XXXX" required focus />
      </Form>
    </Page>
  );
}

export function Device({ query: { code } }: Address): VNode {
  return code ? <DeviceRequest key={code} user_code={code} /> : <CodeForm />;
}
