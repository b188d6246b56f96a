import type { VNode } from 'preact';
import type { Activity } from '../../src/protocol/accounts.ts';
import { hrefOf } from '../address.ts';
import { useListing } from '../loading.ts';
import { Page, Table, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';

const PAGE_OF_KIND: Record<string, string> = {
  memory: 'memories',
  task: 'tasks',
  knowledge_base: 'knowledge-bases',
  member: 'knowledge-bases',
};
const LEAVES_NOTHING = ['memory.purged', 'knowledge_base.removed', 'task.skipped'];

function Action({ action, target_id }: Activity): VNode {
  const page = target_id && !LEAVES_NOTHING.includes(action) && PAGE_OF_KIND[action.split('.')[0]!];
  return <span class="unbroken">{page ? <a href={hrefOf(`${page}/${target_id}`)}>{action}</a> : action}</span>;
}

function Detail({ detail }: Activity): VNode {
  const facts = Object.entries(detail).filter(([name, value]) => name !== 'key' && value !== null);
  return (
    <p class="facts">
      {facts.map(([name, value]) => (
        <span key={name}>
          {name}: {typeof value === 'string' ? value : JSON.stringify(value)}
        </span>
      ))}
    </p>
  );
}

export function Audit(): VNode {
  return (
    <Page title="Audit" about="What was done with your account and keys, and the commands that your rules matched.">
      <Table
        from={useListing('listActivities', {})}
        empty={<Empty title="Nothing has happened yet" />}
        columns={{
          When: ({ created_at }) => <Time of={created_at} />,
          Action: (activity) => <Action {...activity} />,
          Detail: (activity) => <Detail {...activity} />,
          Key: ({ detail }) => String(detail.key ?? ''),
        }}
      />
    </Page>
  );
}
