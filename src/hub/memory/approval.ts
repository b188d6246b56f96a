// Which changes an agent may not make unasked. Hosts pre-approve its tool calls, and any file that it reads can steer it.
import { MemhubError } from '../../protocol/errors.ts';
import { requireRepo } from '../../protocol/fields.ts';
import type { ApprovalReason } from '../../protocol/proposals.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { GUIDANCE_URI, HANDOFF_URI } from '../../protocol/uris.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import { isBooted, requireKb } from '../accounts/access.ts';
import type { Actor } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Row } from '../db/tables.ts';
import { memoriesNamed } from './read.ts';
import type { Location } from './repos.ts';
import type { View } from './scopes.ts';

/** Thrown inside the transaction that tried the change, which undoes it. */
export class ApprovalNeeded extends MemhubError {
  constructor(
    readonly reason: ApprovalReason,
    /** The memory as a save would have left it, or the one to forget. */
    readonly row: Row<'memories'>,
    /** The memory that the save would have superseded. */
    readonly outdated?: Row<'memories'>,
  ) {
    super('forbidden', `A change to ${row.uri} needs the user's approval.`);
  }
}

/**
 * Judges the memory that a change really touches, so no way of naming it gets past. An agent may correct a shared note
 * unasked; adding one, or removing one, is the user's call. The view must be of all knowledge bases.
 */
export async function reasonToAsk(
  actor: Actor,
  view: View,
  row: Row<'memories'>,
  change: 'add' | 'correct' | 'remove',
  isUnpinned = false,
): Promise<ApprovalReason | undefined> {
  if (await isStandingOrder(actor, view, row, isUnpinned)) return 'standing_orders';
  const isPublished = change !== 'correct' && !(await mayPublish(actor, view, row.kb_id));
  return isPublished ? 'shared' : undefined;
}

/** It boots in every project or for other people, or here overrides or adds to one that does. */
async function isStandingOrder(actor: Actor, view: View, row: Row<'memories'>, isUnpinned: boolean): Promise<boolean> {
  if (row.uri === GUIDANCE_URI) return true;
  if (row.uri === HANDOFF_URI && !row.pinned_at) return view.sharedKbs.includes(row.kb_id);
  const isWide = ({ scope, kb_id }: Row<'memories'>): boolean => scope === 'global' || view.sharedKbs.includes(kb_id);
  if (isUnpinned && isWide(row)) return true;
  const namesakes = await memoriesNamed(actor, view, row.uri);
  return [row, ...namesakes.filter(({ deleted_at }) => !deleted_at)].some((each) => isBooted(each) && isWide(each));
}

async function mayPublish(actor: Actor, { repos }: Location, kb_id: string): Promise<boolean> {
  const { db, user, key } = actor;
  // Whoever gave an agent a key for one knowledge base chose it.
  if (kb_id === key.kb_id || (await requireKb(actor, kb_id)).visibility === 'private') return true;
  const allowed = db
    .selectFrom('allowed_kbs')
    .select('repo')
    .where((where) => where.and({ owner_id: user.id, kb_id }));
  return (await allowed.execute()).some(({ repo }) => repos.includes(repo));
}

/** For a batch of files, which is too large to wait as a proposal. */
export async function requireMayPublish(actor: Actor, location: Location, kb_id: string): Promise<void> {
  if (await mayPublish(actor, location, kb_id)) return;
  const name = quoteForSh((await requireKb(actor, kb_id)).name);
  throw new MemhubError(
    'forbidden',
    `The knowledge base ${name} is shared, and the user has not chosen it for this project. Nothing was stored.`,
    `The user can run \`memhub ingest --kb ${name}\` on these files, or \`memhub kb allow ${name}\` here.`,
  );
}

export async function allowKb(tx: Actor, { kb, allowed }: RouteRequest<'allowKb'>, location: Location): Promise<void> {
  const repo = requireRepo(location, 'Choosing a knowledge base');
  const choice = { owner_id: tx.user.id, kb_id: (await requireKb(tx, kb, allowed ? 'writer' : 'reader')).id };
  await tx.db
    .deleteFrom('allowed_kbs')
    .where((where) => where.and(choice))
    .where('repo', 'in', location.repos)
    .execute();
  if (allowed)
    await tx.db
      .insertInto('allowed_kbs')
      .values({ ...choice, repo })
      .execute();
  await audit(tx, allowed ? 'kb.allowed' : 'kb.disallowed', choice.kb_id, { repo });
}
