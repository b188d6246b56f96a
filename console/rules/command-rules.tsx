import type { VNode } from 'preact';
import type { RouteInput } from '../../src/protocol/routes.ts';
import type { Rule } from '../../src/protocol/rules.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { useListing } from '../loading.ts';
import { useUser } from '../session.ts';
import { Button, Field, Form, Select } from '../ui/controls.tsx';
import { Badge, Section, Table } from '../ui/layout.tsx';
import { Empty, Prose } from '../ui/messages.tsx';
import { useIsTeamHub } from '../which-hub.ts';
import { addOrAsk, REFRESH_MS, ScopeChoice, scopeOf } from './shared.tsx';
import { TryCommand } from './try-command.tsx';

type Draft = RouteInput<'addRule'>;
type Fields = Omit<Draft, 'for_team'> & { audience?: 'team' };

async function questionFor({ pattern, repo, for_team }: Draft): Promise<string> {
  const held = (await call('listRules', {})).items.find(
    (rule) =>
      rule.pattern === pattern.trim() &&
      rule.team === (for_team ? 'all' : undefined) &&
      (repo ? rule.scope === 'repo' && rule.repos.includes(repo) : rule.scope === 'global'),
  );
  const values = { pattern, reason: held?.reason ?? '' };
  return held?.action === 'deny'
    ? t('A rule already denies {pattern}: “{reason}” Replace it?', values)
    : t('A rule already warns about {pattern}: “{reason}” Replace it?', values);
}

function add({ audience, ...fields }: Fields): Promise<Rule> {
  const draft = { ...fields, for_team: audience === 'team' };
  return addOrAsk(
    (replace) => call('addRule', { ...draft, replace }),
    () => questionFor(draft),
  );
}

function Audience({ team }: Rule): VNode {
  if (!team) return <span class="unbroken">{t('Only me')}</span>;
  return <Badge text={team === 'all' ? t('The whole team') : t("From the team's hub")} tone="good" />;
}

function aboutRemoving(rules: Rule[], isAdmin: boolean): string | undefined {
  if (rules.some(({ team }) => team === 'copy'))
    return t("A rule from the team's hub is changed in its console: `memhub console --team`.");
  return !isAdmin && rules.some(({ team }) => team) ? t("Only an admin can remove the team's rules.") : undefined;
}

export function CommandRules(): VNode {
  const rules = useListing('listRules', {}, REFRESH_MS);
  const [isAdmin, isTeamHub, all] = [useUser().role === 'admin', useIsTeamHub(), rules.data ?? []];
  const note = aboutRemoving(all, isAdmin);

  function removal({ id, pattern, team }: Rule): VNode | null {
    if (team === 'copy' || (team && !isAdmin)) return null;
    const question = team
      ? t('Remove the rule for {pattern}, for the whole team?', { pattern })
      : t('Remove the rule for {pattern}?', { pattern });
    return (
      <Button question={question} onPress={() => call('removeRule', { id }).finally(rules.reload)}>
        {t('Remove')}
      </Button>
    );
  }

  return (
    <Section
      title={t('Shell commands')}
      about={t('Checked before an agent runs a command. A pattern must match all of it, and `*` is any text.')}
    >
      <div class="rule-form">
        <Form<Fields> inline submit={t('Add rule')} onSubmit={(fields) => add(fields).then(rules.reload)}>
          <Select
            label={t('Action')}
            name="action"
            choices={[
              ['deny', t('deny')],
              ['warn', t('warn')],
            ]}
          />
          <Field label={t('Pattern')} name="pattern" placeholder="git push*--force*" required />
          <Field label={t('Reason')} name="reason" placeholder={t('The agent is told this')} required />
          <ScopeChoice />
          {isAdmin && isTeamHub && (
            <Select
              label={t('Applies to')}
              name="audience"
              choices={[
                ['', t('Only me')],
                ['team', t('The whole team')],
              ]}
            />
          )}
        </Form>
      </div>
      <Table
        from={rules}
        empty={
          <Empty title={t('No rules yet')}>{t('Add one to stop a command, or to warn the agent about it.')}</Empty>
        }
        columns={{
          [t('Action')]: ({ action }) => <Badge text={t(action)} tone={action === 'deny' ? 'bad' : undefined} />,
          [t('Pattern')]: ({ pattern }) => <code>{pattern}</code>,
          [t('Reason')]: ({ reason }) => reason,
          [t('Scope')]: scopeOf,
          ...(all.some(({ team }) => team) && { [t('Applies to')]: (rule: Rule) => <Audience {...rule} /> }),
          '': removal,
        }}
      />
      {note && (
        <p class="quiet">
          <Prose text={note} />
        </p>
      )}
      {all.length > 0 && <TryCommand rules={all} />}
    </Section>
  );
}
