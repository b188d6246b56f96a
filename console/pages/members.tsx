import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Member, MemberRole } from '../../src/protocol/accounts.ts';
import type { KnowledgeBase } from '../../src/protocol/documents.ts';
import { go } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { useListing } from '../loading.ts';
import { useUser } from '../session.ts';
import { Button, Form, Select } from '../ui/controls.tsx';
import { Badge, Section, Table } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';
import { choicesOf, ROLES, thenReload } from './sharing.ts';

const ABOUT = {
  private: t('Only you can read it. Adding a member shares it with them.'),
  members: t('A reader recalls, a writer also saves and edits, and an owner also decides who is a member.'),
  team: t('Everyone has access, and admins are owners. A member has the role given here in place of everyone’s.'),
};

export function Members({ kb, onChange }: { kb: KnowledgeBase; onChange(): void }): VNode {
  const { id, visibility, team_role } = kb;
  const [members, users] = [useListing('listMembers', { kb: id }), useListing('listUsers', { limit: 1000 }).data ?? []];
  const [me, isOwner] = [useUser(), kb.role === 'owner'];
  const others = users.filter((user) => !user.disabled_at && !members.data?.some(({ user_id }) => user_id === user.id));
  const reload = (): void => (members.reload(), onChange());
  // A change of visibility can add or remove members.
  useEffect(members.reload, [visibility]);

  function setRole(user: string, role: MemberRole, expected_role: MemberRole | 'none'): Promise<void> {
    const expected = { visibility, team_role };
    return thenReload(call('setMember', { kb: id, user, role, expected_role, expected }), reload);
  }

  function removalOf({ name, user_id: user, role }: Member): VNode | false {
    const remove = (): Promise<unknown> => call('removeMember', { kb: id, user });
    if (user === me.id && visibility === 'members')
      return (
        <Button question={t('Leave this knowledge base?')} onPress={() => remove().then(() => go('knowledge-bases'))}>
          {t('Leave')}
        </Button>
      );
    // Where the hub refuses the removal, its answer says why, and there is nothing to confirm.
    const isRefused = visibility === 'team' && role === 'reader' && team_role === 'writer';
    const question =
      visibility === 'team'
        ? t('Remove {name}? They keep the access that everyone has.', { name })
        : t('Remove {name}?', { name });
    return (
      isOwner && (
        <Button question={isRefused ? undefined : question} onPress={() => remove().then(reload)}>
          {t('Remove')}
        </Button>
      )
    );
  }

  return (
    <Section title={t('Members')} about={ABOUT[visibility]}>
      {isOwner && members.data && others.length > 0 && (
        <Form<{ user: string; role: MemberRole }>
          inline
          submit={t('Add member')}
          onSubmit={({ user, role }) => setRole(user, role, 'none')}
        >
          <Select label={t('User')} name="user" placeholder={t('Choose…')} choices={others.map(({ name }) => name)} />
          <Select label={t('Role')} name="role" choices={choicesOf(ROLES)} />
        </Form>
      )}
      <Table
        from={members}
        empty={<Empty title={t('No members')} />}
        columns={{
          [t('Name')]: ({ name, user_id }) => (
            <>
              {name}{' '}
              {users.some((user) => user.id === user_id && user.disabled_at) && (
                <Badge text={t('disabled')} tone="bad" />
              )}
            </>
          ),
          [t('Role')]: ({ name, user_id, role }) =>
            isOwner && user_id !== kb.owner_id ? (
              <Select
                bare
                label={t('Role of {name}', { name })}
                value={role}
                choices={choicesOf(ROLES)}
                onChoose={(chosen) => setRole(user_id, chosen, role)}
              />
            ) : (
              t(role)
            ),
          '': (member) => member.user_id !== kb.owner_id && removalOf(member),
        }}
      />
    </Section>
  );
}
