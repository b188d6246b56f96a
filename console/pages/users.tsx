import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { User } from '../../src/protocol/accounts.ts';
import type { RouteInput } from '../../src/protocol/routes.ts';
import type { NewUser } from '../../src/protocol/sign-in.ts';
import { hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { LOCALE, t } from '../language.ts';
import { useListing } from '../loading.ts';
import { useUser } from '../session.ts';
import { Button, Field, Form, Select } from '../ui/controls.tsx';
import { Badge, type Columns, Page, ShownOnce, Table, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';
import { OwnHubNotice } from './own-hub.tsx';
import { choicesOf } from './sharing.ts';

const ROLES = choicesOf<User['role']>(['member', 'admin']);

export function Users(): VNode {
  const [me, users] = [useUser(), useListing('listUsers', {})];
  const [invited, setInvited] = useState<NewUser>();
  const isAdmin = me.role === 'admin';
  // The oldest user is the hub's first admin, who stays one.
  const firstAdmin = users.more ? undefined : users.data?.at(-1)?.id;
  const showLink = (user: NewUser): void => (setInvited(user), users.reload());

  /** Either ends the user's link. */
  async function shutOut(route: 'disableUser' | 'removeUser', user: string): Promise<void> {
    await call(route, { user });
    setInvited((shown) => (shown?.id === user ? undefined : shown));
    users.reload();
  }

  const buttons: Columns<User> = {
    '': ({ id: user, name, disabled_at }) =>
      user !== me.id && (
        <>
          <a class="button" href={hrefOf('keys', { user: name })}>
            {t('Keys')}
          </a>
          {disabled_at ? (
            <Button onPress={() => call('enableUser', { user }).then(users.reload)}>{t('Enable')}</Button>
          ) : (
            <Button onPress={() => call('resetPassword', { user }).then(showLink)}>{t('New link')}</Button>
          )}
          {!disabled_at && user !== firstAdmin && (
            <Button
              question={t('Disable {name}? They are shut out until you enable them, and lose nothing.', { name })}
              onPress={() => shutOut('disableUser', user)}
            >
              {t('Disable')}
            </Button>
          )}
          {user !== firstAdmin && (
            <Button
              look="danger"
              question={t('Remove {name}? Their keys stop working, and nobody can read their private memories.', {
                name,
              })}
              onPress={() => shutOut('removeUser', user)}
            >
              {t('Remove')}
            </Button>
          )}
        </>
      ),
  };

  return (
    <Page
      title={t('Users')}
      about={t(isAdmin ? 'Add a colleague, and send them their link.' : 'An admin adds and removes users.')}
    >
      <OwnHubNotice />
      {isAdmin && (
        <Form<RouteInput<'addUser'>>
          inline
          submit={t('Add user')}
          onSubmit={(user) => call('addUser', user).then(showLink)}
        >
          <Field label={t('Name')} name="name" placeholder={t('A name or an e-mail address')} required />
          <Select label={t('Role')} name="role" choices={ROLES} />
        </Form>
      )}
      {invited && (
        <ShownOnce
          about={t('With this link {name} sets a password. It works once, until {day}.', {
            name: invited.name,
            day: new Date(invited.expires_at).toLocaleDateString(LOCALE, { dateStyle: 'long' }),
          })}
          text={invited.url}
        />
      )}
      <Table
        from={users}
        empty={<Empty title={t('No users')} />}
        columns={{
          [t('Name')]: ({ id, name, has_password, disabled_at }) => (
            <>
              {name} {id === me.id && <Badge text={t('you')} />}{' '}
              {disabled_at ? (
                <Badge text={t('disabled')} tone="bad" />
              ) : (
                !has_password && <Badge text={t('no password yet')} />
              )}
            </>
          ),
          [t('Role')]: ({ id, name, role }) =>
            isAdmin && id !== me.id && id !== firstAdmin ? (
              <Select
                bare
                label={t('Role of {name}', { name })}
                value={role}
                choices={ROLES}
                onChoose={(chosen) => call('changeUser', { user: id, role: chosen }).then(users.reload)}
              />
            ) : (
              t(role)
            ),
          [t('Added')]: ({ created_at }) => <Time of={created_at} />,
          ...(isAdmin && buttons),
        }}
      />
    </Page>
  );
}
