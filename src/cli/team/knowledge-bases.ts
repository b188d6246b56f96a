// Sharing is changed on the team's hub. A private knowledge base is on this machine, and moves there when it is shared.
import type { HubClient } from '../../client/hub-client.ts';
import { allItems } from '../../client/pages.ts';
import type { KnowledgeBase } from '../../protocol/documents.ts';
import { describeError, MemhubError } from '../../protocol/errors.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import type { CliWorkspace } from '../session.ts';
import { showProgress } from '../terminal.ts';
import { catchUp } from './catch-up.ts';

export interface HeldKb {
  hub: HubClient;
  kb: string;
}

function kbsOf(hub: HubClient): Promise<KnowledgeBase[]> {
  return allItems((page) => hub.call('listKnowledgeBases', page));
}

/** The hub that has the original. `isToBeShared` first moves a private one to the team's. */
export async function findOriginal(
  { hub, teamHub }: CliWorkspace,
  wanted: string,
  isToBeShared = false,
): Promise<HeldKb> {
  if (!teamHub) return { hub, kb: wanted };
  const named = (await kbsOf(hub)).filter(({ id, name }) => id === wanted || isSameName(name, wanted));
  const own = named.find(({ team_copy }) => !team_copy);
  if (!own) return { hub: teamHub, kb: named.length === 1 ? named[0]!.id : wanted };
  const moves = isToBeShared && own.visibility === 'private' && !own.is_default;
  return moves ? { hub: teamHub, kb: await moveToTeam(own, hub, teamHub) } : { hub, kb: own.id };
}

export async function requireUser(teamHub: HubClient, wanted: string): Promise<void> {
  const users = await allItems((page) => teamHub.call('listUsers', page));
  if (!users.some(({ id, name }) => id === wanted || isSameName(name, wanted)))
    throw new MemhubError('not_found', `No user is called "${wanted}".`, 'See `memhub user list`.');
}

function isSameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** Waits until this machine has the copy or, if the user can no longer read it, has none. */
export async function awaitCopy({ hub, teamHub }: CliWorkspace, held: HeldKb): Promise<void> {
  if (held.hub !== teamHub) return;
  const original = (await kbsOf(teamHub)).find(({ id }) => id === held.kb);
  await awaitState(hub, held.kb, original?.visibility === 'private' ? undefined : original);
}

function awaitState(local: HubClient, id: string, wanted?: KnowledgeBase): Promise<boolean> {
  return catchUp(local, async () => {
    const copy = (await kbsOf(local)).find((kb) => kb.id === id && kb.team_copy);
    return wanted ? copy?.role === wanted.role && copy?.name.startsWith(wanted.name) === true : !copy;
  });
}

/** It has no member yet, so nobody sees it before all of it is there. Returns its id. */
async function moveToTeam(own: KnowledgeBase, local: HubClient, teamHub: HubClient): Promise<string> {
  const { name, description } = own;
  // If the user syncs their private notes, the team's hub has it already, with its memories.
  const synced = (await kbsOf(teamHub)).find((kb) => kb.visibility === 'private' && isSameName(kb.name, name));
  const original = await (synced
    ? teamHub.call('changeKnowledgeBase', { kb: synced.id, visibility: 'members' })
    : teamHub.call('createKnowledgeBase', { name, description, visibility: 'members' }));
  try {
    await awaitState(local, original.id, original);
    const there = await allItems((page) => local.call('listMemories', { ...page, kb: original.id, all: true }));
    const sent = new Set(there.map(({ uri, version }) => `${uri} ${version}`));
    const memories = await allItems((page) => local.call('listMemories', { ...page, kb: own.id, all: true }));
    for (const [done, { id, uri, version }] of memories.entries()) {
      showProgress(`Moving it to the team's hub… ${done} of ${memories.length}`);
      if (sent.has(`${uri} ${version}`)) await local.call('forgetMemory', { ref: id, all: true });
      else await local.call('editMemory', { ref: id, all: true, new_kb: original.id });
    }
    await local.call('removeKnowledgeBase', { kb: own.id });
    await catchUp(
      local,
      async () => (await teamHub.call('getKnowledgeBase', { kb: original.id })).memories >= memories.length,
    );
  } catch (error) {
    const { code, message } = describeError(error);
    const hint = `It is shared with nobody yet, and nothing is lost. \`memhub list --all --kb ${own.id}\` shows what has not moved; \`memhub edit ID --kb ${quoteForSh(name)}\` moves one.`;
    throw new MemhubError(code, message, hint);
  }
  return original.id;
}
