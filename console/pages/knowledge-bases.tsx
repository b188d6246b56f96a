import type { VNode } from 'preact';
import type { MemberRole } from '../../src/protocol/accounts.ts';
import type { KnowledgeBase, KnowledgeBaseDraft } from '../../src/protocol/documents.ts';
import type { RouteInput } from '../../src/protocol/routes.ts';
import { counted } from '../../src/protocol/text.ts';
import { type Address, go, hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { useListing, useRoute } from '../loading.ts';
import { useUser } from '../session.ts';
import { Button, Field, Form, Select } from '../ui/controls.tsx';
import { useUserNames } from '../ui/filters.tsx';
import { Badge, Page, Section, Table } from '../ui/layout.tsx';
import { Empty, Loaded, toast } from '../ui/messages.tsx';

const ROLES: MemberRole[] = ['reader', 'writer', 'owner'];

/** Visibility and the team's role, as one choice. */
const SHARING = {
  'Only its owner': { visibility: 'private' },
  'Its members': { visibility: 'members' },
  'Everyone reads': { visibility: 'team', team_role: 'reader' },
  'Everyone reads and writes': { visibility: 'team', team_role: 'writer' },
} satisfies Record<string, Partial<KnowledgeBaseDraft>>;
type Sharing = keyof typeof SHARING;
const SHARINGS = Object.keys(SHARING) as Sharing[];

function sharingOf(kb: KnowledgeBase): Sharing {
  return SHARINGS.find((name) =>
    Object.entries(SHARING[name]).every(([field, value]) => kb[field as 'visibility'] === value),
  )!;
}

interface Settings {
  name: string;
  description?: string;
  sharing?: Sharing;
}

function draftOf({ name, description = '', sharing }: Settings): KnowledgeBaseDraft {
  return { name, description, ...(sharing && SHARING[sharing]) };
}

function SettingsFields({ kb }: { kb?: KnowledgeBase }): VNode {
  return (
    <>
      <Field label="Name" name="name" defaultValue={kb?.name} required />
      <Field label="Description" name="description" defaultValue={kb?.description} />
      {!kb?.is_default && <Select label="Shared with" name="sharing" value={kb && sharingOf(kb)} choices={SHARINGS} />}
    </>
  );
}

export function KnowledgeBases(): VNode {
  const kbs = useListing('listKnowledgeBases', {});
  return (
    <Page
      title="Knowledge bases"
      about="Agents recall from all of these. They save to your default one, which is never shared, unless you name another."
    >
      <Form<Settings>
        inline
        submit="Create"
        onSubmit={(typed) => call('createKnowledgeBase', draftOf(typed)).then(kbs.reload)}
      >
        <SettingsFields />
      </Form>
      <Table
        from={kbs}
        empty={<Empty title="No knowledge bases" />}
        columns={{
          Name: ({ id, name, is_default }) => (
            <>
              <a href={hrefOf(`knowledge-bases/${id}`)}>{name}</a> {is_default && <Badge text="your default" />}
            </>
          ),
          Description: ({ description }) => description,
          'Shared with': sharingOf,
          'Your role': ({ role }) => role,
          Memories: ({ id, memories }) => <a href={hrefOf('memories', { kb: id })}>{memories}</a>,
        }}
      />
    </Page>
  );
}

function Members({ kb: { id: kb, role: ownRole }, onChange }: { kb: KnowledgeBase; onChange(): void }): VNode {
  const members = useListing('listMembers', { kb });
  const [me, names, isOwner] = [useUser(), useUserNames(), ownRole === 'owner'];
  const others = names.filter((name) => !members.data?.some((member) => member.name === name));
  const changed = (): void => (members.reload(), onChange());
  const setMember = (member: Omit<RouteInput<'setMember'>, 'kb'>): Promise<void> =>
    call('setMember', { ...member, kb }).then(changed);
  return (
    <Section
      title="Members"
      about="A reader recalls, a writer also saves and edits, and an owner also decides who is a member."
    >
      {isOwner && others.length > 0 && (
        <Form inline submit="Add member" onSubmit={setMember}>
          <Select key={others.join()} label="User" name="user" choices={others} />
          <Select label="Role" name="role" choices={ROLES} />
        </Form>
      )}
      <Table
        from={members}
        empty={<Empty title="No members" />}
        columns={{
          Name: ({ name }) => name,
          Role: ({ name, user_id, role }) =>
            isOwner ? (
              <Select
                bare
                label={`Role of ${name}`}
                value={role}
                choices={ROLES}
                onChoose={(chosen) => setMember({ user: user_id, role: chosen })}
              />
            ) : (
              role
            ),
          '': ({ name, user_id: user }) =>
            user === me.id
              ? !isOwner && (
                  <Button
                    question="Leave this knowledge base?"
                    onPress={() => call('removeMember', { kb, user }).then(() => go('knowledge-bases'))}
                  >
                    Leave
                  </Button>
                )
              : isOwner && (
                  <Button question={`Remove ${name}?`} onPress={() => call('removeMember', { kb, user }).then(changed)}>
                    Remove
                  </Button>
                ),
        }}
      />
    </Section>
  );
}

export function KnowledgeBasePage({ id }: Address): VNode {
  const loading = useRoute('getKnowledgeBase', { kb: id! });

  async function save(typed: Settings): Promise<void> {
    await call('changeKnowledgeBase', { kb: id!, ...draftOf(typed) });
    toast('Saved.');
    loading.reload();
  }
  const remove = (): Promise<void> => call('removeKnowledgeBase', { kb: id! }).then(() => go('knowledge-bases'));

  return (
    <Loaded from={loading}>
      {(kb) => (
        <Page
          title={kb.name}
          actions={
            <a class="button" href={hrefOf('memories', { kb: kb.id })}>
              {counted(kb.memories, 'memory', 'memories')}
            </a>
          }
        >
          {kb.role === 'owner' ? (
            <Form
              submit="Save"
              onSubmit={save}
              actions={
                !kb.is_default && (
                  <Button look="danger" question={`Remove ${kb.name}?`} onPress={remove}>
                    Remove it
                  </Button>
                )
              }
            >
              <div class="side-by-side">
                <SettingsFields kb={kb} />
              </div>
            </Form>
          ) : (
            <p>{kb.description}</p>
          )}
          {!kb.is_default && <Members kb={kb} onChange={loading.reload} />}
        </Page>
      )}
    </Loaded>
  );
}
