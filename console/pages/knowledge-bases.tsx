import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { KnowledgeBase, KnowledgeBaseDraft } from '../../src/protocol/documents.ts';
import { type Address, go, hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { useListing, useRoute } from '../loading.ts';
import { useUser } from '../session.ts';
import { Button, Field, Form, Select } from '../ui/controls.tsx';
import { Badge, Page, Table } from '../ui/layout.tsx';
import { Empty, Loaded, Prose, toast } from '../ui/messages.tsx';
import { Members } from './members.tsx';
import { OwnHubNotice } from './own-hub.tsx';
import { choicesOf, SHARING, type Sharing, sharingOf, SHARINGS, thenReload } from './sharing.ts';

const TEXT_FIELDS = [
  ['name', t('Name')],
  ['description', t('Description')],
] as const;

type Texts = Partial<Pick<KnowledgeBase, 'name' | 'description'>>;

export function KnowledgeBases(): VNode {
  const kbs = useListing('listKnowledgeBases', {});
  return (
    <Page
      title={t('Knowledge bases')}
      about={t(
        'Agents recall from all of these. They save to your default one, which is never shared, unless you name another.',
      )}
    >
      <OwnHubNotice />
      <Form<{ name: string; description?: string; sharing: Sharing }>
        inline
        submit={t('Create')}
        onSubmit={({ sharing, ...texts }) =>
          call('createKnowledgeBase', { ...texts, ...SHARING[sharing] }).then(kbs.reload)
        }
      >
        {TEXT_FIELDS.map(([name, label]) => (
          <Field key={name} label={label} name={name} required={name === 'name'} />
        ))}
        <Select label={t('Shared with')} name="sharing" choices={choicesOf(SHARINGS)} />
      </Form>
      <Table
        from={kbs}
        empty={<Empty title={t('No knowledge bases')} />}
        columns={{
          [t('Name')]: ({ id, name, is_default }) => (
            <>
              <a href={hrefOf(`knowledge-bases/${id}`)}>{name}</a> {is_default && <Badge text={t('your default')} />}
            </>
          ),
          [t('Description')]: ({ description }) => description || undefined,
          [t('Shared with')]: (kb) => (kb.team_copy ? t('Your team, from its hub') : t(sharingOf(kb))),
          [t('Your role')]: ({ role }) => role && t(role),
          [t('Memories')]: ({ id, memories }) => <a href={hrefOf('memories', { kb: id })}>{memories}</a>,
        }}
      />
    </Page>
  );
}

/** Sends only what the user changed, with what it was, so that an older tab undoes nobody's change. */
function Settings({ kb, reload }: { kb: KnowledgeBase; reload(): void }): VNode {
  const [typed, setTyped] = useState<Texts>({});
  const [sentOver, setSentOver] = useState<Texts>({});
  const isCreator = kb.owner_id === useUser().id;
  const sharings = SHARINGS.filter((name) => isCreator || name !== 'Only its owner');

  async function save({ sharing = sharingOf(kb) }: { sharing?: Sharing }): Promise<void> {
    const change: Partial<KnowledgeBaseDraft> = { ...typed, ...(sharing !== sharingOf(kb) && SHARING[sharing]) };
    if (change.visibility === 'private' && !confirm(t('Everyone else loses access, and its members are removed.')))
      return;
    const replaced = Object.fromEntries(Object.keys(typed).map((field) => [field, kb[field as keyof Texts]]));
    const expected = { ...replaced, ...(change.visibility && { visibility: kb.visibility, team_role: kb.team_role }) };
    setSentOver(replaced);
    await thenReload(call('changeKnowledgeBase', { kb: kb.id, ...change, expected }), reload);
    setTyped({});
    setSentOver({});
    toast(t('Saved.'));
  }
  const remove = (): Promise<void> => call('removeKnowledgeBase', { kb: kb.id }).then(() => go('knowledge-bases'));

  return (
    <Form
      submit={t('Save')}
      onSubmit={save}
      actions={
        !kb.is_default && (
          <Button look="danger" question={t('Remove {name}?', { name: kb.name })} onPress={remove}>
            {t('Remove it')}
          </Button>
        )
      }
    >
      <div class="side-by-side">
        {TEXT_FIELDS.map(([name, label]) => (
          <Field
            key={name}
            label={label}
            name={name}
            value={typed[name] ?? kb[name]}
            required={name === 'name'}
            onInput={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })}
          />
        ))}
        {!kb.is_default && (
          <Select label={t('Shared with')} name="sharing" value={sharingOf(kb)} choices={choicesOf(sharings)} />
        )}
      </div>
      {TEXT_FIELDS.filter(([name]) => name in sentOver && sentOver[name] !== kb[name]).map(([name, label]) => (
        <p key={name} class="notice">
          {t('{field} was changed elsewhere to “{text}”. Saving again replaces that.', {
            field: label,
            text: kb[name],
          })}
        </p>
      ))}
    </Form>
  );
}

function Facts({ kb }: { kb: KnowledgeBase }): VNode {
  return (
    <>
      {kb.description && <p>{kb.description}</p>}
      <p class="facts">
        <Badge text={kb.team_copy ? t('Your team, from its hub') : t(sharingOf(kb))} />
        {kb.role && t('Your role: {role}', { role: t(kb.role) })}
      </p>
      {kb.team_copy && (
        <p class="notice">
          <Prose
            text={t(
              'This is your team’s knowledge base, and this machine keeps a copy in step with it. Its name, sharing and members are changed on the team’s hub: `memhub console --team` opens it.',
            )}
          />
        </p>
      )}
    </>
  );
}

export function KnowledgeBasePage({ id }: Address): VNode {
  const loading = useRoute('getKnowledgeBase', { kb: id! });
  return (
    <Loaded from={loading}>
      {(kb) => (
        <Page
          title={kb.name}
          actions={
            <a class="button" href={hrefOf('memories', { kb: kb.id })}>
              {t('{count} memory|{count} memories', { count: kb.memories })}
            </a>
          }
        >
          {kb.role === 'owner' && !kb.team_copy ? <Settings kb={kb} reload={loading.reload} /> : <Facts kb={kb} />}
          {!kb.is_default && !kb.team_copy && <Members kb={kb} onChange={loading.reload} />}
        </Page>
      )}
    </Loaded>
  );
}
