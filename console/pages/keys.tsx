import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ApiKey, NewApiKey } from '../../src/protocol/accounts.ts';
import type { Address } from '../address.ts';
import { call } from '../api.ts';
import { useListing } from '../loading.ts';
import { Button, Field, Form, Select, type Values } from '../ui/controls.tsx';
import { useKbChoices } from '../ui/filters.tsx';
import { Badge, Page, ShownOnce, Table, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';

const GATEWAY = 'gateway';

export function Keys({ query: { user } }: Address): VNode {
  const [keys, kbs] = [useListing('listKeys', { user }), useKbChoices('read')];
  const [made, setMade] = useState<NewApiKey>();
  const show = (key: NewApiKey): void => (setMade(key), keys.reload());
  const create = ({ name, opens }: Values): Promise<void> =>
    call('createKey', { name, user, ...(opens === GATEWAY ? { access: GATEWAY } : { kb: opens }) }).then(show);

  const limits: [string, string][] = [
    ['', 'Everything'],
    ...kbs.map(([id, name]): [string, string] => [id, `Only ${name}`]),
    [GATEWAY, 'Only the LLM gateway'],
  ];
  const limitOf = ({ access, kb_id }: ApiKey): string =>
    limits.find(([value]) => value === (access === GATEWAY ? GATEWAY : (kb_id ?? '')))?.[1] ?? 'One knowledge base';

  return (
    <Page
      title={user ? `Keys of ${user}` : 'Keys'}
      about="`memhub login` creates a key for each machine. Create one here for a script or for CI."
    >
      <Form inline submit="Create key" onSubmit={create}>
        <Field label="Name" name="name" placeholder="What it is for" required />
        <Select label="Access" name="opens" choices={limits} />
      </Form>
      {made && <ShownOnce about={`Copy the key “${made.name}” now. It is not shown again.`} text={made.api_key} />}
      <Table
        from={keys}
        empty={<Empty title="No keys yet" />}
        columns={{
          Name: ({ name }) => name,
          Key: ({ preview }) => <code>{preview}</code>,
          Access: limitOf,
          Made: ({ created_at }) => <Time of={created_at} />,
          '': ({ id, name, revoked_at }) =>
            revoked_at ? (
              <Badge text="revoked" />
            ) : (
              <>
                <Button
                  question={`Replace “${name}”? The old key stops working at once.`}
                  onPress={() => call('regenerateKey', { id }).then(show)}
                >
                  Regenerate
                </Button>
                <Button
                  look="danger"
                  question={`Revoke “${name}”? It stops working at once.`}
                  onPress={() => call('revokeKey', { id }).then(keys.reload)}
                >
                  Revoke
                </Button>
              </>
            ),
        }}
      />
    </Page>
  );
}
