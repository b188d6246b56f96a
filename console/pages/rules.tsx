import type { VNode } from 'preact';
import type { RouteInput } from '../../src/protocol/routes.ts';
import type { Rule } from '../../src/protocol/rules.ts';
import { call } from '../api.ts';
import { useListing } from '../loading.ts';
import { placeOf } from '../memories/browse.tsx';
import { Button, Field, Form, Select } from '../ui/controls.tsx';
import { useRepoChoices } from '../ui/filters.tsx';
import { Badge, Page, Section, Table, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';

const whereOf = ({ repos, branch }: Pick<Rule, 'repos' | 'branch'>): string =>
  placeOf({ repo: repos[0] ?? null, branch });

function CommandRules(): VNode {
  const rules = useListing('listRules', {});
  return (
    <Section
      title="Shell commands"
      about="Checked before one of your agents runs a command. In a pattern, `*` is any text."
    >
      <Form<RouteInput<'addRule'>>
        inline
        submit="Add rule"
        onSubmit={(rule) => call('addRule', rule).then(rules.reload)}
      >
        <Select label="Action" name="action" choices={['deny', 'warn']} />
        <Field label="Pattern" name="pattern" placeholder="git push --force*" required />
        <Field label="Reason" name="reason" placeholder="The agent is told this" required />
        <Select label="Scope" name="repo" choices={[['', 'Every repository'], ...useRepoChoices()]} />
      </Form>
      <Table
        from={rules}
        empty={<Empty title="No rules yet">Add one to stop a command, or to warn the agent about it.</Empty>}
        columns={{
          Action: ({ action }) => <Badge text={action} />,
          Pattern: ({ pattern }) => <code>{pattern}</code>,
          Reason: ({ reason }) => reason,
          Scope: whereOf,
          '': ({ id, pattern }) => (
            <Button
              question={`Remove the rule for ${pattern}?`}
              onPress={() => call('removeRule', { id }).then(rules.reload)}
            >
              Remove
            </Button>
          ),
        }}
      />
    </Section>
  );
}

function EventRules(): VNode {
  const rules = useListing('listEventRules', {});
  return (
    <Section title="Events">
      <Table
        from={rules}
        empty={
          <Empty title="No event rules">
            An event rule sends a webhook, or starts a task, when an agent does something. See `memhub rule add --help`.
          </Empty>
        }
        columns={{
          On: ({ on, pattern }) => (
            <>
              {on} {pattern && <code>{pattern}</code>}
            </>
          ),
          Action: ({ action }) => <Badge text={action} />,
          What: ({ notify, task }) => notify ?? task,
          Scope: whereOf,
          '': ({ id }) => (
            <Button question="Remove this rule?" onPress={() => call('removeEventRule', { id }).then(rules.reload)}>
              Remove
            </Button>
          ),
        }}
      />
    </Section>
  );
}

function Deliveries(): VNode | null {
  const deliveries = useListing('listDeliveries', { limit: 10 });
  if (!deliveries.data?.length) return null;
  return (
    <Section title="Webhooks">
      <Table
        from={deliveries}
        empty={<Empty title="No webhooks sent" />}
        columns={{
          When: ({ created_at }) => <Time of={created_at} />,
          Status: ({ status }) => <Badge text={status} />,
          Attempts: ({ attempts }) => attempts,
          Error: ({ error }) => error,
        }}
      />
    </Section>
  );
}

export function Rules(): VNode {
  return (
    <Page title="Rules">
      <CommandRules />
      <EventRules />
      <Deliveries />
    </Page>
  );
}
