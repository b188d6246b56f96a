// A member's tasks are on the team's hub. Follow-ups, and those that began while it was away, are on this machine's.
import type { HubClient } from '../../client/hub-client.ts';
import { checkKey } from '../../client/login.ts';
import { cursorAfter } from '../../protocol/cursor.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type Page, Paging } from '../../protocol/fields.ts';
import type { RouteInput } from '../../protocol/routes.ts';
import type { Task } from '../../protocol/tasks.ts';
import type { CliWorkspace } from '../session.ts';
import { messages } from '../terminal.ts';

export async function hubForNewTask({ hub, teamHub, accountHub }: CliWorkspace, node?: string): Promise<HubClient> {
  return teamHub && !node && (await checkKey(teamHub)).error ? hub : accountHub;
}

export async function hubWithTask({ hub, teamHub }: CliWorkspace, id: string): Promise<HubClient> {
  return teamHub && !(await hub.call('getTask', { id }).catch(() => undefined)) ? teamHub : hub;
}

export async function listAllTasks(
  { hub, teamHub }: CliWorkspace,
  request: RouteInput<'listTasks'>,
): Promise<Page<Task>> {
  const here = await hub.call('listTasks', request);
  const there = await teamHub
    ?.call('listTasks', request)
    .catch((error) => void messages.warn(`Those on the team's hub are left out. ${messageOf(error)}`));
  if (!there) return here;
  const positionOf = ({ created_at, id }: Task): string => `${created_at} ${id}`;
  const all = [...here.items, ...there.items].sort((a, b) => (positionOf(a) < positionOf(b) ? 1 : -1));
  const items = all.slice(0, Paging.parse(request).limit);
  const last = (all.length > items.length || here.next_cursor || there.next_cursor) && items.at(-1);
  return { items, next_cursor: last ? cursorAfter(last.created_at, last.id) : null };
}
