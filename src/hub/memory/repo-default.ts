// The knowledge base that a user has chosen for a repository's new notes. No file of the repository can choose it.
import { requireRepo } from '../../protocol/fields.ts';
import type { RepoDefault } from '../../protocol/repos.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { GIT_KB, isGitKb } from '../../protocol/uris.ts';
import { defaultKbOf, findKb, reachableKbs, requireKb } from '../accounts/access.ts';
import { type Actor, transact } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import { allowKb } from './approval.ts';
import { memoriesNamed } from './read.ts';
import { inheritedIn, type Location } from './repos.ts';
import { viewFor } from './scopes.ts';

/** Not those that it only inherits from: a submodule or a new remote may belong to other people. */
function identitiesOf(location: Location): string[] {
  const inherited = inheritedIn(location);
  return ['', ...location.repos.filter((repo) => !inherited.includes(repo))];
}

async function chosenAt(actor: Actor, location: Location): Promise<RepoDefault> {
  const own = actor.db.selectFrom('default_kbs').select('kb_id').where('owner_id', '=', actor.user.id);
  const chosen = await own.where('repo', 'in', identitiesOf(location)).orderBy('repo').executeTakeFirst();
  if (!chosen) return { kb: null };
  if (chosen.kb_id === GIT_KB) return { kb: { id: GIT_KB, name: GIT_KB } };
  const kb = (await reachableKbs(actor)).find(({ id, role }) => id === chosen.kb_id && role !== 'reader');
  return kb ? { kb: { id: kb.id, name: kb.name } } : { kb: null, is_lost: true };
}

/** A save to a URI in use is a correction, which must not publish a private note. */
export async function getRepoDefault(
  actor: Actor,
  { uri, ...place }: RouteRequest<'getRepoDefault'>,
): Promise<RepoDefault> {
  const view = await viewFor(actor, place);
  const chosen = await chosenAt(actor, view);
  const namesakes = chosen.kb && uri ? await memoriesNamed(actor, view, uri) : [];
  return namesakes.some(({ kb_id }) => kb_id !== chosen.kb!.id) ? { kb: null } : chosen;
}

/** The user's agents may then save there unasked, and no longer to the one before. Their own default ends the choice. */
export async function chooseRepoDefault(
  actor: Actor,
  { kb, ...place }: RouteRequest<'chooseRepoDefault'>,
): Promise<RepoDefault> {
  const view = await viewFor(actor, place);
  const repo = requireRepo(view, 'Choosing a knowledge base');
  return transact(actor, async (tx) => {
    const { db, user } = tx;
    const isFiles = isGitKb(kb) && !(await findKb(tx, kb));
    const kb_id = isFiles ? GIT_KB : (await requireKb(tx, kb, 'writer')).id;
    const before = (await chosenAt(tx, view)).kb;
    if (before && before.id !== GIT_KB) await allowKb(tx, { kb: before.id, allowed: false }, view);
    await db
      .deleteFrom('default_kbs')
      .where('owner_id', '=', user.id)
      .where('repo', 'in', identitiesOf(view))
      .execute();
    if (kb_id !== defaultKbOf(tx)) {
      await db.insertInto('default_kbs').values({ owner_id: user.id, repo, kb_id }).execute();
      if (!isFiles) await allowKb(tx, { kb: kb_id, allowed: true }, view);
    }
    await audit(tx, 'kb.chosen', kb_id, { repo });
    return chosenAt(tx, view);
  });
}
