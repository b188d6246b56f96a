import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ApiKey, NewApiKey } from '../../src/protocol/accounts.ts';
import type { Address } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { useListing } from '../loading.ts';
import { Button, Field, Form, Select, type Values } from '../ui/controls.tsx';
import { Badge, Page, ShownOnce, Table, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';
import { OwnHubNotice } from './own-hub.tsx';

const GATEWAY = 'gateway';

/** The `key` drops one user's new secret when the page turns to another's. */
export function Keys({ query: { user } }: Address): VNode {
  return <KeysOf key={user} user={user} />;
}

function KeysOf({ user }: { user?: string }): VNode {
  const [keys, kbs] = [useListing('listKeys', { user }), useListing('listKeyLimits', { user }).data ?? []];
  const [made, setMade] = useState<NewApiKey>();
  const show = (key: NewApiKey): void => (setMade(key), keys.reload());
  const create = ({ name, opens }: Values): Promise<void> =>
    call('createKey', { name, user, ...(opens === GATEWAY ? { access: GATEWAY } : { kb: opens }) }).then(show);

  async function revoke(id: string): Promise<void> {
    await call('revokeKey', { id });
    setMade((shown) => (shown?.id === id ? undefined : shown));
    keys.reload();
  }

  const limits: [string, string][] = [
    ['', t('Everything')],
    ...kbs.map(({ id, name }): [string, string] => [id, t('Only {name}', { name })]),
    [GATEWAY, t('Only the LLM gateway')],
  ];
  const limitOf = ({ access, kb_id }: ApiKey): string =>
    limits.find(([value]) => value === (access === GATEWAY ? GATEWAY : (kb_id ?? '')))?.[1] ?? t('One knowledge base');

  return (
    <Page
      title={user ? t('Keys of {name}', { name: user }) : t('Keys')}
      about={t('`memhub login` creates a key for each machine. Create one here for a script or for CI.')}
    >
      <OwnHubNotice />
      <Form inline submit={t('Create key')} onSubmit={create}>
        <Field label={t('Name')} name="name" placeholder={t('What it is for')} required />
        <Select label={t('Access')} name="opens" choices={limits} />
      </Form>
      {made && (
        <ShownOnce
          about={t('Copy the key “{name}” now. It is not shown again.', { name: made.name })}
          text={made.api_key}
        />
      )}
      <Table
        from={keys}
        empty={<Empty title={t('No keys yet')} />}
        columns={{
          [t('Name')]: ({ name }) => name,
          [t('Key')]: ({ preview }) => <code>{preview}</code>,
          [t('Access')]: limitOf,
          [t('Made')]: ({ created_at }) => <Time of={created_at} />,
          '': ({ id, name, revoked_at }) =>
            revoked_at ? (
              <Badge text={t('revoked')} tone="bad" />
            ) : (
              <>
                <Button
                  question={t('Replace “{name}”? The old key stops working at once.', { name })}
                  onPress={() => call('regenerateKey', { id }).then(show)}
                >
                  {t('Regenerate')}
                </Button>
                <Button
                  look="danger"
                  question={t('Revoke “{name}”? It stops working at once.', { name })}
                  onPress={() => revoke(id)}
                >
                  {t('Revoke')}
                </Button>
              </>
            ),
        }}
      />
    </Page>
  );
}
