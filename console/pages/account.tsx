import type { VNode } from 'preact';
import type { RouteInput } from '../../src/protocol/routes.ts';
import { go } from '../address.ts';
import { call, SESSION_EVENT } from '../api.ts';
import { t } from '../language.ts';
import { signOut, useUser } from '../session.ts';
import { NewPassword } from '../sign-in/password.tsx';
import { Button, Field, Form } from '../ui/controls.tsx';
import { Page, Section } from '../ui/layout.tsx';
import { toast } from '../ui/messages.tsx';

async function changePassword(typed: RouteInput<'changePassword'>): Promise<void> {
  await call('changePassword', typed);
  dispatchEvent(new Event(SESSION_EVENT));
  toast(t('The password is set.'));
  go('home');
}

export function Account(): VNode {
  const { name, role, has_password } = useUser();
  return (
    <Page title={name} about={t(role)} actions={<Button onPress={signOut}>{t('Sign out')}</Button>}>
      <Section title={t('Password')} about={t('Changing it signs out your other browsers. Your keys keep working.')}>
        <div class="narrow">
          <Form submit={t('Set the password')} onSubmit={changePassword}>
            <input hidden autocomplete="username" value={name} />
            {has_password && (
              <Field
                label={t('Current password')}
                name="current"
                type="password"
                autocomplete="current-password"
                required
              />
            )}
            <NewPassword />
          </Form>
        </div>
      </Section>
    </Page>
  );
}
