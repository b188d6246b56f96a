import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EventRule, NewEventRule } from '../../src/protocol/event-rules.ts';
import type { RouteInput } from '../../src/protocol/routes.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { useListing } from '../loading.ts';
import { useUser } from '../session.ts';
import { Button, Field, Form, Select } from '../ui/controls.tsx';
import { Badge, Section, ShownOnce, Table } from '../ui/layout.tsx';
import { Empty, Prose } from '../ui/messages.tsx';
import { useIsTeamHub } from '../which-hub.ts';
import { addOrAsk, EVENTS, REFRESH_MS, ScopeChoice, scopeOf } from './shared.tsx';

type Draft = RouteInput<'addEventRule'>;

interface FormProps {
  action: EventRule['action'];
  onAdded(rule: NewEventRule): void;
  onCancel(): void;
}

function EventRuleForm({ action, onAdded, onCancel }: FormProps): VNode {
  const [event, setEvent] = useState('stop');
  const isWebhook = action === 'notify';
  const question = isWebhook
    ? t('You have this webhook already. Give it a new secret? The old one stops working.')
    : t('You have this follow-up already. Replace it?');
  const add = (draft: Draft): Promise<NewEventRule> =>
    addOrAsk(
      (replace) => call('addEventRule', { ...draft, replace }),
      () => question,
    );

  return (
    <div class="card">
      <Form<Draft>
        submit={isWebhook ? t('Add webhook') : t('Add follow-up')}
        onSubmit={(draft) => add(draft).then(onAdded)}
        actions={<Button onPress={onCancel}>{t('Cancel')}</Button>}
      >
        {isWebhook ? (
          <Field label={t('Address')} name="notify" type="url" placeholder="https://example.com/hook" focus required />
        ) : (
          <Field label={t('Prompt')} name="task" placeholder={t('Review the last commit')} focus required />
        )}
        <div class="side-by-side">
          <Select
            label={t('Event')}
            name="on"
            choices={Object.entries(EVENTS).map(([name, phrase]) => [name, t(phrase)])}
            onChoose={setEvent}
          />
          {event.endsWith('_exec') && (
            <Field label={t('Only commands like')} name="pattern" placeholder="git commit*" />
          )}
          {!isWebhook && <Field label={t('Agent')} name="agent" placeholder={t("The event's agent")} />}
          <ScopeChoice />
        </div>
        <p class="quiet">
          <Prose
            text={
              isWebhook
                ? t('The hub sends a signed POST, or a message if the address is a chat bot’s. It holds no prompt.')
                : t("It runs on the event's machine, in the event's folder, if `memhub runtime allow` lists that.")
            }
          />
        </p>
      </Form>
    </div>
  );
}

export function EventRules(): VNode {
  const rules = useListing('listEventRules', {}, REFRESH_MS);
  // One state, so that opening a form puts the last secret away.
  const [{ adding, added }, setStep] = useState<{ adding?: EventRule['action']; added?: NewEventRule }>({});
  const [isAdmin, isTeamHub] = [useUser().role === 'admin', useIsTeamHub()];

  return (
    <Section
      title={t('Events')}
      about={t('Send a webhook, or start a follow-up task, when one of your agents does something.')}
      actions={
        <>
          {isAdmin && <Button onPress={() => setStep({ adding: 'notify' })}>{t('New webhook')}</Button>}
          <Button onPress={() => setStep({ adding: 'task' })}>{t('New follow-up')}</Button>
        </>
      }
    >
      {adding && isTeamHub && (
        <p class="notice">
          <Prose
            text={t(
              'A machine that joined with `--team` keeps its events to itself. Add its rules in its own console: `memhub console`.',
            )}
          />
        </p>
      )}
      {adding && (
        <EventRuleForm
          key={adding}
          action={adding}
          onAdded={(rule) => (setStep({ added: rule }), rules.reload())}
          onCancel={() => setStep({})}
        />
      )}
      {added?.secret && rules.data?.some(({ id }) => id === added.id) && (
        <ShownOnce
          about={t('This secret signs what is sent to {address}. It is not shown again.', { address: added.notify! })}
          text={added.secret}
        />
      )}
      <Table
        from={rules}
        empty={<Empty title={t('No event rules')}>{!isAdmin && t('Only an admin can add a webhook.')}</Empty>}
        columns={{
          [t('On')]: ({ on, pattern }) => (
            <>
              {t(EVENTS[on])} {pattern !== '*' && <code>{pattern}</code>}
            </>
          ),
          [t('Action')]: ({ action }) => <Badge text={action === 'notify' ? t('webhook') : t('follow-up')} />,
          [t('What')]: ({ notify, task, agent }) => (
            <span class="excerpt">
              {agent && <Badge text={agent} />} {notify ?? task}
            </span>
          ),
          [t('Scope')]: scopeOf,
          '': ({ id, notify }) => (
            <Button
              question={
                notify ? t('Remove the webhook to {address}?', { address: notify }) : t('Remove this follow-up?')
              }
              onPress={() => call('removeEventRule', { id }).finally(rules.reload)}
            >
              {t('Remove')}
            </Button>
          ),
        }}
      />
    </Section>
  );
}
