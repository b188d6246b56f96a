// A copy of a team's knowledge base has the original's id, no owner, and this hub's user as its one member.
import type { RouteOutput } from '../../../protocol/routes.ts';
import type { TeamCopy } from '../../../protocol/team-copy.ts';
import { fingerprint } from '../../../system/hash.ts';
import { now } from '../../../system/time.ts';
import type { Actor } from '../../accounts/actor.ts';
import { insertAll } from '../../db/bulk.ts';
import { cleanLabel } from '../../text/clean.ts';
import { requireStoreOwner } from './apply.ts';

export async function setTeamCopy(
  tx: Actor,
  { user_name, is_admin, knowledge_bases, rules }: TeamCopy,
): Promise<RouteOutput<'setTeamCopy'>> {
  requireStoreOwner(tx);
  const { db, user } = tx;
  if (user_name) await takeName(tx, cleanLabel(user_name));
  const held = await db.selectFrom('knowledge_bases').selectAll().execute();
  const [copies, own] = [held.filter((kb) => kb.team_copy), held.filter((kb) => !kb.team_copy)];
  // From here on nothing is recalled from one that is lost, however long it takes to drop it.
  await db
    .deleteFrom('members')
    .where('kb_id', 'in', ['', ...copies.map(({ id }) => id)])
    .execute();
  const wanted = knowledge_bases.filter((each) => !own.some((other) => other.id === each.id));
  for (const { id, role, ...kb } of wanted) {
    const name = cleanLabel(kb.name);
    const namesake = own.find((each) => each.owner_id === user.id && each.name.toLowerCase() === name.toLowerCase());
    const isDefault = namesake?.id === user.default_kb_id;
    // Or `--kb` would save in private what is meant for the team.
    if (namesake && !isDefault)
      await db
        .updateTable('knowledge_bases')
        .set({ name: `${namesake.name}-local` })
        .where('id', '=', namesake.id)
        .execute();
    const fields = {
      name: isDefault ? `${name}-team` : name,
      description: cleanLabel(kb.description),
      team_copy: is_admin ? ('admin' as const) : ('member' as const),
    };
    await db
      .insertInto('knowledge_bases')
      .values({ id, owner_id: '', visibility: 'members', created_at: now(), ...fields })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(fields))
      .execute();
    await db.insertInto('members').values({ kb_id: id, user_id: user.id, role, created_at: now() }).execute();
  }

  await db.deleteFrom('rules').where('team', '=', 'copy').execute();
  const rows = rules.flatMap(({ id, action, pattern, reason, scope, repos, branch, created_at }) =>
    (repos.length > 0 ? repos : ['']).map((repo, index) => ({
      // The first has the original's id, by which it is removed there.
      id: index === 0 ? id : `${id}-${fingerprint(repo)}`,
      owner_id: user.id,
      action,
      pattern,
      reason,
      scope,
      repo,
      branch: branch ?? '',
      created_at,
      deleted_at: null,
      team: 'copy' as const,
    })),
  );
  await insertAll(db, 'rules', rows);
  return {
    copies: wanted.map(({ id }) => id),
    lost: copies.map(({ id }) => id).filter((id) => !knowledge_bases.some((kb) => kb.id === id)),
  };
}

/** So that the user's shared notes have the same author here. A name that someone signs in with stays. */
async function takeName({ db, user }: Actor, name: string): Promise<void> {
  const users = await db
    .selectFrom('users')
    .select(['name', 'password_hash'])
    .where('removed_at', 'is', null)
    .execute();
  if (users.length === 1 && users[0]!.password_hash === null && users[0]!.name !== name)
    await db.updateTable('users').set({ name }).where('id', '=', user.id).execute();
}
