import { MemhubError } from '../../../protocol/errors.ts';
import type { TaskDraft } from '../../../protocol/tasks.ts';
import type { Actor } from '../../accounts/actor.ts';
import type { Row } from '../../db/tables.ts';
import { onlineNodeKeys } from '../nodes.ts';

/** The node that was named; else the caller's machine; else the only one there is. */
export async function chooseNode(
  actor: Actor,
  { node: named, machine }: Pick<TaskDraft, 'node' | 'machine'>,
): Promise<Pick<Row<'tasks'>, 'node_key' | 'machine'>> {
  const nodes = await actor.db
    .selectFrom('nodes')
    .selectAll()
    .where('owner_id', '=', actor.user.id)
    .where('machine', 'is not', null)
    .$narrowType<{ machine: string }>()
    .orderBy('last_heartbeat_at', 'desc')
    .execute();
  const online = await onlineNodeKeys(actor);
  const choices = named ? nodesCalled(named, nodes) : narrow(nodes, (node) => node.machine === machine);
  const [chosen, ...others] = narrow(choices, (node) => online.has(node.node_key));
  const listOf = (some: Row<'nodes'>[]): string => some.map((node) => `${node.node_key} (${node.name})`).join(', ');

  if (nodes.length === 0) {
    const hint = 'Run `memhub runtime start` on the machine that is to run the task.';
    throw new MemhubError('not_found', 'No Runtime of yours has connected to this hub.', hint);
  }
  if (!chosen) throw new MemhubError('not_found', `You have no node "${named}".`, `Yours are: ${listOf(nodes)}.`);
  // A machine that was given a new key is listed once for each, and the latest is in use.
  if (others.some((other) => other.machine !== chosen.machine)) {
    const hint = `Name one with --node: ${listOf([chosen, ...others])}.`;
    throw new MemhubError('invalid_input', 'Several of your machines could run this task.', hint);
  }
  return { node_key: chosen.node_key, machine: chosen.machine };
}

function nodesCalled<Node extends Row<'nodes'>>(name: string, nodes: Node[]): Node[] {
  const exact = nodes.filter((node) => node.node_key === name || node.id === name);
  return exact.length > 0 ? exact : nodes.filter((node) => node.name.toLowerCase() === name.toLowerCase());
}

/** Those that are preferred, or all if none is. */
function narrow<Item>(items: Item[], isPreferred: (item: Item) => boolean): Item[] {
  return items.some(isPreferred) ? items.filter(isPreferred) : items;
}
