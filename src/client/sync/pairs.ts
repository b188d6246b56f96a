// Which local knowledge base goes with which one on the hub. Nothing is paired with a shared one unless it was named.
import type { Me } from '../../protocol/accounts.ts';
import type { KnowledgeBase } from '../../protocol/documents.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { HubClient } from '../hub-client.ts';
import { allItems } from '../pages.ts';

export interface Account extends Me {
  kbs: KnowledgeBase[];
}

type Paired = Pick<KnowledgeBase, 'id' | 'description' | 'role'> & Partial<KnowledgeBase>;

/** One of the two may not exist yet. */
export interface Pair {
  name: string;
  local?: Paired;
  hub?: Paired;
  isShared: boolean;
}

export interface Skipped {
  name: string;
  reason: string;
}

/** Maps the id of each shared knowledge base that was synced, on any hub, to the id of its local copy. */
export type Copies = Record<string, string>;

export async function accountAt(hub: HubClient): Promise<Account> {
  const me = await hub.call('me', {});
  const kbs = await allItems((page) => hub.call('listKnowledgeBases', page));
  return { ...me, kbs: kbs.toReversed() };
}

export function privatePairs(local: Account, hub: Account, copies: Copies): (Pair | Skipped)[] {
  if (hub.key.kb_id) {
    const hint = `Name it: memhub sync --kb ${hub.key.kb_id}`;
    throw new MemhubError('forbidden', 'This key is limited to one knowledge base.', hint);
  }
  const fromHere = local.kbs
    .filter((kb) => kb.owner_id === local.user.id)
    .map((kb) => pairOfLocal(kb, local, hub, copies));
  const unpaired = hub.kbs.filter(
    (kb) => isPrivate(kb, hub) && !fromHere.some((pair) => 'hub' in pair && pair.hub === kb),
  );
  // A knowledge base with no live memories may have been removed on the other side, so it is not created there again.
  return [...fromHere, ...unpaired.map((kb) => pairOfPrivate(kb, local, hub, copies))].filter(
    (pair) => 'reason' in pair || (pair.local && pair.hub) || (pair.local ?? pair.hub)!.memories !== 0,
  );
}

/** The pairs that a move may lead to or from, whether or not they are synced now. */
export function knownPairs(local: Account, hub: Account, copies: Copies): Pair[] {
  const shared = hub.kbs.flatMap((kb): Pair[] => {
    const copy = local.kbs.find(({ id }) => id === copies[kb.id]);
    return copy && !isPrivate(kb, hub) ? [{ name: copy.name, local: copy, hub: kb, isShared: true }] : [];
  });
  return [...shared, ...(hub.key.kb_id ? [] : privatePairs(local, hub, copies))].filter(isPair);
}

export function isPair(pair: Pair | Skipped): pair is Pair {
  return !('reason' in pair);
}

export function namedPair(wanted: string, local: Account, hub: Account, copies: Copies): Pair {
  const pair = findPair(wanted, local, hub, copies);
  if ('reason' in pair) throw new MemhubError('invalid_input', `"${pair.name}" cannot be synced.`, pair.reason);
  return pair;
}

function findPair(wanted: string, local: Account, hub: Account, copies: Copies): Pair | Skipped {
  const here = local.kbs.filter((kb) => kb.owner_id === local.user.id).find((kb) => isCalled(kb, wanted));
  const named = hub.kbs.filter((kb) => isCalled(kb, wanted));
  const own = named.find((kb) => isPrivate(kb, hub));
  if (own) return pairOfPrivate(own, local, hub, copies);
  const copied = hub.kbs.find((kb) => here && copies[kb.id] === here.id && !isPrivate(kb, hub));
  if (named.length > 1 && !copied) {
    const hint = `Name it by its id: ${named.map(({ id }) => id).join(', ')}.`;
    throw new MemhubError('invalid_input', `Several knowledge bases on the hub are called "${wanted}".`, hint);
  }
  const shared = copied ?? named[0];
  // If a shared knowledge base has the local default's name, the name means the default. The shared one needs its id.
  if (shared && !here?.is_default) return pairOfShared(shared, local, hub, copies);
  if (here) return pairOfLocal(here, local, hub, copies);
  const names = [...new Set([...hub.kbs, ...local.kbs].map(({ name }) => name))].join(', ');
  throw new MemhubError(
    'not_found',
    `No knowledge base is called "${wanted}", here or on the hub.`,
    `There are: ${names}.`,
  );
}

function pairOfLocal(kb: KnowledgeBase, local: Account, hub: Account, copies: Copies): Pair | Skipped {
  const { name } = kb;
  if (hub.key.kb_id) return { name, reason: 'The key is limited to another knowledge base.' };
  if (!isPrivate(kb, local)) return { name, reason: 'It is shared with other users of the local store.' };
  if (kb.is_default) return { name, local: kb, hub: hub.kbs.find((one) => one.is_default), isShared: false };
  const original = hub.kbs.find(({ id }) => copies[id] === kb.id);
  if (!original && Object.values(copies).includes(kb.id))
    return { name, reason: 'It is the copy of a shared one that this account cannot read. Its memories stay here.' };
  if (original && isPrivate(original, hub)) return { name, local: kb, hub: original, isShared: false };
  if (original) return { name, reason: 'It is shared on the hub, and is synced only when named with --kb.' };

  const named = hub.kbs.filter((one) => isCalled(one, name));
  const own = named.find((one) => isPrivate(one, hub));
  if (own?.is_default) return { name, reason: 'Your default one on the hub has this name. Rename one of them.' };
  if (own || named.length === 0) return { name, local: kb, hub: own, isShared: false };
  return {
    name,
    reason:
      'A shared one on the hub has this name. Name it with --kb to publish there, or rename this one to sync it privately.',
  };
}

function pairOfPrivate(kb: KnowledgeBase, local: Account, hub: Account, copies: Copies): Pair | Skipped {
  const { name } = kb;
  const localDefault = local.kbs.find((one) => one.is_default)!;
  // To a limited key, its one knowledge base looks like the default.
  const isDefault = hub.key.kb_id ? isCalled(localDefault, name) : kb.is_default;
  if (isDefault) return { name, local: localDefault, hub: kb, isShared: false };
  const copy = local.kbs.find((one) => one.id === copies[kb.id] && isPrivate(one, local));
  if (copy) return { name, local: copy, hub: kb, isShared: false };
  const named = local.kbs.filter((one) => isCalled(one, name));
  const own = named.find((one) => isPrivate(one, local) && !one.is_default && !Object.values(copies).includes(one.id));
  if (own || named.length === 0) return { name, local: own, hub: kb, isShared: false };
  return { name, reason: 'A different one in the local store has this name. Rename one of them.' };
}

function pairOfShared(kb: KnowledgeBase, local: Account, hub: Account, copies: Copies): Pair | Skipped {
  const copy = local.kbs.find(({ id }) => id === copies[kb.id]);
  const namesake = local.kbs.find((one) => isCalled(one, kb.name));
  // The local one of that name may belong with another on the hub, and then must not be published.
  const isNameTaken =
    namesake &&
    (namesake.is_default ||
      !isPrivate(namesake, local) ||
      Object.values(copies).includes(namesake.id) ||
      hub.kbs.some((one) => one !== kb && isCalled(one, kb.name)));
  const name = isNameTaken && !copy ? `${kb.name.slice(0, 190)}-${kb.id.slice(-6)}` : kb.name;
  const here = copy ?? local.kbs.find((one) => isCalled(one, name));
  if (here && !isPrivate(here, local)) return { name, reason: 'It is shared with other users of the local store.' };
  return { name: here?.name ?? name, local: here, hub: kb, isShared: true };
}

function isPrivate(kb: KnowledgeBase, { user }: Account): boolean {
  return kb.visibility === 'private' && kb.owner_id === user.id;
}

function isCalled({ id, name }: KnowledgeBase, wanted: string): boolean {
  return id === wanted || name.toLowerCase() === wanted.toLowerCase();
}
