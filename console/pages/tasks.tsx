import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RouteInput } from '../../src/protocol/routes.ts';
import type { Task } from '../../src/protocol/tasks.ts';
import { type Address, go, hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { type Loading, useListing } from '../loading.ts';
import { Button, Field, Form, Select } from '../ui/controls.tsx';
import { Badge, Page, Section, Table, Time } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/messages.tsx';

const REFRESH_MS = 5000;
const WAIT_MS = 20_000;

export function Tasks(): VNode {
  const nodes = useListing('listNodes', {}, REFRESH_MS);
  const nameOf = (key: string): string => nodes.data?.find(({ node_key }) => node_key === key)?.name ?? key;
  return (
    <Page
      title="Nodes and tasks"
      about="A node is one of your machines with the Runtime running. A task is one run of an agent there."
    >
      <Section title="Nodes">
        <Table
          from={nodes}
          empty={<Empty title="No nodes yet">Run `memhub runtime start` on a machine that is set up.</Empty>}
          columns={{
            Name: ({ name }) => name,
            Status: ({ status }) => <Badge text={status} />,
            Platform: ({ platform }) => platform,
            Version: ({ version }) => version,
            'Last seen': ({ last_heartbeat_at }) => <Time of={last_heartbeat_at} />,
          }}
        />
      </Section>
      <Section title="Tasks">
        {Boolean(nodes.data?.length) && (
          <Form<RouteInput<'queueTask'>>
            inline
            submit="Run"
            onSubmit={async (task) => go(`tasks/${(await call('queueTask', task)).id}`)}
          >
            <Field label="Prompt" name="prompt" required />
            <Field label="Agent" name="agent" placeholder="codex, claude, hermes" required />
            <Field label="Folder" name="cwd" placeholder="~/code/shop" required />
            <Select label="Node" name="node" choices={nodes.data!.map(({ node_key, name }) => [node_key, name])} />
          </Form>
        )}
        <Table
          from={useListing('listTasks', { limit: 20 }, REFRESH_MS)}
          empty={<Empty title="No tasks yet">Once there is a node, start one here or with `memhub task run`.</Empty>}
          columns={{
            Prompt: ({ id, prompt }) => (
              <a class="excerpt" href={hrefOf(`tasks/${id}`)}>
                {prompt}
              </a>
            ),
            Status: ({ status }) => <Badge text={status} />,
            Agent: ({ agent }) => agent,
            Node: ({ node_key }) => nameOf(node_key),
            Queued: ({ created_at }) => <Time of={created_at} />,
          }}
        />
      </Section>
    </Page>
  );
}

/** The task and its output so far, long-polled until the task ends. */
function useProgress(id: string): Loading<{ task: Task; text: string }> {
  const [progress, setProgress] = useState<{ data?: { task: Task; text: string }; error?: unknown }>({});
  useEffect(() => {
    let isShown = true;
    async function follow(after: number, before: string, wait_ms: number): Promise<void> {
      const { task, output, complete } = await call('readTaskOutput', { id, after, wait_ms });
      const text = before + output.map((piece) => piece.text).join('');
      setProgress({ data: { task, text } });
      if (isShown && !complete) return follow(output.at(-1)?.seq ?? after, text, WAIT_MS);
    }
    follow(0, '', 0).catch((error) => setProgress((last) => ({ ...last, error })));
    return () => void (isShown = false);
  }, [id]);
  return progress;
}

export function TaskPage({ id }: Address): VNode {
  return (
    <Loaded from={useProgress(id!)}>
      {({ task, text }) => (
        <Page
          title={`Task for ${task.agent}`}
          actions={
            !task.ended_at && (
              <Button look="danger" onPress={() => call('cancelTask', { id: task.id })}>
                Cancel the task
              </Button>
            )
          }
        >
          <p class="facts">
            <Badge text={task.status} /> <code>{task.cwd}</code> <Time of={task.created_at} />
          </p>
          <div class="card text">{task.prompt}</div>
          {task.reason && <p class="notice">{task.reason}</p>}
          {task.answer && (
            <Section title="Answer">
              <div class="card text">{task.answer}</div>
            </Section>
          )}
          <Section title="Output">
            {text ? <pre class="card">{text}</pre> : <Empty title={task.ended_at ? 'No output' : 'No output yet'} />}
          </Section>
        </Page>
      )}
    </Loaded>
  );
}
