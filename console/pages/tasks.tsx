import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RuntimeNode } from '../../src/protocol/node-link.ts';
import type { RouteInput } from '../../src/protocol/routes.ts';
import { go, hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { useListing } from '../loading.ts';
import { StatusBadge } from '../tasks/status.tsx';
import { Field, Form, Select } from '../ui/controls.tsx';
import { Badge, Page, Section, Table, Time } from '../ui/layout.tsx';
import { Empty, Prose } from '../ui/messages.tsx';
import { useFollowsTeam } from '../which-hub.ts';

export { TaskPage } from '../tasks/task.tsx';

const REFRESH_MS = 5000;
const KEY_END_CHARS = 6;

/** In an order that heartbeats do not change, and with names that tell namesakes apart. */
function steady(nodes: RuntimeNode[]): RuntimeNode[] {
  const nameOf = ({ id, name, node_key }: RuntimeNode): string =>
    nodes.some((other) => other.name === name && other.id !== id)
      ? `${name} (${node_key.slice(-KEY_END_CHARS)})`
      : name;
  return nodes
    .map((node) => ({ ...node, name: nameOf(node) }))
    .sort((one, other) => one.name.localeCompare(other.name) || one.id.localeCompare(other.id));
}

function TaskForm({ nodes }: { nodes: RuntimeNode[] }): VNode {
  // Chosen once: a machine that comes or goes must not move a task that is being typed.
  const [first] = useState((nodes.find(({ status }) => status === 'online') ?? nodes[0]!).node_key);
  return (
    <Form<RouteInput<'queueTask'>>
      inline
      submit={t('Run')}
      onSubmit={async (task) => go(`tasks/${(await call('queueTask', task)).id}`)}
    >
      <Field label={t('Prompt')} name="prompt" required />
      <Field label={t('Agent')} name="agent" placeholder="codex, claude, hermes" required />
      <Field label={t('Folder')} name="cwd" placeholder="~/code/shop" required />
      <Select
        label={t('Node')}
        name="node"
        value={first}
        choices={nodes.map(({ node_key, name, status }) => [
          node_key,
          status === 'online' ? name : t('{name} (offline)', { name }),
        ])}
      />
    </Form>
  );
}

export function Tasks(): VNode {
  const listed = useListing('listNodes', { limit: 1000 }, REFRESH_MS);
  const nodes = listed.data && steady(listed.data);
  return (
    <Page
      title={t('Nodes and tasks')}
      about={t('A node is one of your machines with the Runtime running. A task is one run of an agent there.')}
    >
      {useFollowsTeam() && (
        <p class="notice">
          <Prose
            text={t(
              "Your other machines, and the tasks of `memhub task run`, are in your team's console: `memhub console --team`.",
            )}
          />
        </p>
      )}
      <Section title={t('Nodes')}>
        <Table
          from={{ ...listed, data: nodes }}
          empty={
            <Empty title={t('No nodes yet')}>{t('Run `memhub runtime start` on a machine that is set up.')}</Empty>
          }
          columns={{
            [t('Name')]: ({ name }) => name,
            [t('Status')]: ({ status }) => <Badge text={t(status)} tone={status === 'online' ? 'good' : undefined} />,
            [t('Platform')]: ({ platform }) => platform,
            [t('Version')]: ({ version }) => version,
            [t('Last seen')]: ({ last_heartbeat_at }) => <Time of={last_heartbeat_at} />,
          }}
        />
      </Section>
      <Section title={t('Tasks')}>
        {nodes?.[0] && (
          <div class="task-form">
            <TaskForm nodes={nodes} />
          </div>
        )}
        <Table
          from={useListing('listTasks', { limit: 20 }, REFRESH_MS)}
          empty={
            <Empty title={t('No tasks yet')}>
              {t('Once there is a node, start one here or with `memhub task run`.')}
            </Empty>
          }
          columns={{
            [t('Prompt')]: ({ id, prompt }) => (
              <a class="excerpt" href={hrefOf(`tasks/${id}`)}>
                {prompt}
              </a>
            ),
            [t('Status')]: (task) => <StatusBadge {...task} />,
            [t('Agent')]: ({ agent }) => agent,
            [t('Node')]: ({ node_key, ended_at }) => {
              const { name = node_key, status } = nodes?.find((node) => node.node_key === node_key) ?? {};
              return status === 'offline' && !ended_at ? t('{name} (offline)', { name }) : name;
            },
            [t('Queued')]: ({ created_at }) => <Time of={created_at} />,
          }}
        />
      </Section>
    </Page>
  );
}
