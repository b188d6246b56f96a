import { validate as isUuid } from 'uuid';
import type { KnowledgeBase, KnowledgeBaseDraft } from '../../protocol/documents.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Page } from '../../protocol/fields.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { counted } from '../../protocol/text.ts';
import { newestFirst } from '../db/paging.ts';
import { cleanLabel } from '../text/clean.ts';
import {
  type CachingActor,
  defaultKbOf,
  findKb,
  type Kb,
  reachableKbs,
  requireKb,
  requireOriginalKb,
  requireShareable,
} from './access.ts';
import { type Actor, newRow } from './actor.ts';
import { audit } from './audit.ts';
import { adjustMembers, requireKbAsSeen } from './members.ts';
import { tallyInSlices } from '../db/slices.ts';

const NARROWEST_FIRST: KnowledgeBase['visibility'][] = ['private', 'members', 'team'];

export async function createKnowledgeBase(tx: Actor, draft: KnowledgeBaseDraft): Promise<KnowledgeBase> {
  const { description = '', visibility = 'private', team_role = 'reader' } = draft;
  const row = {
    ...newRow(tx),
    name: await freeName(tx, draft.name),
    description: cleanLabel(description),
    visibility,
    team_role,
    team_copy: null,
  };
  await tx.db.insertInto('knowledge_bases').values(row).execute();
  await audit(tx, 'knowledge_base.created', row.id);
  return withCounts(tx, { ...row, role: 'owner' });
}

/**
 * An export names each memory's knowledge base, which the store that imports it may lack. If that name is another
 * user's, a private memory would be published by accident, so only a memory that is already there is accepted.
 */
export async function ensureKnowledgeBase(
  tx: CachingActor,
  { name, description }: KnowledgeBaseDraft,
  memoryId = '',
): Promise<'created' | void> {
  if (isUuid(name) || tx.key.kb_id) return;
  const kb = await findKb(tx, name);
  if (!kb)
    return createKnowledgeBase({ db: tx.db, user: tx.user, key: tx.key }, { name, description }).then(() => 'created');
  const existing = tx.db.selectFrom('memories').select('id').where('id', '=', memoryId).where('kb_id', '=', kb.id);
  if (kb.owner_id === tx.user.id || (await existing.executeTakeFirst())) return;
  const message = `"${kb.name}" is another user's knowledge base here. To share this memory there, give --kb ${kb.id}`;
  throw new MemhubError('forbidden', message);
}

export async function listKnowledgeBases(
  actor: Actor,
  { scope, ...paging }: RouteRequest<'listKnowledgeBases'>,
): Promise<Page<KnowledgeBase>> {
  const kbs = (await reachableKbs(actor)).filter((kb) => scope !== 'own' || kb.owner_id === actor.user.id);
  const rows = actor.db
    .selectFrom('knowledge_bases')
    .select(['id', 'created_at'])
    .where('id', 'in', ['', ...kbs.map(({ id }) => id)]);
  const page = await newestFirst(rows, 'created_at', paging);
  const counts = await countsOf(actor, page.items);
  const items = page.items.map(({ id }) =>
    withCounts(
      actor,
      kbs.find((kb) => kb.id === id)!,
      counts,
    ),
  );
  return { ...page, items: await Promise.all(items) };
}

export async function getKnowledgeBase(actor: Actor, { kb }: { kb: string }): Promise<KnowledgeBase> {
  return withCounts(actor, await requireKb(actor, kb));
}

export async function changeKnowledgeBase(
  tx: Actor,
  change: RouteRequest<'changeKnowledgeBase'>,
): Promise<KnowledgeBase> {
  const before = await requireKbAsSeen(tx, change);
  const { name = before.name, description = before.description } = change;
  const { visibility = before.visibility, team_role = before.team_role } = change;
  if (visibility === 'private' && before.owner_id !== tx.user.id)
    throw new MemhubError('forbidden', `Only the user who made "${before.name}" can make it private.`);
  if (NARROWEST_FIRST.indexOf(visibility) > NARROWEST_FIRST.indexOf(before.visibility))
    await requireShareable(tx, before);
  const newName = name === before.name ? name : await freeName(tx, name, before.id);
  const update = { name: newName, description: cleanLabel(description), visibility, team_role };
  await tx.db.updateTable('knowledge_bases').set(update).where('id', '=', before.id).execute();
  await adjustMembers(tx, before, visibility);
  await audit(tx, 'knowledge_base.changed', before.id);
  return getKnowledgeBase(tx, { kb: before.id });
}

export async function removeKnowledgeBase(tx: Actor, { kb }: { kb: string }): Promise<KnowledgeBase> {
  const { db, user } = tx;
  const found = await withCounts(tx, await requireOriginalKb(tx, kb, 'owner'));
  if (found.is_default)
    throw new MemhubError('invalid_input', `"${found.name}" is your default knowledge base, and stays.`);
  if (found.memories > 0) {
    const held = counted(found.memories, 'memory', 'memories');
    throw new MemhubError(
      'invalid_input',
      `"${found.name}" still holds ${held}.`,
      'Forget them first; `memhub list --all --kb NAME` shows them.',
    );
  }
  // Forgotten memories move to the default one, to be restored or purged later. The suffix keeps their URIs unique.
  await db
    .updateTable('memories')
    .set((row) => ({ kb_id: user.default_kb_id, uri: row('uri', '||', `-${found.id.slice(-6)}`) }))
    .where('kb_id', '=', found.id)
    .execute();
  for (const table of ['members', 'allowed_kbs'] as const)
    await db.deleteFrom(table).where('kb_id', '=', found.id).execute();
  for (const table of ['kb_clocks', 'kb_changes'] as const)
    await db.deleteFrom(table).where('kb_id', '=', found.id).execute();
  await db.deleteFrom('knowledge_bases').where('id', '=', found.id).execute();
  await audit(tx, 'knowledge_base.removed', found.id);
  return found;
}

async function freeName(actor: Actor, wanted: string, ownId?: string): Promise<string> {
  const name = cleanLabel(wanted);
  const holder = (await reachableKbs(actor)).find(
    (kb) => kb.id !== ownId && kb.name.toLowerCase() === name.toLowerCase(),
  );
  if (!holder) return name;
  throw new MemhubError(
    'invalid_input',
    `A knowledge base is already called "${holder.name}".`,
    'Choose another name.',
  );
}

type Counts = Map<string, Pick<KnowledgeBase, 'memories' | 'documents'>>;

/** In one pass, since no index leads to a knowledge base's memories. */
async function countsOf({ db }: Actor, kbs: { id: string }[]): Promise<Counts> {
  const kinds = db
    .selectFrom('memories')
    .select(['kb_id', 'document_format'])
    .where('kb_id', 'in', ['', ...kbs.map(({ id }) => id)])
    .where('deleted_at', 'is', null)
    .groupBy(['kb_id', 'document_format']);
  const counts: Counts = new Map();
  for (const { kb_id, document_format, count } of await tallyInSlices(db, 'memories', kinds)) {
    const { memories = 0, documents = 0 } = counts.get(kb_id) ?? {};
    counts.set(kb_id, { memories: memories + count, documents: documents + (document_format ? count : 0) });
  }
  return counts;
}

async function withCounts(actor: Actor, row: Kb, counts?: Counts): Promise<KnowledgeBase> {
  const held = (counts ?? (await countsOf(actor, [row]))).get(row.id);
  const allowed = await actor.db
    .selectFrom('allowed_kbs')
    .select('repo')
    .where((where) => where.and({ owner_id: actor.user.id, kb_id: row.id }))
    .execute();
  return {
    ...row,
    ...(allowed.length > 0 && { agents_in: allowed.map(({ repo }) => repo) }),
    is_default: row.id === defaultKbOf(actor),
    memories: held?.memories ?? 0,
    documents: held?.documents ?? 0,
  };
}
