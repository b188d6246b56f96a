// Who may do what in which knowledge base. Every read and write of a memory asks here, and nowhere else decides.
import { MemberRole } from '../../protocol/accounts.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { BOOT_SCHEMES, GIT_KB, isBootUri, isGitKb } from '../../protocol/uris.ts';
import { MustRunAlone } from '../db/locks.ts';
import type { Row } from '../db/tables.ts';
import type { Actor } from './actor.ts';

/** A knowledge base, with the actor's role in it. */
export type Kb = Row<'knowledge_bases'> & { role: MemberRole };

type Booted = Pick<Row<'memories'>, 'uri' | 'pinned_at'>;

/** A batch sets `cachedKbs` inside its transaction, so that access is not looked up again for each row. */
export type CachingActor = Actor & { cachedKbs?: Kb[] };

/** The knowledge bases that the actor may read. An admin gets no access to other users' private or members-only ones. */
export async function reachableKbs({ db, user, key, cachedKbs }: CachingActor): Promise<Kb[]> {
  if (cachedKbs) return cachedKbs;
  const rows = await db
    .selectFrom('knowledge_bases')
    .leftJoin('members', (join) => join.onRef('kb_id', '=', 'knowledge_bases.id').on('user_id', '=', user.id))
    .selectAll('knowledge_bases')
    .select('members.role')
    .where(({ or, eb }) =>
      or([
        eb('owner_id', '=', user.id),
        eb('visibility', '=', 'team'),
        eb('visibility', '=', 'members').and('members.role', 'is not', null),
      ]),
    )
    .execute();
  return rows
    .filter(({ id }) => id !== GIT_KB && (!key.kb_id || id === key.kb_id))
    .map((kb) => {
      const isOwner = kb.owner_id === user.id || (user.role === 'admin' && kb.visibility === 'team');
      return { ...kb, role: isOwner ? 'owner' : (kb.role ?? kb.team_role) };
    });
}

/** By id or name. The actor's own wins a shared name, so that nobody can capture others' saves by reusing their name. */
export async function findKb(actor: Actor, wanted: string): Promise<Kb | undefined> {
  const kbs = await reachableKbs(actor);
  const byId = kbs.find(({ id }) => id === wanted);
  if (byId) return byId;
  const named = kbs.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  const own = named.find((kb) => kb.owner_id === actor.user.id);
  if (own || named.length < 2) return own ?? named[0];
  const hint = `Name it by its id: ${named.map(({ id }) => id).join(', ')}.`;
  throw new MemhubError('invalid_input', `Several knowledge bases are called "${wanted}".`, hint);
}

export async function requireKb(actor: Actor, wanted: string, least: MemberRole = 'reader'): Promise<Kb> {
  const kb = await findKb(actor, wanted);
  if (kb && isAtLeast(kb, least)) return kb;
  if (kb) {
    const message = `You are a ${kb.role} of "${kb.name}", and this needs ${least === 'owner' ? 'an' : 'a'} ${least}.`;
    throw new MemhubError('forbidden', message, 'One of its owners can change that.');
  }
  if (isGitKb(wanted)) {
    const hint = 'In the repository, `memhub memorize --kb git` and `memhub edit --kb git` write them.';
    throw new MemhubError('not_found', `"${wanted}" is a repository's memory files, and is not on the hub.`, hint);
  }
  const names = (await reachableKbs(actor)).map(({ name }) => name).join(', ');
  throw new MemhubError(
    'not_found',
    `No knowledge base is called "${wanted}".`,
    `You have: ${names || 'none'}. To add one: memhub kb create NAME`,
  );
}

/** For a change to the knowledge base itself, or to its members. */
export async function requireOriginalKb(actor: Actor, wanted: string, least: MemberRole): Promise<Kb> {
  const kb = await requireKb(actor, wanted, least);
  if (!kb.team_copy) return kb;
  throw new MemhubError('forbidden', `"${kb.name}" is a copy from the team's hub, and is changed there.`);
}

function isAtLeast({ role }: Kb, least: MemberRole): boolean {
  return MemberRole.options.indexOf(role) >= MemberRole.options.indexOf(least);
}

/** The ids of the knowledge bases that the caller may read, or of the one that `wanted` names. */
export async function readableKbs(actor: Actor, wanted?: string): Promise<string[]> {
  return (await kbsInView(actor, wanted)).map((kb) => kb.id);
}

export async function kbsInView(actor: Actor, wanted?: string): Promise<Kb[]> {
  return wanted === undefined ? reachableKbs(actor) : [await requireKb(actor, wanted)];
}

/** The knowledge base for a save that names none. */
export function defaultKbOf({ user, key }: Actor): string {
  return key.kb_id ?? user.default_kb_id;
}

export async function writableKb(actor: Actor, wanted = defaultKbOf(actor)): Promise<string> {
  return isOwnDefault(actor, wanted) ? wanted : (await requireKb(actor, wanted, 'writer')).id;
}

/** Call it before any change to a memory. Erasing another user's memory cannot be undone, so only an owner may. */
export async function requireWritable(
  actor: Actor,
  memory: Booted & Pick<Row<'memories'>, 'kb_id' | 'owner_id'>,
  { erases = false } = {},
): Promise<void> {
  const { kb_id, owner_id } = memory;
  refuseGitCopy(memory);
  if (actor.lockedKbs?.includes(kb_id) === false) throw new MustRunAlone();
  if (isOwnDefault(actor, kb_id)) return;
  const kb = await requireKb(actor, kb_id, erases && owner_id !== actor.user.id ? 'owner' : 'writer');
  if (kb.visibility !== 'private' && isBooted(memory)) requireMaySetBoot(kb.team_copy ?? actor.user.role, memory);
}

/** Its `origin` is its file. */
export function refuseGitCopy({ kb_id, origin = 'in .memhub/memories' }: { kb_id: string; origin?: string }): void {
  if (kb_id !== GIT_KB) return;
  const message = `This memory is the repository's file ${origin}, and only changes with it.`;
  throw new MemhubError('forbidden', message, 'Edit or delete that file, and commit it.');
}

/** Whether it goes into sessions that did not ask for it. */
export function isBooted({ uri, pinned_at }: Booted): boolean {
  return pinned_at !== null || isBootUri(uri);
}

/** Call it before a knowledge base is opened to more people. */
export async function requireShareable(actor: Actor, kb: Kb): Promise<void> {
  if (kb.id === actor.user.default_kb_id) {
    const message = `"${kb.name}" is where your agents save by default, and stays private.`;
    throw new MemhubError('invalid_input', message, 'Make another to share: memhub kb create NAME --visibility team');
  }
  const booting = await actor.db
    .selectFrom('memories')
    .select(['uri', 'pinned_at'])
    .where('kb_id', '=', kb.id)
    .where('deleted_at', 'is', null)
    .where((where) =>
      where.or([
        where('pinned_at', 'is not', null),
        ...BOOT_SCHEMES.map((scheme) => where('uri', 'like', `${scheme}%`)),
      ]),
    )
    .limit(1)
    .executeTakeFirst();
  if (booting) requireMaySetBoot(actor.user.role, booting);
}

export function requireAdmin({ user }: Pick<Actor, 'user'>): void {
  if (user.role !== 'admin')
    throw new MemhubError('forbidden', 'Only an admin may do this.', 'Ask one: `memhub user list` names them.');
}

function requireMaySetBoot(role: Actor['user']['role'], { uri, pinned_at }: Booted): void {
  if (role === 'admin') return;
  const name = pinned_at ? `the pinned note ${uri}` : uri;
  const message = `In a shared knowledge base, ${name} goes into other people's sessions, so only an admin may set it.`;
  throw new MemhubError('forbidden', message, 'Keep it in your private one, or ask an admin.');
}

/** The default knowledge base is never shared, so most saves need no query. */
function isOwnDefault({ user, key }: Actor, kb: string): boolean {
  return kb === user.default_kb_id && (key.kb_id ?? kb) === kb;
}
