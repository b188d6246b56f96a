// A repository can have several identities over time. They are linked, and no memory is moved, so a link can be undone.
import type { SelectQueryBuilder } from 'kysely';
import { MemhubError } from '../../protocol/errors.ts';
import { type Place, requireRepo } from '../../protocol/fields.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { readableKbs } from '../accounts/access.ts';
import { type Actor, newRow, transact } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Row, Tables } from '../db/tables.ts';

type LinkTable = 'repo_links' | 'own_repo_links';

/** A place with every identity of its repository; none outside one. */
export interface Location extends Place {
  repos: string[];
}

/** An admin's links hold for everyone, and a member's for that member alone. */
export async function identitiesOf({ db, user }: Pick<Actor, 'db' | 'user'>, repo: string): Promise<string[]> {
  let repos = [repo];
  if (user.role !== 'admin') {
    const own = db.selectFrom('own_repo_links').where('owner_id', '=', user.id);
    const linked = await own
      .select('repo')
      .where('current', 'in', own.select('current').where('repo', '=', repo))
      .execute();
    repos = [repo, ...linked.map((row) => row.repo)];
  }
  const all = db.selectFrom('repo_links');
  const linked = await all
    .select('repo')
    .where('current', 'in', all.select('current').where('repo', 'in', repos))
    .execute();
  return [...new Set([...repos, ...linked.map((row) => row.repo)])].toSorted();
}

/** Call it outside a transaction: it may start one, to follow a checkout whose remote has changed. */
export async function locate(actor: Actor, place: Place): Promise<Location> {
  const { repo, branch, project } = place;
  if (!repo) return { repos: [] };
  await followCheckout(actor, repo, place);
  return { repo, branch, project, repos: await identitiesOf(actor, repo) };
}

async function followCheckout(actor: Actor, repo: string, { checkout, checkout_created = '' }: Place): Promise<void> {
  if (!checkout || actor.key.kb_id) return;
  // Another clone at the same path, later or on another machine, is another checkout.
  const identity = { owner_id: actor.user.id, checkout, checkout_created };
  const before = await actor.db
    .selectFrom('checkouts')
    .select('repo')
    .where((where) => where.and(identity))
    .executeTakeFirst();
  if (before?.repo === repo) return;
  await transact(actor, async (tx) => {
    // A repository with nothing stored, such as a template that was just cloned, has nothing to keep.
    if (before && (await hasContent(tx, before.repo))) await linkRepos(tx, repo, before.repo);
    await tx.db
      .insertInto('checkouts')
      .values({ ...newRow(tx), ...identity, repo })
      .onConflict((conflict) => conflict.columns(['owner_id', 'checkout', 'checkout_created']).doUpdateSet({ repo }))
      .execute();
  });
}

/** Whether the actor can see any memory or rule of this repository. */
async function hasContent(actor: Actor, repo: string): Promise<boolean> {
  const { db, user } = actor;
  const repos = await identitiesOf(actor, repo);
  const kbs = ['', ...(await readableKbs(actor))];
  const queries = [
    db.selectFrom('memories').select('id').where('repo', 'in', repos).where('kb_id', 'in', kbs).limit(1),
    db.selectFrom('rules').select('id').where('repo', 'in', repos).where('owner_id', '=', user.id).limit(1),
    db.selectFrom('event_rules').select('id').where('repo', 'in', repos).where('owner_id', '=', user.id).limit(1),
  ];
  for (const query of queries) if (await query.executeTakeFirst()) return true;
  return false;
}

export async function linkRepo(
  actor: Actor,
  { other, ...place }: RouteRequest<'linkRepo'>,
): Promise<{ repos: string[] }> {
  if (!(await hasContent(actor, other))) {
    const hint = '`memhub list --all` shows the repository of each memory.';
    throw new MemhubError('not_found', `Nothing is stored for ${other}.`, hint);
  }
  return { repos: await transact(actor, (tx) => linkRepos(tx, requireRepo(place, 'Linking'), other)) };
}

async function linkRepos(tx: Actor, current: string, other: string): Promise<string[]> {
  const repos = [...new Set([...(await identitiesOf(tx, current)), ...(await identitiesOf(tx, other))])];
  await dropLinks(tx, repos);
  await addLinks(tx, repos, current);
  await audit(tx, 'repo.linked', null, { repos });
  return repos;
}

export async function unlinkRepo(tx: Actor, place: Place): Promise<{ repos: string[] }> {
  const repo = requireRepo(place, 'Unlinking');
  const links = linksOf(tx);
  const [own] = await links.where('repo', '=', repo).execute();
  const rest = (
    await links
      .where('current', '=', own?.current ?? '')
      .orderBy('repo')
      .execute()
  ).filter((link) => link.repo !== repo);
  const others = rest.map((link) => link.repo);
  await dropLinks(tx, [repo, ...others]);
  if (others[0]) await addLinks(tx, others, own?.current === repo ? others[0] : own!.current);
  await audit(tx, 'repo.unlinked', null, { repo });
  return { repos: await identitiesOf(tx, repo) };
}

function tableOf({ user }: Actor): LinkTable {
  return user.role === 'admin' ? 'repo_links' : 'own_repo_links';
}

/** The links that the actor may change. */
function linksOf(actor: Actor): SelectQueryBuilder<Tables, LinkTable, Row<LinkTable>> {
  const links = actor.db.selectFrom(tableOf(actor)).selectAll();
  return actor.user.role === 'admin' ? links : links.where('owner_id', '=', actor.user.id);
}

async function dropLinks(tx: Actor, repos: string[]): Promise<void> {
  const ids = linksOf(tx).clearSelect().select('id').where('repo', 'in', repos);
  await tx.db.deleteFrom(tableOf(tx)).where('id', 'in', ids).execute();
}

async function addLinks(tx: Actor, repos: string[], current: string): Promise<void> {
  const rows = repos.map((repo) => ({ ...newRow(tx), repo, current }));
  await tx.db.insertInto(tableOf(tx)).values(rows).execute();
}
