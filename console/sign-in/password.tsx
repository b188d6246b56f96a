import type { VNode } from 'preact';
import type { MIN_PASSWORD_CHARS } from '../../src/protocol/sign-in.ts';
import { call, keepToken } from '../api.ts';
import { t } from '../language.ts';
import { Field, Form } from '../ui/controls.tsx';
import { Page } from '../ui/layout.tsx';
import { Prose } from '../ui/messages.tsx';

/** A copy of the constant, since importing its value would add every schema to the bundle. */
const SHORTEST: typeof MIN_PASSWORD_CHARS = 10;

export function NewPassword({ focus }: { focus?: boolean }): VNode {
  return (
    <Field
      label={t('New password ({count} characters or more)', { count: SHORTEST })}
      name="password"
      type="password"
      autocomplete="new-password"
      minLength={SHORTEST}
      required
      focus={focus}
    />
  );
}

export function SignIn(): VNode {
  return (
    <Page title={t('Sign in')}>
      <Form<{ name: string; password: string }>
        submit={t('Sign in')}
        onSubmit={async (typed) => keepToken((await call('signIn', typed)).token)}
      >
        <Field label={t('Name')} name="name" autocomplete="username" required focus />
        <Field label={t('Password')} name="password" type="password" autocomplete="current-password" required />
      </Form>
      <p class="quiet">
        <Prose
          text={t(
            'No password? On a machine that is set up, `memhub console` signs you in. Or ask an admin for a link.',
          )}
        />
      </p>
    </Page>
  );
}
